"""A list of records that fills its width, and asks for more as it is scrolled."""

from collections.abc import Callable, Sequence
from typing import Generic, TypeVar

from rich.text import Text
from textual.message import Message
from textual.widgets import DataTable

from kiosk.tui.text import cell

Record = TypeVar("Record")
GAP = "  "
AHEAD = 10  # rows left below the screen when more are asked for


class Table(DataTable[Text], Generic[Record]):
    """`widths` are in cells; a negative one is a share of what is left."""

    class NearEnd(Message):
        pass

    def __init__(self, widths: dict[str, int], cells: Callable[[Record], Sequence[str | Text]]) -> None:
        super().__init__(cursor_type="row")
        self.widths, self.cells = widths, cells
        self.records: list[Record] = []
        self._fitted: list[int] = []

    @property
    def chosen(self) -> Record | None:
        return self.records[self.cursor_row] if self.records else None

    def show(self, records: Sequence[Record], row: int | None = None) -> None:
        """The cursor stays on its row unless given another."""
        row, top = self.cursor_row if row is None else row, self.scroll_y if row != 0 else 0
        self.clear(columns=True)
        room = max(self.size.width - 3, 40)  # less the padding and the scroll bar
        spare = room - sum(max(width, 0) + len(GAP) for width in self.widths.values()) + len(GAP)
        share = max(spare, 12) / sum(-width for width in self.widths.values() if width < 0)
        self._fitted = [width if width > 0 else int(-width * share) for width in self.widths.values()]
        self.add_column(self._line(list(self.widths)), width=room)
        self.records = []
        self.extend(records)
        self.scroll_y = self.scroll_target_y = top
        self.move_cursor(row=row, scroll=False)

    def extend(self, records: Sequence[Record]) -> None:
        self.records += records
        self.add_rows([self._line(self.cells(record))] for record in records)

    def _line(self, cells: Sequence[str | Text]) -> Text:
        """A whole row as one cell: DataTable's time goes by the cell, and a search redraws them all at each key."""
        parts = [part if isinstance(part, Text) else cell(part) for part in cells]
        for part, width in zip(parts, self._fitted, strict=True):
            part.truncate(width, overflow="ellipsis", pad=True)
        return Text(GAP, no_wrap=True, end="").join(parts)

    def on_resize(self) -> None:
        self.show(self.records)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        if new_value > old_value and new_value + self.size.height + AHEAD >= len(self.records):
            self.post_message(self.NearEnd())
