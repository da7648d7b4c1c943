"""Fused CPU kernels in numba. Only `switch` may be imported where numba could be missing."""
