"""A live view for aiming the sensor."""

import asyncio

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from kiosk.daemon.protocol.admin import CheckSensor, SensorView
from kiosk.daemon.protocol.wire import Code, Refusal
from kiosk.tui.admin.parts.facts import Facts
from kiosk.tui.admin.parts.frame import Buttons, Dialog, button
from kiosk.tui.admin.parts.link import Link, sentence, task
from kiosk.tui.public.words import words_in
from kiosk.tui.text import Line, put
from kiosk.tui.widgets.mirror import PREVIEW_SIZE, Mirror

RETRY_S = 1.0


class SensorCheck(Dialog[None]):
    def __init__(self, link: Link, heading: str = "Sensor check") -> None:
        super().__init__(heading)
        self.link = link

    def contents(self) -> ComposeResult:
        with Horizontal(classes="live"):
            yield Mirror()
            with Vertical(classes="beside"):
                yield Line("Stand where people will stand. Aim the sensor until your face fills the outline.")
                yield Line("Waiting for the sensor…", classes="guidance")
                yield Facts()
                yield Buttons(button("Done", "primary", name="dismiss"))

    @task
    async def on_mount(self) -> None:
        while True:
            try:
                async for view in self.link.client.stream(CheckSensor(PREVIEW_SIZE)):
                    self._show(view)
            except Refusal as refusal:
                if refusal.code not in (Code.NO_SENSOR, Code.BUSY):
                    raise
                self.query_one(Mirror).show(None)
                put(self, ".guidance", f"✗ {sentence(refusal)}")
            await asyncio.sleep(RETRY_S)

    def _show(self, view: SensorView) -> None:
        self.query_one(Mirror).show(view.preview)
        self.query_one(Mirror).guide(view.hint, progress=0 if view.hint else 1)
        self.query_one(".live").set_class(bool(view.hint), "amiss")
        put(self, ".guidance", words_in("en")["hints"][view.hint] if view.hint else "✓ A usable face")
        self.query_one(Facts).show(
            {
                "Distance": f"{view.distance_mm / 10:.0f} cm" if view.distance_mm else "–",
                "Quality": f"{view.quality:.0%}" if view.quality is not None else "–",
            }
        )
