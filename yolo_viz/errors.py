"""The one error that users are meant to read."""


class InputError(ValueError):
    """Bad input. The message names the file, the line and the cause, and is shown as it is."""
