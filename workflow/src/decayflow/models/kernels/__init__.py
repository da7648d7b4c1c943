"""Fused CPU kernels. Of these modules, only `switch` and `threads` import without numba."""
