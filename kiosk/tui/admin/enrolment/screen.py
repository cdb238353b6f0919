"""An enrolment from start to end. The daemon stores nothing before the last step."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Button

from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.people import Person
from kiosk.daemon.protocol.public import Watch
from kiosk.errors import KioskError
from kiosk.tui.admin.enrolment.details import Begun, Purpose, details_form
from kiosk.tui.admin.enrolment.views import Finding, Live, Steps
from kiosk.tui.admin.parts.form import Form, Values
from kiosk.tui.admin.parts.frame import Buttons, Frame, button, swap
from kiosk.tui.admin.parts.link import Link, ends_session, sentence, task
from kiosk.tui.text import Line, plain, put
from kiosk.tui.widgets.mirror import PREVIEW_SIZE
from kiosk.tui.widgets.sign import Symbol

HEADINGS = {"new": "Enrol", "replace": "Re-enrol", "add_look": "Add a look"}
CONSENTS = {"screen": "I agree", "kiosk": "Ask at the kiosk", "written": "Agreed in writing"}


class Enrolment(Frame[Person | None]):
    BINDINGS = [Binding("escape", "dismiss", "Cancel")]  # noqa: RUF012

    def __init__(
        self, link: Link, person: Person | None = None, purpose: Purpose = "new", offered: Values | None = None
    ) -> None:
        super().__init__()
        self.link, self.person, self.purpose, self.offered = link, person, purpose, offered or {}
        self.client = link.client
        self.step: str | None = None
        self._answers: asyncio.Queue[Any] = asyncio.Queue()
        self._saving = False

    def body(self) -> ComposeResult:
        yield Line(HEADINGS[self.purpose] + (f": {self.person.name}" if self.person else ""), id="heading")
        yield Steps()
        yield Vertical(id="step")

    @task
    async def on_mount(self) -> None:
        await self._show("Details", await details_form(self.link, self.person, self.purpose, self.offered))
        begun: Begun = await self._answers.get()
        put(self, "#heading", f"{HEADINGS[self.purpose]}: {begun.name}")
        await self._consent(begun)
        if await self._wants_face(begun):
            while not (await self._scan() and await self._no_duplicate() and await self._trial()):
                pass
        self.dismiss(await self._save(begun))

    async def on_unmount(self) -> None:
        self.workers.cancel_node(self)
        with suppress(KioskError):
            await self.client.call(people.CancelEnrolment())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "dismiss" and self._saving)  # once it is being stored, leaving would not cancel it

    async def _consent(self, begun: Begun) -> None:
        while True:
            notice = VerticalScroll(Line(begun.notice.text.strip()), id="notice")
            ask = Line(f"{begun.name}, please read this, and choose for yourself.", classes="intro")
            choice = await self._choose("Consent", Vertical(ask, notice), **CONSENTS)
            if choice != "kiosk":
                await self.client.call(people.RecordConsent("written" if choice == "written" else "screen"))
                return
            await self._show("Consent", Finding(Symbol.CLOCK, "Waiting", "The notice is on the kiosk's screen."), {})
            async with self._setback("No answer", "Back"):
                if await self.client.call(people.AskConsent()):
                    return
                refused = Finding(Symbol.CROSS, "They did not agree", "Nobody is enrolled without consent.")
                await self._choose("Consent", refused, back="Back")

    async def _wants_face(self, begun: Begun) -> bool:
        if not begun.has_card_and_pin or self.purpose == "add_look":
            return True
        question = Finding(Symbol.HEAD, "With or without the face?", "A card and a PIN are enough on their own.")
        return await self._choose("Scan", question, face="Scan the face", no_face="Card and PIN only") == "face"

    async def _scan(self) -> bool:
        intro = "Look at the sensor, then follow the arrows with small, slow turns."
        async with self._setback("The scan did not finish", "Scan again"), self._live("Scan", intro) as live:
            async for scanning in self.client.stream(people.Scan()):
                live.measure(scanning)
            return True
        return False

    async def _no_duplicate(self) -> bool:
        if not (duplicates := await self.client.call(people.FindDuplicates())):
            return True
        names = ", ".join(f"{duplicate.name} ({duplicate.id})" for duplicate in duplicates[:5])
        text = f"It matches {names}. Go on only if this is someone else, such as a twin: each could pass as the other."
        found = Finding(Symbol.FAULT, "This face is enrolled already", text)
        return await self._choose("Duplicates", found, again="Scan again", anyway="Go on anyway") == "anyway"

    async def _trial(self) -> bool:
        while True:
            intro = "One try, as at the door: look straight at the sensor."
            try:
                async with self._live("Trial", intro):
                    result = await self.client.call(people.Trial())
                if result.accepted:
                    return True
                why = result.text
            except KioskError as error:
                if ends_session(error):
                    raise
                why = str(error)
            failed = Finding(Symbol.CROSS, "The trial failed", sentence(why))
            if await self._choose("Trial", failed, retry="Try again", again="Scan again") == "again":
                return False

    async def _save(self, begun: Begun) -> Person:
        how = "They passed the trial." if self.step == "Trial" else "They will use a card and a PIN."
        while True:
            ready = Finding(Symbol.TICK, f"{begun.name} is ready", f"{how} Nothing is stored until you save.")
            await self._choose(None, ready, save="Save")
            async with self._setback("Not saved", "Back"):
                try:
                    self._saving = True
                    person = await self.client.call(people.CommitEnrolment())
                finally:
                    self._saving = False
                self.app.notify(f"{plain(person.name)} is enrolled.", markup=False, timeout=3)
                return person

    @asynccontextmanager
    async def _setback(self, title: str, label: str) -> AsyncIterator[None]:
        """Shows a refusal, and carries on once it has been read."""
        try:
            yield
        except KioskError as error:
            if ends_session(error):
                raise
            await self._choose(self.step, Finding(Symbol.FAULT, title, sentence(error)), again=label)

    @asynccontextmanager
    async def _live(self, step: str, intro: str) -> AsyncIterator[Live]:
        await self._show(step, live := Live(intro))
        self._watch(live)
        try:
            yield live
        finally:
            self.workers.cancel_group(self, "_watch")

    @task
    async def _watch(self, live: Live) -> None:
        async for item in self.client.stream(Watch(PREVIEW_SIZE)):
            live.show(item)

    async def _choose(self, step: str | None, view: Widget, **choices: str) -> str:
        await self._show(step, view, choices)
        return str(await self._answers.get())

    async def _show(self, step: str | None, view: Widget, choices: dict[str, str] | None = None) -> None:
        self.step, self._answers = step, asyncio.Queue()
        self.query_one(Steps).show(step)
        views = [view]
        if choices is not None:
            buttons = [
                button(label, "default" if place else "primary", id=key, classes="choice")
                for place, (key, label) in enumerate(choices.items())
            ]
            views.append(Buttons(*buttons, button("Cancel", name="dismiss")))
        await swap(holder := self.query_one("#step"), *views)
        for first in holder.query("Input, Button")[:1]:
            first.focus()

    def on_form_done(self, event: Form.Done) -> None:
        self._answers.put_nowait(event.result)

    @on(Button.Pressed, ".choice")
    def _chosen(self, event: Button.Pressed) -> None:
        self._answers.put_nowait(event.button.id)
