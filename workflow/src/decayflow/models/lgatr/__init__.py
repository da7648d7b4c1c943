"""The slim Lorentz-equivariant transformer of the optional `lgatr` package, as a rival."""
