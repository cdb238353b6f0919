"""The door's connection to the daemon, for the relay and for OSDP: grants in, answers and door events out."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Literal, NoReturn

from kiosk.config.paths import Socket
from kiosk.daemon.async_client import AsyncClient
from kiosk.daemon.protocol.doors import Answer, ControllerAnswer, DoorEvent, Grant, Grants, ReportDoor
from kiosk.daemon.protocol.wire import HEARTBEAT_S, Code, Refusal, Unavailable
from kiosk.doors.service import RETRY_S, Condition, together

GRANT_LIFE_NS = 1_000_000_000  # after this, whoever stands at the door may be someone else
SILENCE_S = 3 * HEARTBEAT_S
KEPT_REPORTS = 1000

log = logging.getLogger(__name__)


def is_fresh(grant: Grant) -> bool:
    return 0 <= time.monotonic_ns() - grant.issued_ns <= GRANT_LIFE_NS


class Link:
    def __init__(self, output: Literal["relay", "controller"]) -> None:
        self._output = output
        self._newest_ns = time.monotonic_ns()  # an earlier grant may have been used before a restart
        self._reports: deque[ReportDoor] = deque(maxlen=KEPT_REPORTS)
        self._reported = asyncio.Event()
        self._answers: asyncio.Queue[Answer] = asyncio.Queue()
        self._daemon = Condition()

    def report(self, event: DoorEvent) -> None:
        """Never waits. While the daemon is away the newest events are kept, each with its own time."""
        self._reports.append(ReportDoor(event, datetime.now(UTC)))
        self._reported.set()

    def answer(self, grant: Grant, answer: ControllerAnswer) -> None:
        self._answers.put_nowait(Answer(grant.id, answer))

    async def keep(self, on_grant: Callable[[Grant], None], on_lost: Callable[[], None]) -> NoReturn:
        """Hands over each fresh grant once, and connects again for ever."""
        while True:
            connected = False
            try:
                async with await AsyncClient.connect(Socket.DOOR, silence_s=SILENCE_S) as client:
                    connected = True
                    await together(self._grants(client, on_grant), self._send_reports(client), self._reply(client))
            except Unavailable as error:
                if connected:
                    on_lost()
                self._daemon.bad(error)
            except Refusal as error:
                self._daemon.bad(error)
            await asyncio.sleep(RETRY_S)

    async def _grants(self, client: AsyncClient, on_grant: Callable[[Grant], None]) -> None:
        # A refusal comes at once, so a subscription that lasts was accepted.
        accepted = asyncio.get_running_loop().call_later(HEARTBEAT_S, self._daemon.good, "connected to the daemon")
        try:
            async for grant in client.stream(Grants(self._output)):
                if grant.issued_ns > self._newest_ns and is_fresh(grant):
                    self._newest_ns = grant.issued_ns
                    on_grant(grant)
                else:
                    log.warning("a late or repeated grant was ignored")
            raise Unavailable("the daemon stopped sending grants")
        finally:
            accepted.cancel()

    async def _send_reports(self, client: AsyncClient) -> NoReturn:
        while True:
            while not self._reports:
                self._reported.clear()
                await self._reported.wait()
            report = self._reports[0]
            try:
                await client.call(report)
            except Refusal as error:
                if error.code in (Code.BUSY, Code.FAULT, Code.NOT_SET_UP):
                    await asyncio.sleep(RETRY_S)
                    continue
                log.warning("the daemon refused the door event %s: %s", report.event, error)
            if self._reports[0] is report:  # unless newer ones have pushed it out
                self._reports.popleft()

    async def _reply(self, client: AsyncClient) -> NoReturn:
        while True:
            try:
                await client.call(await self._answers.get())
            except Refusal as error:
                log.warning("the daemon refused the controller's answer: %s", error)
