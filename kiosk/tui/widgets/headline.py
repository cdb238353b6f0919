"""Words in letters large enough to read from a metre away."""

from itertools import product
from typing import get_args

import numpy as np
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from kiosk.tui.widgets.canvas import Canvas, ink_colour
from kiosk.tui.widgets.lettering import Alphabet, lettering
from kiosk.tui.widgets.picture import Ink, Picture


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
        rows, columns = picture.codes.shape
        for alphabet, accents in product(get_args(Alphabet), (True, False)):  # capitals may go without their accents
            pixels = lettering(self.words, alphabet, accents)
            if pixels is not None and (scale_y := min(rows // len(pixels), columns // pixels.shape[1])):
                scale_x = min(scale_y * picture.pixel_height, columns // pixels.shape[1])
                return pixels.repeat(scale_y, axis=0).repeat(scale_x, axis=1)
        return None
