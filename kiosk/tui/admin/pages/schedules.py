"""Groups, and the hours in which each may enter."""

from collections.abc import Awaitable
from datetime import date
from itertools import groupby

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import DataTable

from kiosk.daemon.protocol.people import Group, ListGroups, RemoveGroup, SetGroup
from kiosk.errors import KioskError
from kiosk.gallery.dates import read_days
from kiosk.gallery.fields import same
from kiosk.tui.admin.pages.week import Week
from kiosk.tui.admin.parts.dialogs import Confirm, FormDialog
from kiosk.tui.admin.parts.fields import date_field, day, listed
from kiosk.tui.admin.parts.form import Field, Values
from kiosk.tui.admin.parts.link import task
from kiosk.tui.admin.parts.page import Page
from kiosk.tui.admin.parts.table import Table
from kiosk.tui.text import Line, put


class Schedules(Page):
    TITLE = "Schedules"
    BINDINGS = [Binding("ctrl+n", "edit", "New group"), Binding("delete", "remove", "Remove")]  # noqa: RUF012

    def compose(self) -> ComposeResult:
        self.table = Table({"Group": -1, "Hours": -2, "Holidays": 8, "From": 10, "Until": 10}, _cells)
        yield self.table
        yield Line("No groups yet, so everyone may enter at any time. Ctrl+N adds one.", classes="empty")
        yield Week()
        yield Line(classes="detail")

    @task
    async def on_mount(self) -> None:
        self.table.show(await self.link.client.call(ListGroups()))
        self.set_class(not self.table.records, "nothing")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.link.owns

    def on_data_table_row_highlighted(self) -> None:
        if group := self.table.chosen:
            self.query_one(Week).show(group.hours)
            put(self, ".detail", f"{group.hours or 'Any time'}\nHolidays: {_days(group.holidays) or 'none'}")

    @on(DataTable.RowSelected)
    def _selected(self) -> None:
        if self.link.owns:
            self.action_edit(self.table.chosen)

    @task
    async def action_edit(self, old: Group | None = None) -> None:
        def unused(name: str) -> Awaitable[Group]:
            if same(name) in (same(group.name) for group in self.table.records):
                raise KioskError("there is a group of that name already")
            return self.link.client.call(SetGroup(Group(name), check_only=True))

        def readable(hours: str) -> Awaitable[Group]:
            return self.link.client.call(SetGroup(Group("group", hours), check_only=True))

        async def save(values: Values) -> None:
            dates = _holidays(values["holidays"]), day(values["from"]), day(values["until"])
            await self.link.client.call(SetGroup(Group(old.name if old else values["name"], values["hours"], *dates)))

        group, hint = old or Group(""), "As Mon-Fri 08:00-18:00, Sat 09:00-12:00. Empty: any time"
        fields = [
            *([] if old else [Field("name", "Name", required=True, check=unused)]),
            Field("hours", "Hours", group.hours, hint=hint, check=readable, longest=2000),
            Field(
                "holidays",
                "Holidays",
                _days(group.holidays),
                hint="Days with no entry, as 2030-05-01, 2030-12-24..2031-01-01",
                check=_holidays,
                longest=20_000,
            ),
            date_field("from", "Valid from", group.valid_from, "Empty: from now"),
            date_field("until", "Valid until", group.valid_until, "Empty: no end"),
        ]
        if await self.app.push_screen_wait(FormDialog(f"Group {old.name}" if old else "New group", fields, save)):
            self.on_mount()

    @task
    async def action_remove(self) -> None:
        if group := self.table.chosen:
            question = f"Remove the group {group.name}?"
            if await self.app.push_screen_wait(Confirm("Remove", question, "Remove")):
                await self.link.client.call(RemoveGroup(group.name))
                self.on_mount()


def _holidays(text: str) -> list[date]:
    return sorted(read_days(listed(text)))


def _days(days: list[date]) -> str:
    """Days in a row as one range, which is how they can be typed."""
    runs = [[day for _, day in run] for _, run in groupby(enumerate(days), lambda pair: pair[1].toordinal() - pair[0])]
    return ", ".join(f"{run[0]}..{run[-1]}" if run[1:] else str(run[0]) for run in runs)


def _cells(group: Group) -> tuple[str, ...]:
    limits = (str(limit or "") for limit in (group.valid_from, group.valid_until))
    return group.name, group.hours or "any time", str(len(group.holidays) or ""), *limits
