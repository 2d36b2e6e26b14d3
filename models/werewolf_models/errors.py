"""The errors that a user can mend."""


class InputError(ValueError):
    """Bad input or a refusal. The message names the cause in a line or two."""


class TooLargeError(InputError):
    """The game is past a stated limit. The message gives its size."""
