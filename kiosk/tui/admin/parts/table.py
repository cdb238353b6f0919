"""A list of records that fills its width, and asks for more as it is scrolled."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rich.text import Text
from textual.message import Message
from textual.widgets import DataTable

from kiosk.tui.text import cell

Record = TypeVar("Record")
AHEAD = 10  # rows left below the screen when more are asked for


class Table(DataTable[Text], Generic[Record]):
    """`widths` are in cells; a negative one is a share of what is left."""

    class NearEnd(Message):
        pass

    def __init__(self, widths: dict[str, int], cells: Callable[[Record], Sequence[str | Text]]) -> None:
        super().__init__(cursor_type="row")
        self.widths, self.cells = widths, cells
        self.records: list[Record] = []

    @property
    def chosen(self) -> Record | None:
        return self.records[self.cursor_row] if self.records else None

    def show(self, records: Sequence[Record], row: int | None = None) -> None:
        """The cursor stays on its row unless given another."""
        row, top = self.cursor_row if row is None else row, self.scroll_y if row != 0 else 0
        self.clear(columns=True)
        fixed = sum(max(width, 0) + 2 * self.cell_padding for width in self.widths.values())
        share = max(self.size.width - 1 - fixed, 12) / sum(-width for width in self.widths.values() if width < 0)
        for title, width in self.widths.items():
            self.add_column(title, width=width if width > 0 else int(-width * share))
        self.records = []
        self.extend(records)
        self.scroll_y = self.scroll_target_y = top
        self.move_cursor(row=row, scroll=False)

    def extend(self, records: Sequence[Record]) -> None:
        self.records += records
        self.add_rows([part if isinstance(part, Text) else cell(part) for part in self.cells(one)] for one in records)

    def on_resize(self) -> None:
        self.show(self.records)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value > old_value and new_value + self.size.height + AHEAD >= len(self.records):
            self.post_message(self.NearEnd())
