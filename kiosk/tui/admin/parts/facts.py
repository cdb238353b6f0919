"""Labelled values in two columns."""

from rich.table import Table
from rich.text import Text
from textual.widgets import Static

from kiosk.tui.text import plain
from kiosk.tui.widgets.canvas import ink_colour
from kiosk.tui.widgets.picture import Ink


class Facts(Static):
    def __init__(self, facts: dict[str, str] | None = None, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self.facts = facts or {}

    def show(self, facts: dict[str, str]) -> None:
        if facts != self.facts:
            self.facts = facts
            self.refresh(layout=self.styles.is_auto_height)

    def render(self) -> Table:
        grid = Table.grid(padding=(0, 2))
        grid.add_column(style=ink_colour(Ink.QUIET, self.app), no_wrap=True)
        grid.add_column(overflow="fold")
        for label, value in self.facts.items():
            grid.add_row(Text(plain(label)), Text(plain(value)))
        return grid
