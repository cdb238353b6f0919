"""The public screen, with the demo's guide below it."""

import asyncio

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.message import Message

from kiosk.daemon.protocol.public import Display
from kiosk.tui.public.screen import AT_REST, PublicScreen
from kiosk.tui.widgets.keys import TouchKey

CUES = {"e": "Enrol", "a": "Enrolled", "s": "Stranger", "p": "Photo", "c": "Admin console", "q": "Quit"}
KEY_S = 0.15


class DemoScreen(PublicScreen):
    class Cue(Message):
        def __init__(self, key: str) -> None:
            super().__init__()
            self.key = key

    class Shown(Message):
        def __init__(self, state: Display | None) -> None:
            super().__init__()
            self.state = state

    def compose(self) -> ComposeResult:
        yield from super().compose()
        with Vertical(id="guide"):
            yield TouchKey("", "space", id="next")
            with Horizontal(id="cues"):
                yield from (TouchKey(f"{key.upper()} {label}", key, id=f"cue-{key}") for key, label in CUES.items())

    async def press(self, key: str) -> None:
        """Letters belong to the guide, and so does Enter when nothing is typed. The rest goes to the kiosk."""
        at_rest = self.state and self.state.phase in AT_REST and not (self.typed or self.reading)
        if key.lower() in CUES and (at_rest or key.lower() == "q"):
            self.post_message(self.Cue(key.lower()))
        elif key in ("enter", "space", " ") and at_rest:
            self.post_message(self.Cue("next"))
        elif not (len(key) == 1 and key.isalpha()):
            await super().press(key)

    async def type_id(self, id: str) -> None:
        """Key by key, so that it can be seen."""
        for count in range(1, len(id) + 1):
            self.typed = id[:count]
            self.redraw()
            await asyncio.sleep(KEY_S)
        await super().press("enter")

    def mark(self, cue: str | None) -> None:
        """Shows whose turn it is at the sensor."""
        for key in self.query("#cues TouchKey"):
            key.set_class(key.id == f"cue-{cue}", "standing")

    def take(self, state: Display | None) -> None:
        super().take(state)
        self.post_message(self.Shown(state))
