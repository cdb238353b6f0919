"""How a sensor is doing. Imports nothing heavy, since the protocol and the screens use it."""

import signal
from enum import StrEnum
from typing import NamedTuple

from kiosk.errors import KioskError


class SensorState(StrEnum):
    OK = "ok"
    STARTING = "starting"
    MISSING = "missing"
    BUSY = "busy"
    SILENT = "silent"
    FAILED = "failed"
    OFF = "off"  # the source is "none"


class Status(NamedTuple):
    """`detail` is one line for a technician: the sensor and its mode, or the problem and its fix."""

    state: SensorState
    detail: str = ""


NO_FRAMES = Status(SensorState.SILENT, "the sensor sends no frames; check its cable and power")


class SensorError(KioskError):
    def __init__(self, detail: str, state: SensorState = SensorState.FAILED) -> None:
        super().__init__(detail)
        self.status = Status(state, detail)


def how_it_ended(code: int | None) -> str:
    """Words for a process's return code."""
    if code is None:
        return "hangs"
    return f"crashed ({signal.strsignal(-code)})" if code < 0 else f"ended with status {code}"
