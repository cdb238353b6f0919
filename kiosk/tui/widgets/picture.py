"""A small picture in a few inks, and the shapes that can be drawn on it."""

from collections.abc import Sequence
from enum import IntEnum
from itertools import pairwise

import numpy as np

LEVELS = 32
Point = tuple[float, float]


class Ink(IntEnum):
    """Each is named after the theme's colour for it."""

    FOREGROUND = 0
    PRIMARY = 1
    SUCCESS = 2
    WARNING = 3
    ERROR = 4
    QUIET = 5
    RULE = 6


class Picture:
    """`codes` is (rows, columns) of ink × LEVELS + strength.

    Shapes are placed in square units of one cell's width, from the picture's centre, x right and y down.
    A cell is two units high, and holds two pixels, or one on a console, whose fonts have no half blocks.
    """

    def __init__(self, columns: int, lines: int, pixels_per_line: int) -> None:
        self.width, self.height = columns, 2 * lines
        self.pixel_height = 2 // pixels_per_line
        self.codes = np.zeros((lines * pixels_per_line, columns), np.uint8)
        self.x = (np.arange(columns, dtype=np.float32) + 0.5 - columns / 2)[None, :]
        self.y = ((np.arange(len(self.codes), dtype=np.float32) + 0.5) * self.pixel_height - lines)[:, None]

    def paint(self, strength: np.ndarray, ink: Ink, where: np.ndarray | None = None) -> None:
        """Lays down ink at a strength of 0 to 1 for each pixel, leaving those of no strength as they were."""
        levels = np.rint(np.clip(strength, 0, 1) * (LEVELS - 1)).astype(np.uint8)
        np.copyto(self.codes, levels + np.uint8(ink * LEVELS), where=levels > 0 if where is None else where)

    def harden(self) -> None:
        """Leaves each coloured pixel either fully inked or blank."""
        ink, level = np.divmod(self.codes, LEVELS)
        np.copyto(self.codes, (self.codes | (LEVELS - 1)) * (level >= LEVELS // 2), where=ink != Ink.FOREGROUND.value)

    def strokes(self, paths: Sequence[Sequence[Point]], thickness: float, ink: Ink) -> None:
        distance = np.min([self._distance(*ends) for path in paths for ends in pairwise(path)], axis=0)
        self.paint(self.edge(distance - thickness / 2), ink)

    def edge(self, outside: np.ndarray) -> np.ndarray:
        """How much of each pixel a shape covers, from the pixel's signed distance to it."""
        return np.clip(0.5 - outside, 0, 1) if self.pixel_height == 1 else (outside < 0.25).astype(np.float32)

    def _distance(self, start: Point, end: Point) -> np.ndarray:
        x, y = self.x - start[0], self.y - start[1]
        dx, dy = end[0] - start[0], end[1] - start[1]
        along = np.clip((x * dx + y * dy) / max(dx * dx + dy * dy, 1e-9), 0, 1)
        return np.hypot(x - along * dx, y - along * dy)
