"""The exceptions that are shown to the user without a traceback."""


class UserError(Exception):
    """An error that the user can correct. The message names the cause."""
