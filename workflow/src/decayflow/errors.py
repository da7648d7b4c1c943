"""The one exception that reaches users as a message, with no traceback."""


class InputError(Exception):
    """A setting or a file is wrong; the message names it and says what would be valid."""
