"""Readers, selection, labels and datasets."""
