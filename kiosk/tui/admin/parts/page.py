"""One tab of the console."""

from typing import ClassVar

from textual.containers import Vertical

from kiosk.tui.admin.parts.link import Link


class Page(Vertical):
    """Mounted only while it shows, so that a hidden page asks the daemon nothing."""

    TITLE: ClassVar[str]

    def __init__(self, link: Link) -> None:
        super().__init__()
        self.link = link

    @classmethod
    def open_to(cls, link: Link) -> bool:
        return True
