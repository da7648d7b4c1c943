"""What the command line does outside a workflow run."""
