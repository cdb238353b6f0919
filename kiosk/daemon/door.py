"""Hands each grant, once, to whoever drives the door at that moment."""

import asyncio
import secrets
import time
from collections.abc import AsyncGenerator

from kiosk.access.verdicts import Reason
from kiosk.daemon.protocol.doors import ControllerAnswer, Grant
from kiosk.daemon.protocol.wire import Code, Refusal

_REFUSALS = {"denied": Reason.CONTROLLER_DENIED, "no_card": Reason.NO_CARD}


class Door:
    def __init__(self) -> None:
        self.output: str | None = None
        self._waiting: asyncio.Future[Grant] | None = None
        self._answers: dict[str, asyncio.Future[ControllerAnswer]] = {}

    async def grants(self, output: str) -> AsyncGenerator[Grant, None]:
        """A subscriber that has not yet read the last grant misses the next: none may wait in a queue and open late."""
        if self.output:
            raise Refusal(Code.BUSY, f"a {self.output} takes the grants already; stop it first")
        self.output = output
        try:
            while True:
                self._waiting = asyncio.get_running_loop().create_future()
                yield await self._waiting
        finally:
            self.output = self._waiting = None

    def open(self, output: str, card: str | None) -> Grant | None:
        if self.output != output or self._waiting is None or self._waiting.done():
            return None
        grant = Grant(secrets.token_hex(8), time.monotonic_ns(), card)
        self._waiting.set_result(grant)
        return grant

    async def ask_controller(self, card: str | None, timeout_s: float) -> Reason | None:
        """Why the controller did not let them in, or None if it did."""
        if (grant := self.open("controller", card)) is None:
            return Reason.NO_ANSWER
        self._answers[grant.id] = asyncio.get_running_loop().create_future()
        try:
            answer = await asyncio.wait_for(self._answers[grant.id], timeout_s)
        except TimeoutError:
            return Reason.NO_ANSWER
        finally:
            del self._answers[grant.id]
        return None if answer == "granted" else _REFUSALS.get(answer, Reason.NO_ANSWER)

    def answer(self, grant: str, answer: ControllerAnswer) -> None:
        """A late or repeated answer changes nothing."""
        if (waiting := self._answers.get(grant)) and not waiting.done():
            waiting.set_result(answer)

    def dismiss(self, wanted: str) -> None:
        """After a reload, ends the subscription of an output that may no longer have it."""
        if self.output != wanted and self._waiting and not self._waiting.done():
            self._waiting.set_exception(Refusal(Code.FORBIDDEN, f"door.controller: grants now go to a {wanted}"))
