"""The Lorentz Boost Network (arXiv:1812.09722)."""
