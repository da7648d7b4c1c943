"""Training, search and metrics."""
