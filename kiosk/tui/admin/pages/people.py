"""Everyone in the gallery, searched as you type."""

from datetime import date

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import DataTable, Input

from kiosk.daemon.protocol.people import FindPeople, Person
from kiosk.tui.admin.enrolment.screen import Enrolment
from kiosk.tui.admin.pages.person import PersonDialog, facts_of, standing
from kiosk.tui.admin.pages.roster import RosterDialog
from kiosk.tui.admin.parts.facts import Facts
from kiosk.tui.admin.parts.fields import moment
from kiosk.tui.admin.parts.form import LONGEST
from kiosk.tui.admin.parts.link import task
from kiosk.tui.admin.parts.page import SearchPage
from kiosk.tui.admin.parts.table import AHEAD, Table
from kiosk.tui.text import Line, cell, put
from kiosk.tui.widgets.canvas import ink_colour


class People(SearchPage):
    TITLE = "People"
    BINDINGS = [  # noqa: RUF012
        Binding("ctrl+n", "enrol", "Enrol"),
        Binding("ctrl+o", "import", "Import roster"),
    ]
    total = 0
    _listed: str | None = None

    def compose(self) -> ComposeResult:
        self.search = Input(placeholder="Search by name or ID; Enter opens a person", max_length=LONGEST, compact=True)
        self.table = Table({"Name": -5, "ID": -2, "Groups": -3, "Status": 12, "Last seen": 10}, self._cells)
        yield Horizontal(self.search, Line(id="count"), classes="tools")
        yield Horizontal(Vertical(self.table, Line(classes="empty")), Facts(id="glance"), id="people")

    def on_mount(self) -> None:
        self.find()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.link.enrols or action not in ("enrol", "import")

    @property
    def _page_size(self) -> int:
        return self.app.size.height + AHEAD

    @task
    async def find(self, keep_place: bool = False) -> None:
        await self._list(keep_place)

    async def _list(self, keep_place: bool = False) -> None:
        self.workers.cancel_group(self, "_more")
        limit = min(max(self._page_size, len(self.table.records) if keep_place else 0), 5000)
        found = await self.link.client.call(request := FindPeople(self.search.value, limit))
        self.total, self._listed = found.total, request.text
        self.table.show(found.people, None if keep_place else 0)
        put(self, "#count", f"{found.total:,} {'person' if found.total == 1 else 'people'}")
        put(
            self, ".empty", "Nobody matches." if self.search.value else "Nobody is enrolled yet. Ctrl+N enrols someone."
        )
        self.set_class(not found.total, "nothing")
        self.on_data_table_row_highlighted()

    def on_data_table_row_highlighted(self) -> None:
        if person := self.table.chosen:
            self.query_one(Facts).show(facts_of(person))

    @on(Input.Changed)
    def _searched(self) -> None:
        self.find()

    @on(Table.NearEnd)
    @task
    async def _more(self) -> None:
        if (offset := len(self.table.records)) < self.total:
            found = await self.link.client.call(FindPeople(self.search.value, self._page_size, offset))
            self.table.extend(found.people)

    @on(Input.Submitted)
    @on(DataTable.RowSelected)
    @task
    async def _open(self) -> None:
        if self._listed != self.search.value:  # Enter means what was typed, not what is still on show
            await self._list()
        if person := self.table.chosen:
            await self.app.push_screen_wait(PersonDialog(self.link, person))
            self.find(keep_place=True)

    @task
    async def action_enrol(self) -> None:
        await self.app.push_screen_wait(Enrolment(self.link))
        self.find(keep_place=True)

    @task
    async def action_import(self) -> None:
        await self.app.push_screen_wait(RosterDialog(self.link))
        self.find()

    def _cells(self, person: Person) -> tuple[str | Text, ...]:
        status, ink = standing(person, date.today())
        seen = moment(person.last_seen).split()[0]
        return person.name, person.id, ", ".join(person.groups), cell(status, ink_colour(ink, self.app)), seen
