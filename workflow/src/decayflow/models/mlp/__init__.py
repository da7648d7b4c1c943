"""The fully connected baseline of the decay-aware paper."""
