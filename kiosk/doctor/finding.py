"""The result of one check."""

from enum import StrEnum
from typing import NamedTuple


class Level(StrEnum):
    OK = "ok"
    SKIPPED = "skipped"
    WARNING = "warning"  # the kiosk works, but less well or less safely than it could
    FAILED = "failed"


class Finding(NamedTuple):
    level: Level
    detail: str
    fix: str = ""


def ok(detail: str) -> Finding:
    return Finding(Level.OK, detail)


def skipped(detail: str, fix: str = "") -> Finding:
    return Finding(Level.SKIPPED, detail, fix)


def warning(detail: str, fix: str) -> Finding:
    return Finding(Level.WARNING, detail, fix)


def failed(detail: str, fix: str) -> Finding:
    return Finding(Level.FAILED, detail, fix)


def from_fault(message: object, otherwise: str) -> Finding:
    """The product's own errors read "cause; fix", where they know the fix."""
    cause, _, fix = str(message).partition("; ")
    return failed(cause, fix or otherwise)
