"""Genuine and impostor scores against the threshold."""

import numpy as np
from rich.text import Text
from textual.app import App
from textual.widget import Widget

from kiosk.daemon.protocol.admin import Scores
from kiosk.tui.widgets.canvas import Canvas, ink_colour
from kiosk.tui.widgets.picture import Ink, Picture

BAR = 2  # cells


def span(scores: Scores) -> tuple[float, float]:
    every = [*scores.genuine, *scores.impostor, scores.threshold - 4, scores.threshold + 4]
    return float(np.floor(min(every) - 0.5)), float(np.ceil(max(every) + 0.5))


def column(score: float, scores: Scores, width: int) -> int:
    low, high = span(scores)
    return min(int((score - low) / (high - low) * width), width - 1)


class Plot(Canvas):
    """Two histograms, each scaled to its own peak. A single score still shows, as the tails are what matters."""

    scores: Scores | None = None

    def show(self, scores: Scores) -> None:
        if scores != self.scores:
            self.scores = scores
            self.redraw()

    def draw(self, picture: Picture) -> None:
        rows, columns = picture.codes.shape
        if self.scores is None or columns < BAR:
            return
        level = np.arange(rows, 0, -1)[:, None]
        for values, ink in (self.scores.impostor, Ink.PRIMARY), (self.scores.genuine, Ink.SUCCESS):
            counts = np.histogram(values, -(-columns // BAR), span(self.scores))[0].repeat(BAR)[:columns]
            picture.paint(level <= np.ceil(counts / max(counts.max(), 1) * rows), ink)
        threshold = np.arange(columns) == column(self.scores.threshold, self.scores, columns)
        picture.paint(threshold & (level % 2 == 1), Ink.WARNING)  # dashed, so that it is no bar


class Axis(Widget):
    scores: Scores | None = None

    def show(self, scores: Scores) -> None:
        self.scores = scores
        self.refresh()

    def render(self) -> Text:
        if self.scores is None:
            return Text()
        low, high = (f"{end:g} " for end in span(self.scores))
        mark = f"▲ threshold {self.scores.threshold:.1f} "
        before = low.ljust(column(self.scores.threshold, self.scores, self.size.width), "─")
        after = f" {high.strip()}".rjust(self.size.width - len(before) - len(mark), "─")
        return Text.assemble(before, (mark, ink_colour(Ink.WARNING, self.app)), after, no_wrap=True)


def legend(scores: Scores, app: App[None]) -> Text:
    notes = [f"raised by {scores.tightened_by:.1f}"] if scores.tightened_by else []
    if scores.estimated_fmr is not None:
        notes.append(f"false matches about {scores.estimated_fmr:.0e}")
    return Text.assemble(
        ("█ ", ink_colour(Ink.PRIMARY, app)),
        f"impostor ({len(scores.impostor):,})  ",
        ("█ ", ink_colour(Ink.SUCCESS, app)),
        f"genuine ({len(scores.genuine):,})  ",
        ", ".join(notes),
    )
