"""Walks a newcomer through one enrolment and three attempts, and then lets them play."""

from textual.binding import Binding
from textual.screen import Screen

from kiosk.daemon.protocol.people import FindPeople
from kiosk.daemon.protocol.public import Phase, Turn, Verdict
from kiosk.demo import cast
from kiosk.demo.appliance import Appliance
from kiosk.simulation import stage
from kiosk.tui.admin.entrance import sign_in
from kiosk.tui.admin.parts.link import Failed, Link, ends_session, sentence, task
from kiosk.tui.base import KioskApp
from kiosk.tui.demo.guided import GuidedConsole, GuidedEnrolment
from kiosk.tui.demo.screen import DemoScreen
from kiosk.tui.text import plain, put

TOUR = "easp"
OFFERS = {
    "e": "enrol {volunteer}, a simulated person",
    "a": "{enrolled} comes, as {id}",
    "s": "a stranger tries {id}",
    "p": "someone holds up a photo",
    "c": "open the admin console",
}


class DemoApp(KioskApp, inherit_bindings=False):
    BINDINGS = [  # noqa: RUF012
        Binding("ctrl+q", "quit", "Quit", priority=True),
        Binding("ctrl+c", "quit", show=False, priority=True),
    ]
    link: Link

    def __init__(self, appliance: Appliance) -> None:
        super().__init__("public", "admin", "demo")
        self.appliance = appliance
        self.front = DemoScreen(appliance.paths)
        self.standing, self.turning = stage.NOBODY, False
        self.enrolled: dict[str, str] = {}  # who → the ID that they were given, the latest last
        self.seen: set[str] = set()
        self._cue: str | None = None
        self._busy = True
        self._said = 0  # the last attempt whose verdict was explained

    def get_default_screen(self) -> Screen[None]:
        return self.front

    @task
    async def on_mount(self) -> None:
        self.link = await sign_in(self.appliance.paths, self.appliance.sign_in.name, self.appliance.sign_in.passphrase)
        self._busy = False
        self._guide()

    def on_unmount(self) -> None:
        if hasattr(self, "link"):
            self.link.client.close()

    def on_failed(self, event: Failed) -> None:
        if ends_session(event.error):
            self._handle_exception(event.error)
        else:
            self.notify(plain(sentence(event.error)), severity="error", markup=False)

    def on_demo_screen_cue(self, event: DemoScreen.Cue) -> None:
        if event.key == "q":
            self.exit()
        elif not self._busy:
            self._busy = True
            self._act(self._next if event.key == "next" else event.key)

    def on_demo_screen_shown(self, event: DemoScreen.Shown) -> None:
        if not (state := event.state):
            return
        # The simulated person does as the screen asks.
        if (turning := state.phase is Phase.ENROLLING and state.turn not in (None, Turn.AHEAD)) != self.turning:
            self.turning = turning
            stage.place(self.appliance.stage_file, self.standing, turning)
        if state.verdict and state.attempt != self._said:
            self._said = state.attempt
            self.seen.add(self._cue or "")
            self._explain(state.verdict)

    @property
    def _next(self) -> str:
        return "e" if not self.enrolled else next((cue for cue in TOUR if cue not in self.seen), "c")

    @property
    def _volunteer(self) -> str:
        return next((who for who in cast.VOLUNTEERS if who not in self.enrolled), cast.VOLUNTEERS[0])

    @task
    async def _act(self, cue: str) -> None:
        try:
            if cue in "ec":
                await self._administer(cue)
            elif not self.enrolled:
                self._guide("Nobody is enrolled yet.")
            else:
                who, id = list(self.enrolled.items())[-1]
                await self._bring(cast.visits(who)["asp".index(cue)].who)
                self._cue = cue
                flat = " To a depth sensor it is flat." * (self.standing == stage.PRINT)
                put(self.front, "#next", f"{cast.name_of(self.standing)} is at the sensor, as {id}.{flat}")
                self.front.mark(cue)
                await self.front.type_id(id)
        finally:
            self._busy = False

    async def _administer(self, cue: str) -> None:
        """Someone new waits at the sensor, for the admin to enrol."""
        who, before = self._volunteer, await self._with_faces()
        await self._bring(who)
        self.front.mark(None)
        await self.push_screen_wait((GuidedEnrolment if cue == "e" else GuidedConsole)(self.link, who))
        after = await self._with_faces()
        self.enrolled = {one: id for one, id in self.enrolled.items() if id in after}
        for id in after - before:
            self.enrolled[who] = id
            self.seen.add("e")
            self.clear_notifications()
        self._guide(f"{cast.name_of(who)} is enrolled." if after - before else "")

    async def _with_faces(self) -> set[str]:
        return {person.id for person in (await self.link.client.call(FindPeople(limit=5000))).people if person.looks}

    async def _bring(self, who: str) -> None:
        await cast.bring(self.link.client, self.appliance.stage_file, who)
        self.standing = who

    @task
    async def _explain(self, verdict: Verdict) -> None:
        result, why = await cast.explain(self.link.client, verdict)
        self._guide(f"{result.capitalize()}: {why}.")

    def _guide(self, before: str = "") -> None:
        who, id = next(reversed(self.enrolled.items()), (self._volunteer, ""))
        offer = OFFERS[self._next].format(volunteer=cast.name_of(self._volunteer), enrolled=cast.name_of(who), id=id)
        put(self.front, "#next", f"{before} Press Enter: {offer}.".strip())
        put(self.front, "#cue-a", f"A {cast.name_of(who)}")
