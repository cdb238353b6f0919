"""The base of every error that is meant for a user."""


class KioskError(Exception):
    """A fault whose message is one line that names the file or setting, the cause and, where known, the fix."""
