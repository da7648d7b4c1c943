"""The fully connected baseline of the Lorentz Boost Network paper."""
