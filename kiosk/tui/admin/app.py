"""The console as a program: first run, sign-in, and the lock."""

import asyncio
import time
from contextlib import suppress

from textual import events
from textual.binding import Binding

from kiosk.config.paths import Paths, Socket
from kiosk.daemon.async_client import AsyncClient
from kiosk.daemon.protocol.admin import KeepSession, SignOut
from kiosk.daemon.protocol.wire import Unavailable
from kiosk.errors import KioskError
from kiosk.tui.admin.console import Console
from kiosk.tui.admin.entrance import FirstAdmin, RepeatPhrase, ShowPhrase, SignInScreen, sign_in
from kiosk.tui.admin.pages.sensor import SensorCheck
from kiosk.tui.admin.parts.link import Failed, Link, ends_session, sentence
from kiosk.tui.base import KioskApp
from kiosk.tui.text import plain

TICK_S = 0.25
KEEP_S = 2.0


class AdminApp(KioskApp, inherit_bindings=False):
    BINDINGS = [Binding("ctrl+q", "quit", "Quit", priority=True)]  # noqa: RUF012

    def __init__(self, paths: Paths) -> None:
        super().__init__("admin")
        self.paths = paths
        self.link: Link | None = None
        self._touched_s = time.monotonic()
        self._ended: asyncio.Future[str] | None = None
        self._phrase_unsaved = False

    def on_mount(self) -> None:
        self.run_worker(self._sessions())

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (action == "quit" and self._phrase_unsaved)

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown | events.MouseScrollDown | events.MouseScrollUp):
            self._touched_s = time.monotonic()
        await super().on_event(event)

    def on_failed(self, event: Failed) -> None:
        if not ends_session(event.error):
            self.notify(plain(sentence(event.error)), severity="error", markup=False)
        elif self.link:
            self._end(event.error)
        else:
            self._handle_exception(event.error)

    async def _sessions(self) -> None:
        async with await AsyncClient.connect(Socket.ADMIN, self.paths) as client:
            first = None if client.welcome.set_up else await self._first_run(client)
        why = await self._work(first, check_sensor=True) if first else "Sign in to manage this kiosk."
        while True:
            why = await self._work(await self.push_screen_wait(SignInScreen(self.paths, why)))

    async def _first_run(self, client: AsyncClient) -> Link:
        values, phrase = await self.push_screen_wait(FirstAdmin(client))
        self._phrase_unsaved = True
        while self._phrase_unsaved:
            await self.push_screen_wait(ShowPhrase(phrase.split()))
            self._phrase_unsaved = not await self.push_screen_wait(RepeatPhrase(phrase.split()))
        return await sign_in(self.paths, values["name"], values["passphrase"])

    async def _work(self, link: Link, check_sensor: bool = False) -> str:
        """Shows the console until it locks, and says why it did."""
        self.link, self._ended = link, asyncio.get_running_loop().create_future()
        await self.push_screen(Console(link), lambda _: self._end("Locked."))
        if check_sensor:
            await self.push_screen(SensorCheck(link, "Set-up 3 of 3: the sensor"))
        guard = self.run_worker(self._guard(link))
        try:
            why = await self._ended
            guard.cancel()
            self.clear_notifications()
            while len(self.screen_stack) > 1:
                await asyncio.shield(self.pop_screen())
            with suppress(KioskError):
                await link.client.call(SignOut())
            return why
        finally:
            link.client.close()

    async def _guard(self, link: Link) -> None:
        """Locks when nobody has touched a key, and until then keeps the daemon's session alive."""
        session, kept_s = link.session, time.monotonic()
        try:
            while time.monotonic() - self._touched_s < session.idle_lock_s:
                await asyncio.sleep(TICK_S)
                if time.monotonic() - kept_s >= min(KEEP_S, session.idle_lock_s / 4):
                    session, kept_s = await link.client.call(KeepSession()), time.monotonic()
                if session.role != link.session.role:
                    raise KioskError("your role has changed; sign in again")
            self._end("Locked, as nobody was using it.")
        except KioskError as error:
            self._end(error)

    def _end(self, why: str | KioskError) -> None:
        if isinstance(why, Unavailable):
            why = "The daemon stopped or restarted. Sign in again once it is back."
        if self._ended and not self._ended.done():
            self._ended.set_result(sentence(why))
