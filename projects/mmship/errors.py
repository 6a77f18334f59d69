"""The error that commands report in one line, with exit status 2."""


class UserError(ValueError):
    """A mistake that the user can put right. The message names the file and the cause."""
