"""Follows the daemon's display, and turns keys into its requests."""

import asyncio
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.screen import Screen
from textual.widgets import ContentSwitcher

from kiosk.config.paths import Paths, Socket
from kiosk.daemon.async_client import AsyncClient
from kiosk.daemon.protocol import public
from kiosk.daemon.protocol.public import Display, Outcome, Phase, Preview
from kiosk.daemon.protocol.wire import Call
from kiosk.errors import KioskError
from kiosk.tui.public import messages
from kiosk.tui.public.panels import EntryPanel, LookingPanel, MessagePanel, NoticePanel
from kiosk.tui.public.sound import sound
from kiosk.tui.public.words import Words, language_after, words_in
from kiosk.tui.text import Line, put
from kiosk.tui.widgets.keys import TouchKey
from kiosk.tui.widgets.mirror import PREVIEW_SIZE, Mirror
from kiosk.tui.widgets.sign import Symbol

RETRY_S = 0.5
SILENCE_S = 6.0  # six missed heartbeats
FORGET_S = 30.0  # what someone typed or chose before they walked away
LONGEST_ENTRY = 64
AT_REST = (Phase.IDLE, Phase.VERDICT)
IN_VIEW = (Phase.LOOKING, Phase.ENROLLING, Phase.RECORDING)
# Some terminals report the keypad's keys by name; a door keypad has # for Enter.
KEYPAD = {"multiply": "*", "add": "+", "divide": "/", "subtract": "-", "decimal": ".", "escape": "*", "#": "enter"}


