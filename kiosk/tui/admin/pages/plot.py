"""Genuine and impostor scores against the threshold."""

from typing import NamedTuple

import numpy as np
from rich.text import Text
from textual.app import App
from textual.widget import Widget

from kiosk.daemon.protocol.admin import Scores
from kiosk.tui.widgets.canvas import Canvas, ink_colour
from kiosk.tui.widgets.picture import Ink, Picture

BAR = 2  # cells
LINEAR = 4  # the axis is linear within about this much of the threshold, and logarithmic beyond
LEAST_FMR = 1e-6  # no gallery has the pairs to support a smaller figure


class Scale(NamedTuple):
    """The scores at which the bars meet. None straddles the threshold."""

    edges: np.ndarray
    threshold_bar: int

    @classmethod
    def of(cls, scores: Scores, columns: int) -> "Scale":
        places = np.arcsinh((np.array([*scores.genuine, *scores.impostor]) - scores.threshold) / LINEAR)
        below, above = 0.1 - places.min(initial=-1), 0.1 + places.max(initial=1)
        below, above, bars = max(below, above / 2), max(above, below / 2), max(columns // BAR, 2)
        threshold_bar = round(bars * below / (below + above))
        steps = (np.arange(bars + 1) - threshold_bar) * (below + above) / bars
        return cls(scores.threshold + LINEAR * np.sinh(steps), threshold_bar)

    def counts(self, values: list[float]) -> np.ndarray:
        return np.bincount(np.digitize(values, self.edges[1:-1]), minlength=len(self.edges) - 1)


class Plot(Canvas):
    """Two histograms, each scaled to its own peak. A single score still shows, as the tails are what matters."""

    scores: Scores | None = None

    def show(self, scores: Scores) -> None:
        if scores != self.scores:
            self.scores = scores
            self.redraw()

    def draw(self, picture: Picture) -> None:
        rows, columns = picture.codes.shape
        if self.scores is None or columns <= 2 * BAR:
            return
        scale, level = Scale.of(self.scores, columns - 1), np.arange(rows, 0, -1)[:, None]
        line = scale.threshold_bar * BAR  # has a column of its own
        for values, ink in (self.scores.genuine, Ink.SUCCESS), (self.scores.impostor, Ink.PRIMARY):
            counts = np.insert(scale.counts(values).repeat(BAR), line, 0)
            heights = np.ceil(counts / max(counts.max(), 1) * rows)
            picture.paint(level <= np.pad(heights, (0, columns - len(heights))), ink)
        picture.paint((np.arange(columns) == line) & (level % 2 == 1), Ink.WARNING)


class Axis(Widget):
    scores: Scores | None = None

    def show(self, scores: Scores) -> None:
        self.scores = scores
        self.refresh()

    def render(self) -> Text:
        if self.scores is None:
            return Text()
        scale, mark = Scale.of(self.scores, self.size.width - 1), f"▲ threshold {self.scores.threshold:.1f} "
        before = f"{scale.edges[0]:.0f} ".ljust(scale.threshold_bar * BAR, "─")
        after = f" {scale.edges[-1]:.0f}".rjust(self.size.width - len(before) - len(mark), "─")
        return Text.assemble(before, (mark, ink_colour(Ink.WARNING, self.app)), after, no_wrap=True)


def legend(scores: Scores, app: App[None]) -> Text:
    notes = [f"raised by {scores.tightened_by:.1f}"] if scores.tightened_by else []
    if (fmr := scores.estimated_fmr) is not None:
        notes.append(f"false-match rate {'under' if fmr < LEAST_FMR else 'about'} {max(fmr, LEAST_FMR):.0e}")
    return Text.assemble(
        ("█ ", ink_colour(Ink.PRIMARY, app)),
        f"impostor ({len(scores.impostor):,})  ",
        ("█ ", ink_colour(Ink.SUCCESS, app)),
        f"genuine ({len(scores.genuine):,})  ",
        ", ".join(notes),
    )
