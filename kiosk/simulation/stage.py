"""A simulated sensor for the demo and the tests: shipped renders of a few people, under fresh noise."""

import itertools
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

import cv2
import numpy as np

from kiosk.capture.frame import Capture, RangeImage
from kiosk.errors import KioskError
from kiosk.simulation.sensors import PROFILES, Sensor

PEOPLE = ("ada", "ben", "chidi", "dana", "emil", "farah", "goro", "hana")
PRINT, NOBODY = "print", "nobody"

RENDERS = Path(__file__).parent / "renders"  # NAME.png: its views one above another, the frontal one first
PROFILE = PROFILES["d415"].binned(2)
VIEW, CORNER = (340, 340), (20, 150)  # the size of a view and its place in the frame, in rows and columns
UNIT_MM = 0.25
_WALL_MM = 2600
_FRAMES_PER_VIEW = 4


@lru_cache(3)
def _views(who: str) -> np.ndarray:
    if who not in (*PEOPLE, PRINT):
        raise KioskError(f"{who}: not on the simulated stage; choose from {', '.join((*PEOPLE, PRINT, NOBODY))}")
    return cv2.imread(str(RENDERS / f"{who}.png"), cv2.IMREAD_UNCHANGED).reshape(-1, *VIEW)


@cache
def _room() -> np.ndarray:
    wall = np.full(PROFILE.shape, _WALL_MM, np.float32)
    sensor = Sensor(PROFILE, PROFILE.camera, PROFILE.shape, np.random.default_rng(0))
    return sensor.measure(wall, np.zeros(PROFILE.shape, np.uint8)).depth_mm


def _standing(who: str, turning: bool, rng: np.random.Generator) -> Iterator[RangeImage]:
    if who == NOBODY:
        yield from itertools.repeat(RangeImage(_room(), PROFILE.camera))
    views, (top, left) = _views(who), CORNER
    sensor = Sensor(PROFILE, PROFILE.camera.window(left, top), VIEW, rng)
    for count in itertools.count():
        view = views[count // _FRAMES_PER_VIEW % len(views) if turning else 0]
        swayed = np.roll(view, rng.integers(-2, 3), axis=1)
        exact = np.where(swayed > 0, swayed * np.float32(UNIT_MM), np.float32(_WALL_MM))
        depth = _room().copy()
        depth[top : top + VIEW[0], left : left + VIEW[1]] = sensor.measure(exact, np.zeros(VIEW, np.uint8)).depth_mm
        yield RangeImage(depth, PROFILE.camera)


def capture(who: str, seed: int, frames: int = 4, turning: bool = False) -> Capture:
    """One visit. When they turn, each frame is a different view."""
    stream = _standing(who, turning, np.random.default_rng([seed, *who.encode()]))
    step = _FRAMES_PER_VIEW if turning else 1
    return Capture(tuple(itertools.islice(stream, 0, frames * step, step)))


def place(stage_file: Path | str, who: str, turning: bool = False) -> None:
    """Change who stands at the sensor that reads this file."""
    if who != NOBODY:
        _views(who)
    draft = Path(f"{stage_file}.new")
    draft.write_text(f"{who} turning" if turning else who)
    draft.replace(stage_file)


def frames(stage_file: Path | str) -> Iterator[RangeImage]:
    """Endless frames of whoever the file names, as fast as they are asked for."""
    rng, showing, stream = np.random.default_rng(), None, iter(tuple[RangeImage, ...]())
    while True:
        try:
            wanted = Path(stage_file).read_text().split() or [NOBODY]
        except FileNotFoundError:
            wanted = [NOBODY]
        if wanted != showing:
            showing, stream = wanted, _standing(wanted[0], "turning" in wanted, rng)
        yield next(stream)
