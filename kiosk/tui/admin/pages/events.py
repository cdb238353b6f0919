"""What happened, newest first and live."""

import asyncio

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input, Select

from kiosk.daemon.protocol.admin import ListEvents
from kiosk.daemon.protocol.doors import Event, Follow
from kiosk.daemon.protocol.people import FindPeople
from kiosk.daemon.protocol.public import GetStatus
from kiosk.tui.admin.parts.form import LONGEST, PAUSE_S
from kiosk.tui.admin.parts.link import Link, sentence, task
from kiosk.tui.admin.parts.page import SearchPage
from kiosk.tui.admin.parts.table import Table
from kiosk.tui.text import Line, cell, put
from kiosk.tui.widgets.canvas import ink_colour
from kiosk.tui.widgets.picture import Ink

PAGE = 100
FILTERS = {
    "Everything": (),
    "Refused": ("refused",),
    "Granted": ("granted",),
    "Door": ("door",),
    "Sensor and daemon": ("sensor", "daemon"),
    "Tests from files": ("test",),
    "Admins' actions": ("admin",),
}
MARKS = {"granted": ("✓", Ink.SUCCESS), "refused": ("✗", Ink.ERROR)}


class Events(SearchPage):
    TITLE = "Events"
    query_now = ListEvents(limit=PAGE)

    @classmethod
    def open_to(cls, link: Link) -> bool:
        return link.audits

    def compose(self) -> ComposeResult:
        self.who = Input(placeholder="A person's ID or name", max_length=LONGEST, compact=True)
        self.kinds = Select(FILTERS.items(), allow_blank=False, compact=True)
        self.table = Table({"Time": 15, "  What": 11, "Who": -1, "Why": -2}, self._cells)
        yield Horizontal(self.who, self.kinds, classes="tools")
        yield self.table
        yield Line(classes="empty")
        yield Line(classes="detail")

    @on(Input.Changed)
    @on(Select.Changed)  # also sent once at the start
    @task
    async def _follow(self) -> None:
        client, person = self.link.client, self.who.value.strip() or None
        self.workers.cancel_group(self, "_older")
        if person:
            await asyncio.sleep(PAUSE_S)
            found = await client.call(FindPeople(person, limit=2))
            person = found.people[0].id if found.total == 1 else person
        self.query_now = ListEvents(limit=PAGE, kinds=list(self.kinds.selection or ()), person=person)
        newest = (await client.call(GetStatus())).cursor
        self._show(await client.call(self._before(newest + 1)), 0)
        arrived: list[Event] = []
        async for event in client.stream(Follow(after=newest)):
            if self._wanted(event):
                if not arrived:  # a burst is drawn once
                    self.set_timer(0.05, lambda: self._prepend(arrived))
                arrived.append(event)

    def _prepend(self, arrived: list[Event]) -> None:
        fresh = [event for event in reversed(arrived) if self._wanted(event)]
        arrived.clear()
        row = self.table.cursor_row and self.table.cursor_row + len(fresh)
        self._show([*fresh, *self.table.records][: row + PAGE], row)

    @on(Table.NearEnd)
    @task
    async def _older(self) -> None:
        oldest = self.table.records[-1]
        older = await self.link.client.call(self._before(oldest.cursor))
        if self.table.records[-1:] == [oldest]:
            self.table.extend(older)

    def _before(self, cursor: int) -> ListEvents:
        return ListEvents(cursor, PAGE, self.query_now.kinds, self.query_now.person)

    def _wanted(self, event: Event) -> bool:
        kinds, person = self.query_now.kinds, self.query_now.person
        kind = event.kind if any(event.kind in named for named in FILTERS.values()) else "admin"
        return (not kinds or kind in kinds) and person in (None, event.person)

    def _show(self, events: list[Event], row: int) -> None:
        self.table.show(events, row)
        put(self, ".empty", "No such event yet.")
        self.set_class(not events, "nothing")
        self.on_data_table_row_highlighted()

    def on_data_table_row_highlighted(self) -> None:
        put(self, ".detail", _in_full(event) if (event := self.table.chosen) else "")

    def _cells(self, event: Event) -> tuple[str | Text, ...]:
        mark, ink = MARKS.get(event.kind, (" ", Ink.QUIET))
        what = cell(f"{mark} {event.kind.replace('_', ' ').capitalize()}", ink_colour(ink, self.app))
        who = event.name or event.person or event.admin or ""
        return f"{event.time.astimezone():%d %b %H:%M:%S}", what, who, sentence(event.text)


def _in_full(event: Event) -> str:
    parts = (
        f"{event.time.astimezone():%Y-%m-%d %H:%M:%S}",
        " ".join(filter(None, (event.name, event.person and f"(ID {event.person})"))),
        event.admin and f"by {event.admin}",
        event.score is not None and f"score {event.score:.1f}",
    )
    return f"{sentence(event.text)}\n{' · '.join(part for part in parts if part)}"
