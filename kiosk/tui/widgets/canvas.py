"""Shows a picture in terminal cells."""

from functools import cache
from itertools import islice
from typing import Any

import numpy as np
from rich.segment import Segment
from rich.style import Style
from textual.app import App
from textual.color import Color
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.theme import Theme
from textual.widget import Widget

from kiosk.tui.look import CONSOLE, FULL
from kiosk.tui.widgets.picture import LEVELS, Ink, Picture

BLACK, GREY, SILVER, WHITE = "#000000", "#555555", "#aaaaaa", "#ffffff"
# From dark to light, as glyph, colour and background: eight greys out of the console's four.
CONSOLE_GREYS = (
    (" ", GREY, BLACK),
    ("▒", GREY, BLACK),
    ("█", GREY, BLACK),
    ("▒", GREY, SILVER),
    ("░", GREY, SILVER),
    ("█", SILVER, BLACK),
    ("▒", WHITE, SILVER),
    ("█", WHITE, BLACK),
)


class Canvas(Widget):
    """A widget whose `draw` fills a picture of its size."""

    _drawn: tuple[Size, list[Strip]] | None = None

    def draw(self, picture: Picture) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        self._drawn = None
        self.refresh()

    @property
    def coarse(self) -> bool:
        return self.app.theme == CONSOLE.name

    def blank(self) -> Picture:
        return Picture(self.size.width, self.size.height, 1 if self.coarse else 2)

    def render_lines(self, crop: Region) -> list[Strip]:
        # Textual's styling of each line would double the cost of a video frame, and a canvas has no border or padding.
        if not self._drawn or self._drawn[0] != self.size:
            self._drawn = self.size, self.strips()
        return [line.crop(crop.x, crop.right) for line in self._drawn[1][crop.y : crop.bottom]]

    def strips(self) -> list[Strip]:
        picture = self.blank()
        self.draw(picture)
        if self.app.console.color_system == "256":  # its dim greens and blues are of other hues
            picture.harden()
        codes = picture.codes.astype(np.uint16)
        cells, segment = (codes, _console_cell) if self.coarse else (codes[::2] << 8 | codes[1::2], _half_blocks)
        begins = np.ones(cells.shape, bool)
        begins[:, 1:] = cells[:, 1:] != cells[:, :-1]
        lengths = np.diff(np.flatnonzero(begins), append=cells.size).tolist()
        runs = zip(map(segment, cells[begins].tolist()), lengths, strict=True)
        segments = (one if length == 1 else Segment(one.text * length, one.style) for one, length in runs)
        return [Strip(islice(segments, count), picture.width) for count in begins.sum(axis=1).tolist()]


def ink_colour(ink: Ink, app: App[Any]) -> str:
    return _in_theme(ink, app.current_theme)


def _in_theme(ink: Ink, theme: Theme) -> str:
    name = ink.name.lower()
    return theme.variables.get(name) or getattr(theme, name)


@cache
def _colour(code: int) -> Color:
    ink, level = divmod(code, LEVELS)
    return Color.parse(str(FULL.background)).blend(Color.parse(_in_theme(Ink(ink), FULL)), level / (LEVELS - 1))


@cache
def _half_blocks(pair: int) -> Segment:
    """The glyph takes the brighter half: where a font's blocks fall short of the cell, dark gaps show less."""
    upper, lower = _colour(pair >> 8), _colour(pair & 255)
    glyph, ink, paper = ("▀", upper, lower) if upper.brightness > lower.brightness else ("▄", lower, upper)
    return Segment(" " if upper == lower else glyph, Style.from_color(ink.rich_color, paper.rich_color))


@cache
def _console_cell(code: int) -> Segment:
    ink, level = divmod(code, LEVELS)
    if ink == Ink.FOREGROUND:
        glyph, colour, behind = CONSOLE_GREYS[level * len(CONSOLE_GREYS) // LEVELS]
    else:
        glyph, colour, behind = " ░▒█"[level * 4 // LEVELS], _in_theme(Ink(ink), CONSOLE), BLACK
    return Segment(glyph, Style(color=colour, bgcolor=behind))
