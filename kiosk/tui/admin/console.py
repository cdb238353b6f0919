"""The tabs that a signed-in admin sees."""

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.widgets import Tab, Tabs

from kiosk.tui.admin.pages.admins import Admins
from kiosk.tui.admin.pages.events import Events
from kiosk.tui.admin.pages.health import Health
from kiosk.tui.admin.pages.people import People
from kiosk.tui.admin.pages.schedules import Schedules
from kiosk.tui.admin.pages.settings import Settings
from kiosk.tui.admin.parts.frame import Frame, swap
from kiosk.tui.admin.parts.link import Link
from kiosk.tui.admin.parts.page import Page
from kiosk.tui.text import Line

PAGES: dict[str, type[Page]] = {
    "f1": People,
    "f2": Events,
    "f3": Health,
    "f4": Schedules,
    "f5": Settings,
    "f6": Admins,
}


class Console(Frame[None]):
    BINDINGS = [  # noqa: RUF012
        *(Binding(key, f"page('{key}')", show=False) for key in PAGES),
        Binding("ctrl+t", "next_page", "Next tab"),
        Binding("ctrl+l", "dismiss", "Lock"),
    ]

    def __init__(self, link: Link) -> None:
        super().__init__()
        self.link = link
        self.pages = {key: page for key, page in PAGES.items() if page.open_to(link)}

    def body(self) -> ComposeResult:
        tabs = Tabs(*(Tab(f"[$quiet]{key.upper()}[/] {page.TITLE}", id=key) for key, page in self.pages.items()))
        tabs.can_focus = False
        yield Horizontal(tabs, Line(f"{self.link.session.name} · {self.link.session.role}", id="who"), id="tabs")
        yield Vertical(id="page")

    def action_page(self, key: str) -> None:
        if key in self.pages:
            self.query_one(Tabs).active = key

    def action_next_page(self) -> None:
        self.query_one(Tabs).action_next_tab()

    async def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        await swap(self.query_one("#page"), self.pages[str(event.tab.id)](self.link))
        self.set_focus(next(iter(self.focus_chain), None))
