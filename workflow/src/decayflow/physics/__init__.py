"""Pure array functions, with no I/O."""
