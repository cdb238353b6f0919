"""How the kiosk is doing."""

import asyncio
from datetime import timedelta

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from kiosk.daemon.protocol import admin
from kiosk.daemon.protocol.people import Unlock
from kiosk.tui.admin.pages.plot import Axis, Plot, legend
from kiosk.tui.admin.pages.sensor import SensorCheck
from kiosk.tui.admin.parts.dialogs import Confirm
from kiosk.tui.admin.parts.facts import Facts
from kiosk.tui.admin.parts.fields import moment
from kiosk.tui.admin.parts.link import sentence, task
from kiosk.tui.admin.parts.page import Page
from kiosk.tui.text import Line, put

REFRESH_S = 2.0


class Health(Page, can_focus=True):
    TITLE = "Health"
    BINDINGS = [  # noqa: RUF012
        Binding("s", "sensor", "Sensor check"),
        Binding("u", "unlock", "Unlock face-only"),
        Binding("t", "loosen", "Reset threshold"),
    ]
    tightened = face_only = False

    def compose(self) -> ComposeResult:
        yield Line(id="warnings")
        with Horizontal(id="figures"):
            yield Facts(id="kiosk")
            yield Facts(id="timings")
        with Vertical(id="scores") as scores:
            scores.border_title = "Scores, on a log scale away from the threshold"
            yield Plot()
            yield Axis()
            yield Line(id="legend")

    def on_mount(self) -> None:
        self.query_one("#kiosk").border_title = "Kiosk"
        self.query_one("#timings").border_title = "Median time"
        self._poll()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "loosen":
            return self.link.owns and self.tightened
        return self.link.enrols and (action != "unlock" or self.face_only)

    @task
    async def _poll(self) -> None:
        while True:
            self._show(await self.link.client.call(admin.GetHealth()))
            await asyncio.sleep(REFRESH_S)

    def _show(self, health: admin.Health) -> None:
        status, scores = health.status, health.scores
        put(self, "#warnings", "\n".join(f"! {sentence(warning)}" for warning in health.warnings))
        self.query_one("#warnings").display = bool(health.warnings)
        self.query_one("#kiosk", Facts).show(
            {
                "Sensor": ", ".join(filter(None, (status.sensor, status.sensor_detail))),
                "Frame rate": f"{status.frames_per_s:.0f} a second",
                "People": f"{health.people:,}" + (f", {len(health.damaged)} damaged" if health.damaged else ""),
                "Key": health.key_protection,
                "Last backup": moment(health.last_backup),
                "Door": health.door_output or "nothing connected",
                "Running for": f"{timedelta(seconds=round(health.uptime_s))}, version {status.version}",
            }
        )
        timings = {stage.replace("_", " ").capitalize(): f"{ms:6.1f} ms" for stage, ms in health.timings_ms.items()}
        self.query_one("#timings", Facts).show(timings or {"No attempt yet": ""})
        self.query_one(Plot).show(scores)
        self.query_one(Axis).show(scores)
        self.query_one("#legend", Line).update(legend(scores, self.app))
        if (offers := (bool(scores.tightened_by), status.mode == "face")) != (self.tightened, self.face_only):
            self.tightened, self.face_only = offers
            self.refresh_bindings()

    def action_sensor(self) -> None:
        self.app.push_screen(SensorCheck(self.link))

    @task
    async def action_unlock(self) -> None:
        await self.link.client.call(Unlock())
        self.notify("The kiosk's failed face-only tries are cleared.")

    @task
    async def action_loosen(self) -> None:
        question = (
            "The kiosk raised its threshold because enrolled people scored too close to one another. "
            "Taking that back makes a false match more likely."
        )
        if await self.app.push_screen_wait(Confirm("Reset the threshold", question, "Reset")):
            await self.link.client.call(admin.ResetTightening())
            self._poll()
