"""Where live depth comes from. Imports nothing heavy, so that a setting can be checked quickly."""

from collections.abc import Generator
from importlib import import_module
from typing import TYPE_CHECKING, TypeAlias

from kiosk.capture.state import SensorError, Status

if TYPE_CHECKING:
    from kiosk.capture.frame import RangeImage

# A source does its work when asked, and gives its newest frame however long ago it was last asked. It may also give
# a status: to say what it is, or that it is well although it has no frame. It raises a KioskError when it cannot go on.
Source: TypeAlias = "Generator[RangeImage | Status, None, None]"

# Kind: the function that opens it, and what must follow the colon.
KINDS = {
    "realsense": ("realsense.live.frames", None),
    "kinect": ("sources.kinect.frames", None),
    "orbbec": ("sources.command.orbbec", "PYTHON"),
    "command": ("sources.command.frames", "PROGRAM"),
    "folder": ("sources.folder.frames", "DIR"),
    "replay": ("sources.playback.replay", "PATH"),
    "simulated": ("sources.playback.simulated", None),
}
NONE = "none"
FULL_RATE = 30  # frames a second


def parse_source(spec: str) -> tuple[str, str]:
    """The kind and its argument, or a SensorError that lists the choices."""
    kind, _, argument = (part.strip() for part in spec.partition(":"))
    kind = kind.lower()
    if kind == NONE:
        return kind, ""
    if kind not in KINDS:
        choices = ", ".join(f"{name}:{needed}" if needed else name for name, (_, needed) in KINDS.items())
        raise SensorError(f"source {spec!r} is not known; use one of {choices} or {NONE}")
    if (needed := KINDS[kind][1]) and not argument:
        raise SensorError(f"source {spec!r} is not complete; write {kind}:{needed}")
    return kind, argument


def open_source(spec: str) -> Source:
    """Runs the source in this process, where a camera's SDK can hang or crash it. `Sensor` guards against that."""
    kind, argument = parse_source(spec)
    if kind == NONE:
        raise SensorError(f"there is no sensor: the source is {NONE!r}")
    module, _, function = KINDS[kind][0].rpartition(".")
    return getattr(import_module(f"kiosk.capture.{module}"), function)(argument)


def reset_source(spec: str) -> None:
    """Restarts the hardware, where it can be."""
    kind, argument = parse_source(spec)
    if kind == "realsense":
        import_module("kiosk.capture.realsense.live").reset(argument)
