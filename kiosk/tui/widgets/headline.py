"""Words in letters large enough to read from a metre away."""

import unicodedata
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from kiosk.tui.widgets.canvas import Canvas, ink_colour
from kiosk.tui.widgets.picture import Ink, Picture

HEIGHT, HEADROOM, SPACE = 7, 3, 2  # pixels: a capital, the room for an accent above it, a space's width
# The pixels of each combining accent, as row and column.
ACCENTS = {
    "\u0300": ((0, 1), (1, 2)),
    "\u0301": ((0, 2), (1, 1)),
    "\u0303": ((1, 1), (1, 2), (1, 3)),
    "\u0308": ((1, 0), (1, -1)),
}


class Headline(Canvas):
    """Uses the largest letters that fit, and ordinary bold text where none do or the script has no large form."""

    words = ""
    ink = Ink.FOREGROUND

    def show(self, words: str, ink: Ink = Ink.FOREGROUND) -> None:
        if (words, ink) != (self.words, self.ink):
            self.words, self.ink = words, ink
            self.redraw()

    def draw(self, picture: Picture) -> None:
        pixels = self._fitted(picture)
        if pixels is not None:
            spare_y, spare_x = np.subtract(picture.codes.shape, pixels.shape)
            margins = ((spare_y - spare_y // 2, spare_y // 2), (spare_x // 2, spare_x - spare_x // 2))
            picture.paint(np.pad(pixels, margins), self.ink)

    def strips(self) -> list[Strip]:
        if self._fitted(self.blank()) is not None:
            return super().strips()
        width, height = self.size
        style = self.rich_style + Style(color=ink_colour(self.ink, self.app), bold=True)
        rows = [row.plain for row in Text(self.words).wrap(self.app.console, max(width, 1), justify="center")]
        rows = [""] * ((height - len(rows)) // 2) + rows + [""] * height
        return [Strip([Segment(row, style)]).adjust_cell_length(width, style) for row in rows[:height]]

    def _fitted(self, picture: Picture) -> np.ndarray | None:
        pixels = lettering(self.words)
        if pixels is None:
            return None
        rows, columns = picture.codes.shape
        if self.coarse and rows < len(pixels):  # capitals may go without their accents
            pixels = pixels[HEADROOM:]
        scale_y = min(rows // len(pixels), columns // pixels.shape[1])
        if scale_y < 1:
            return None
        scale_x = min(scale_y * picture.pixel_height, columns // pixels.shape[1])
        return pixels.repeat(scale_y, axis=0).repeat(scale_x, axis=1)


@lru_cache(64)
def lettering(words: str) -> np.ndarray | None:
    """The words as (rows, columns) of 0 and 1, or None if a letter has no large form."""
    glyphs: list[np.ndarray] = []
    for letter in unicodedata.normalize("NFD", words.upper()):
        if letter in ACCENTS and glyphs:
            for row, column in ACCENTS[letter]:
                glyphs[-1][row, min(column, glyphs[-1].shape[1] - 1)] = 1
        elif letter in _font():
            glyphs.append(np.pad(_font()[letter], ((HEADROOM, 0), (0, 0))))
        else:
            return None
    return np.hstack([np.pad(glyph, ((0, 0), (1, 0))) for glyph in glyphs])[:, 1:] if glyphs else None


@cache
def _font() -> dict[str, np.ndarray]:
    font = {" ": np.zeros((HEIGHT, SPACE), np.float32)}
    for block in Path(__file__).with_name("letters.txt").read_text(encoding="utf-8").split("\n\n"):
        for letter, *rows in zip(*(line.split() for line in block.splitlines()), strict=True):
            font[letter] = np.array([[dot == "#" for dot in row] for row in rows], np.float32)
    return font
