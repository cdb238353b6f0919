"""The gallery's faults."""

from kiosk.errors import KioskError


class Invalid(KioskError):
    """The request cannot be met as it stands. Nothing was changed."""


class NotSetUp(KioskError):
    """There is no gallery."""


class WrongKey(KioskError):
    """The key or phrase is missing, or does not open this file."""


class Damaged(KioskError):
    """Something stored was altered, swapped or lost."""


class StorageFault(KioskError):
    """The disk or the database refused. Nothing was changed."""


class SignInRefused(KioskError):
    """A wrong name or passphrase, or too many tries."""
