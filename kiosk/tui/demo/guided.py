"""The console's screens, each with a line of the demo's guide."""

from textual.app import ComposeResult

from kiosk.demo import cast
from kiosk.tui.admin.console import Console
from kiosk.tui.admin.enrolment.screen import Enrolment
from kiosk.tui.admin.parts.link import Link
from kiosk.tui.text import Line


class GuidedEnrolment(Enrolment):
    def __init__(self, link: Link, who: str) -> None:
        super().__init__(link, offered={"id": cast.id_of(who), "name": cast.name_of(who)})

    def body(self) -> ComposeResult:
        yield from super().body()
        yield Line(f"You are the admin: Enter takes each step. {self.offered['name']} does the rest.", classes="guide")


class GuidedConsole(Console):
    def __init__(self, link: Link, who: str) -> None:
        super().__init__(link)
        self.who = who

    def body(self) -> ComposeResult:
        yield from super().body()
        yield Line(f"{cast.name_of(self.who)} stands at the sensor. Ctrl+L returns to the kiosk.", classes="guide")
