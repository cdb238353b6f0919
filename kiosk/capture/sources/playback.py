"""Sources that need no camera."""

import os
import time
from collections.abc import Iterable
from importlib import import_module
from itertools import chain, repeat
from pathlib import Path

from kiosk.capture.frame import RangeImage
from kiosk.capture.read import read_frames
from kiosk.capture.sources import FULL_RATE, Source
from kiosk.capture.state import SensorError, SensorState, Status


def replay(path: str) -> Source:
    """Any capture or recording, over and over."""
    if not Path(path).exists():
        raise SensorError(f"{path}: there is no such capture to replay", SensorState.MISSING)
    yield Status(SensorState.OK, f"replay of {path}")
    yield from _paced(chain.from_iterable(map(read_frames, repeat(path))))


def simulated(stage_file: str) -> Source:
    """Whoever the stage file names; without one, an empty room."""
    stage = import_module("kiosk.simulation.stage")  # by name, since the simulator is built on this package
    yield Status(SensorState.OK, "simulated sensor")
    yield from _paced(stage.frames(Path(stage_file or os.devnull)))


def _paced(frames: Iterable[RangeImage]) -> Source:
    """Waits before making a frame, not after, so that it shows the present."""
    due = time.monotonic()
    for frame in frames:
        yield frame
        now = time.monotonic()
        due = max(due + 1 / FULL_RATE, now)
        time.sleep(due - now)
