"""Imports a roster from a CSV file, after a preview."""

from collections import Counter
from pathlib import Path

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.widgets import Button, Input

from kiosk.daemon.protocol.people import ImportRoster, RosterRow
from kiosk.errors import KioskError
from kiosk.gallery.records import MAX_FILE_BYTES
from kiosk.tui.admin.parts.form import Field
from kiosk.tui.admin.parts.frame import Buttons, Dialog, button
from kiosk.tui.admin.parts.link import Failed, Link, ends_session, sentence, task
from kiosk.tui.admin.parts.table import Table
from kiosk.tui.text import Line, cell, put
from kiosk.tui.widgets.canvas import ink_colour
from kiosk.tui.widgets.picture import Ink

ROWS_AT_ONCE = 100
ACTIONS = {"add": "New", "update": "Changed", "unchanged": "Unchanged"}


def read_roster(typed: str) -> bytes:
    try:
        path = Path(typed.strip("'\"")).expanduser()  # a file dropped on a terminal arrives in quotes
        if not path.is_file():
            raise KioskError(f"{path}: no such file")
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)  # enough for the daemon to refuse it as too large
    except (OSError, RuntimeError, ValueError) as error:
        raise KioskError(f"{typed}: {getattr(error, 'strerror', error)}") from error


class RosterDialog(Dialog[None]):
    def __init__(self, link: Link) -> None:
        super().__init__("Import a roster")
        self.link = link
        self.content = b""
        self.rows: list[RosterRow] = []
        hint = "A CSV file with ID and name, and any of groups, card, expires"
        self.path = Field("path", "File", hint=hint, required=True, longest=4096)
        self.table = Table({"Line": 5, "ID": -1, "Name": -2, "Result": -4}, self._cells)

    def contents(self) -> ComposeResult:
        yield self.path
        yield self.table
        yield Line(id="summary")
        yield Buttons(
            button("Import", "primary", id="apply", disabled=True),
            button("Preview", id="preview"),
            button("Cancel", name="dismiss"),
        )

    def on_input_changed(self) -> None:
        self.query_one("#apply").disabled = True

    @on(Input.Submitted)
    @on(Button.Pressed, "#preview")
    @task
    async def _preview(self) -> None:
        self.table.show([])
        put(self, "#summary", "")
        if not await self.path.valid():
            return
        self.content = read_roster(self.path.value)
        rows = await self.link.client.call(ImportRoster(self.content))
        self.rows = sorted(rows, key=lambda row: row.action != "error")
        self.table.show(self.rows[:ROWS_AT_ONCE], 0)
        put(self, "#summary", _summary(rows))
        if any(row.action in ("add", "update") for row in rows):
            self.query_one("#apply").disabled = False
            self.query_one("#apply").focus()

    @on(Table.NearEnd)
    def _more(self) -> None:
        self.table.extend(self.rows[len(self.table.records) :][:ROWS_AT_ONCE])

    def on_data_table_row_highlighted(self) -> None:
        row = self.table.chosen
        put(self, "#summary", _summary(self.rows) + (f"\nLine {row.line}: {_result(row)}" if row else ""))

    @on(Button.Pressed, "#apply")
    @task
    async def _apply(self) -> None:
        self.query_one("#apply").disabled = True
        rows = await self.link.client.call(ImportRoster(self.content, apply=True))
        self.app.notify(f"Imported: {_summary(rows)}")
        self.dismiss()

    def on_failed(self, event: Failed) -> None:
        if not ends_session(event.error):
            event.stop()
            put(self, "#summary", f"✗ {sentence(event.error)}")

    def _cells(self, row: RosterRow) -> tuple[str | Text, ...]:
        result = cell(f"✗ {row.problem}", ink_colour(Ink.ERROR, self.app)) if row.problem else _result(row)
        return str(row.line), row.id, row.name, result


def _result(row: RosterRow) -> str:
    details = (*row.groups, f"card {row.card}" if row.card else "", f"until {row.expires}" if row.expires else "")
    return row.problem or ", ".join((ACTIONS[row.action], *filter(None, details)))


def _summary(rows: list[RosterRow]) -> str:
    count = Counter(row.action for row in rows)
    return (
        f"{count['add']:,} new, {count['update']:,} changed, {count['unchanged']:,} unchanged, "
        f"{count['error']:,} left out."
    )
