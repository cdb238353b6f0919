"""What the integrations share as long-running services: their log, their readiness and their end."""

import asyncio
import logging
import signal
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, NoReturn

from kiosk.daemon.systemd import notify

RETRY_S = 0.5

log = logging.getLogger(__name__)


class Condition:
    """Logs a state when it changes, so that a fault retried all night takes one line."""

    def __init__(self) -> None:
        self._last = ""

    def good(self, text: str) -> None:
        self._note(logging.INFO, text)

    def bad(self, fault: object) -> None:
        self._note(logging.WARNING, str(fault))

    def _note(self, level: int, text: str) -> None:
        if text != self._last:
            self._last = text
            log.log(level, "%s", text)


async def feed_watchdog() -> NoReturn:
    """Runs on the loop that does the work, so a hung loop stops feeding it."""
    notify("READY=1")
    while True:
        notify("WATCHDOG=1")
        await asyncio.sleep(1)


async def readable(descriptor: int, timeout_s: float, wake: asyncio.Event | None = None) -> None:
    """Returns when there is something to read, the time (which may be infinite) is up, or `wake` is set."""
    loop, wake = asyncio.get_running_loop(), wake or asyncio.Event()
    timer = loop.call_later(min(timeout_s, 3600), wake.set)
    loop.add_reader(descriptor, wake.set)
    try:
        await wake.wait()
    finally:
        loop.remove_reader(descriptor)
        timer.cancel()
        wake.clear()


async def together(*jobs: Coroutine[Any, Any, None]) -> None:
    """The first job to fail or finish ends them all, and its own exception is raised."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        done.pop().result()
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)


def run(service: Coroutine[Any, Any, None]) -> None:
    """Until it fails or is told to stop. Either way its `finally` blocks run."""

    async def main() -> None:
        task = asyncio.create_task(together(service, feed_watchdog()))
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
            asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        with suppress(asyncio.CancelledError):
            await task

    asyncio.run(main())