class PublicScreen(Screen[None], inherit_bindings=False):
    def __init__(self, paths: Paths) -> None:
        super().__init__()
        self.paths = paths
        self.client: AsyncClient | None = None
        self.state: Display | None = None
        self.typed = ""
        self.reading = False
        self.site_language = "en"
        self.chosen_language: str | None = None
        self._pin_cut_short = False
        self._never_reached = ""

    @property
    def language(self) -> str:
        return self.chosen_language or self.site_language

    def compose(self) -> ComposeResult:
        with Horizontal(id="masthead"):
            yield Line(id="site")
            yield TouchKey("", "*", id="cancel")
            yield TouchKey("", "/", id="privacy")
            yield TouchKey("", "+", id="language")
        with ContentSwitcher():
            yield EntryPanel(id="entry")
            yield LookingPanel(id="looking")
            yield MessagePanel(id="message")
            yield NoticePanel(id="reading")

    def on_mount(self) -> None:
        self._forgetting = self.set_interval(FORGET_S, self._forget)
        self.run_worker(self._follow())

    async def on_key(self, event: events.Key) -> None:
        key = event.character if event.is_printable and event.character else event.key
        await self.press(KEYPAD.get(key, key))

    async def press(self, key: str) -> None:
        self._forgetting.reset()
        phase = self.state.phase if self.state else None
        if key == "+" and not self.typed:
            self.chosen_language = language_after(self.language)
        elif phase is Phase.CONSENT:
            self.query_one(NoticePanel).turn_page(key)
            if key in ("1", "0", "*"):
                await self._ask(public.AnswerConsent(agreed=key == "1"))
        elif self.reading:
            self.query_one(NoticePanel).turn_page(key)
            self.reading = key not in ("*", "/", "enter")
        elif key == "*" and not self.typed and phase in (Phase.PIN, *IN_VIEW):
            await self._ask(public.Cancel())
        elif key == "/" and not self.typed and phase in AT_REST:
            self.reading = True
        elif phase in (*AT_REST, Phase.PIN) and not self._pin_cut_short:
            await self._type(key)
        self.redraw()

    async def _type(self, key: str) -> None:
        assert self.state
        if key == "enter":
            typed, self.typed = self.typed.strip(), ""
            if typed and self.state.phase is Phase.PIN:
                await self._ask(public.EnterPin(typed))
            elif typed or (self.state.mode == "face" and self.state.phase in AT_REST):
                await self._ask(public.Start(typed or None))
        elif key == "*":
            self.typed = ""
        elif key in ("backspace", "delete"):
            self.typed = self.typed[:-1]
        elif len(key) == 1 and key.isprintable() and self.state.set_up:
            self.typed = (self.typed + key).lstrip()[:LONGEST_ENTRY]

    async def _ask(self, request: Call[Any]) -> None:
        if self.client:
            with suppress(KioskError):  # busy, no sensor, no daemon: the display already says so
                await self.client.call(request)

    async def _follow(self) -> None:
        mirror = self.query_one(Mirror)
        while True:
            try:
                async with await AsyncClient.connect(Socket.PUBLIC, self.paths, SILENCE_S) as self.client:
                    async for item in self.client.stream(public.Watch(PREVIEW_SIZE)):
                        if isinstance(item, Preview):
                            mirror.show(item)
                        else:
                            self.take(item)
            except KioskError as error:
                # Only whoever starts the screen is told why: the public never sees this once it has worked.
                self._never_reached = "" if self.client else str(error)
            self.take(None)
            await asyncio.sleep(RETRY_S)

    def take(self, state: Display | None) -> None:
        """The daemon's newest display, or None while it is away."""
        before, self.state = self.state, state
        if _moment(state) != _moment(before):
            self._begin(state, before)
        if state:
            self.site_language = state.screen.language
        self.redraw()

    def _begin(self, state: Display | None, before: Display | None) -> None:
        was, now = before and before.phase, state and state.phase
        # The rest of a PIN whose time ran out must not appear as an ID.
        self._pin_cut_short = was is Phase.PIN and now is Phase.VERDICT and bool(self.typed)
        if (was, now) != (Phase.VERDICT, Phase.IDLE):
            self.typed, self.reading = "", False
        elif not (self.typed or self.reading):  # unless the next person has begun
            self.chosen_language = None
        if now not in IN_VIEW:
            self.query_one(Mirror).show(None)
        if state and state.verdict and state.screen.sound and state.verdict.outcome is not Outcome.CANCELLED:
            sound(self.app, state.verdict.outcome is Outcome.GRANTED)

    def _forget(self) -> None:
        if self.state and self.state.phase is Phase.IDLE:
            self.typed, self.reading, self.chosen_language = "", False, None
            self.redraw()

    def redraw(self) -> None:
        words, state = words_in(self.language), self.state
        self.query_one(ContentSwitcher).current = self._fill(words, state).id
        put(self, "#site", state.screen.site_name if state else "")
        put(self, "#language", f"+ {words_in(language_after(self.language))['labels']['language']}")
        put(self, "#privacy", f"/ {words['labels']['privacy']}")
        put(self, "#cancel", f"* {words['labels']['cancel']}")
        self.query_one("#privacy").display = bool(state and state.phase in AT_REST)
        self.query_one("#cancel").display = bool(state and state.phase in (Phase.PIN, *IN_VIEW))

    def _fill(self, words: Words, state: Display | None) -> EntryPanel | LookingPanel | MessagePanel | NoticePanel:
        if state is None:
            return self._say(messages.message(words, "offline", Symbol.CLOCK, self._never_reached))
        if state.phase is Phase.CONSENT or self.reading:
            (notice := self.query_one(NoticePanel)).show(words, state)
            return notice
        if state.phase in IN_VIEW:
            (looking := self.query_one(LookingPanel)).show(words, state)
            return looking
        if not state.set_up:
            return self._say(messages.message(words, "not_set_up", Symbol.FAULT))
        if state.phase is Phase.WAITING:
            return self._say(messages.message(words, "waiting", Symbol.CLOCK))
        if state.verdict and not self.typed:
            return self._say(messages.of_verdict(words, state.verdict))
        (entry := self.query_one(EntryPanel)).show(words, state, messages.at_rest(words, state), self.typed)
        return entry

    def _say(self, message: messages.Message) -> MessagePanel:
        (panel := self.query_one(MessagePanel)).show(message)
        return panel


def _moment(state: Display | None) -> tuple[int, Phase] | None:
    return (state.attempt, state.phase) if state else None
