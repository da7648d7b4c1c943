"""From a MadGraph card to trained classifiers and figures."""

__version__ = "0.4.0"
