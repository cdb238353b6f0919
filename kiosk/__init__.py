"""Verify people by the 3D shape of their face. Names load on first use, so that the command line starts quickly."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from kiosk.capture.read import read_capture
    from kiosk.errors import KioskError
    from kiosk.face.problems import Unusable
    from kiosk.matching.recognizer import Recognizer

__all__ = ["KioskError", "Recognizer", "Unusable", "read_capture"]

_HOMES = {
    "KioskError": "kiosk.errors",
    "Recognizer": "kiosk.matching.recognizer",
    "Unusable": "kiosk.face.problems",
    "read_capture": "kiosk.capture.read",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'kiosk' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
