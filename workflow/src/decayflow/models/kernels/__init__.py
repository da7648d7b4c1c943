"""Fused CPU kernels in C++, built on first use for this processor and each layer's shape."""
