"""The decay-aware graph network (arXiv:2212.08759)."""
