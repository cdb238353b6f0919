"""Large symbols, so that a verdict or a fault reads by shape as well as by colour."""

from collections.abc import Sequence
from enum import Enum

import numpy as np

from kiosk.tui.widgets.canvas import Canvas
from kiosk.tui.widgets.picture import Ink, Picture, Point

Paths = Sequence[Sequence[Point]]


def _arc(radius: float, start_deg: float = 0, end_deg: float = 360, y: float = 0) -> list[Point]:
    angles = np.radians(np.linspace(start_deg, end_deg, 25))
    return list(zip(radius * np.cos(angles), y + radius * np.sin(angles), strict=True))


def _box(half_width: float, top: float, bottom: float) -> list[Point]:
    return [(-half_width, top), (half_width, top), (half_width, bottom), (-half_width, bottom), (-half_width, top)]


class Symbol(Enum):
    """An ink, a stroke's thickness and its paths, within a square from −1 to 1."""

    TICK = Ink.SUCCESS, 0.34, [[(-0.95, 0.1), (-0.3, 0.75), (1.0, -0.75)]]
    CROSS = Ink.ERROR, 0.34, [[(-0.78, -0.78), (0.78, 0.78)], [(-0.78, 0.78), (0.78, -0.78)]]
    CLOCK = Ink.WARNING, 0.18, [_arc(0.88), [(0, -0.5), (0, 0), (0.38, 0.22)]]
    FAULT = (
        Ink.WARNING,
        0.17,
        [[(0, -0.88), (1.05, 0.88), (-1.05, 0.88), (0, -0.88)], [(0, -0.2), (0, 0.22)], [(0, 0.53), (0, 0.55)]],
    )
    LOCK = Ink.WARNING, 0.18, [_box(0.72, -0.1, 0.88), [(-0.45, -0.1), *_arc(0.45, 180, 360, -0.43), (0.45, -0.1)]]
    CARD = Ink.WARNING, 0.16, [_box(1.05, -0.7, 0.7), [(-1.05, -0.25), (1.05, -0.25)], [(-0.65, 0.3), (-0.1, 0.3)]]
    HEAD = Ink.PRIMARY, 0.14, [_arc(0.42, y=-0.45), _arc(0.85, 195, 345, y=1.1)]

    @property
    def ink(self) -> Ink:
        return self.value[0]


class Sign(Canvas):
    def __init__(self, symbol: Symbol = Symbol.HEAD, ink: Ink | None = None) -> None:
        """In the symbol's own ink, unless given another."""
        super().__init__()
        self.symbol, self.ink = symbol, ink

    def show(self, symbol: Symbol) -> None:
        if symbol is not self.symbol:
            self.symbol = symbol
            self.redraw()

    def draw(self, picture: Picture) -> None:
        ink, thickness, paths = self.symbol.value
        scale = min(picture.width / 2.4, picture.height / 2)
        scaled = [[(x * scale, y * scale) for x, y in path] for path in paths]
        picture.strokes(scaled, thickness * scale, self.ink or ink)
