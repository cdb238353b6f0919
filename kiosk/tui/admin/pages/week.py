"""A group's hours as a picture of the week."""

import numpy as np
from rich.text import Text
from textual.widget import Widget

from kiosk.gallery.hours import DAY_MIN, DAYS, parse_hours
from kiosk.tui.widgets.canvas import ink_colour
from kiosk.tui.widgets.picture import Ink

LABEL = 5  # cells


def open_slots(hours: str, per_day: int) -> np.ndarray:
    """(7, per_day): whether any minute of each slot is allowed. Sunday's night shift runs on into Monday."""
    minutes = np.zeros(len(DAYS) * DAY_MIN, bool)
    for span in parse_hours(hours):
        minutes.put(span.weekday * DAY_MIN + np.arange(span.start_min, span.end_min), True, mode="wrap")
    return np.asarray(minutes.reshape(len(DAYS), per_day, -1).any(axis=2))


class Week(Widget):
    hours: str | None = None

    def show(self, hours: str | None) -> None:
        self.hours = hours
        self.refresh()

    def render(self) -> Text:
        if self.hours is None:
            return Text()
        per_hour = min(max((self.size.width - LABEL) // 24, 1), 4)
        inside, outside = ("█", ink_colour(Ink.PRIMARY, self.app)), ("·", ink_colour(Ink.RULE, self.app))
        lines = [Text(" " * LABEL + "".join(f"{hour:02}".ljust(3 * per_hour) for hour in range(0, 24, 3)))]
        for day, slots in zip(DAYS, open_slots(self.hours, 24 * per_hour), strict=True):
            lines.append(Text.assemble(day[:3].title().ljust(LABEL), *(inside if on else outside for on in slots)))
        return Text("\n").join(lines)
