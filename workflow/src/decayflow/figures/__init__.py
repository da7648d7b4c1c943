"""One module per family of figures, their shared style, and the report."""
