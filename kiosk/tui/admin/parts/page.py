"""One tab of the console."""

from typing import ClassVar

from textual.binding import Binding
from textual.containers import Vertical
from textual.widgets import DataTable

from kiosk.tui.admin.parts.link import Link

MOVES = {
    "down": "cursor_down",
    "up": "cursor_up",
    "pagedown": "page_down",
    "pageup": "page_up",
    "ctrl+home": "scroll_top",
    "ctrl+end": "scroll_bottom",
}


class Page(Vertical):
    """Mounted only while it shows, so that a hidden page asks the daemon nothing."""

    TITLE: ClassVar[str]

    def __init__(self, link: Link) -> None:
        super().__init__()
        self.link = link

    @classmethod
    def open_to(cls, link: Link) -> bool:
        return True


class SearchPage(Page):
    """A search above a table. The search keeps the keyboard, and the arrow keys move in the table."""

    BINDINGS = [Binding(key, f"move('{move}')", show=False) for key, move in MOVES.items()]  # noqa: RUF012

    def on_mount(self) -> None:
        self.query_one(DataTable).can_focus = False

    async def action_move(self, move: str) -> None:
        await self.query_one(DataTable).run_action(move)
