"""Runs the lock: grants from the daemon and switches on GPIO lines go to the `Door`, which drives the relay."""

import asyncio
import logging
import time
from contextlib import closing
from typing import NoReturn

from kiosk.daemon.protocol.doors import Grant
from kiosk.doors.door import Door
from kiosk.doors.lines import Lines
from kiosk.doors.link import Link
from kiosk.doors.service import readable, together
from kiosk.doors.settings import RelaySettings

log = logging.getLogger(__name__)


async def serve(settings: RelaySettings) -> None:
    link, wake = Link("relay"), asyncio.Event()

    def grant(_: Grant) -> None:
        if not door.grant(time.monotonic()):
            log.warning("a grant was ignored: the tamper switch is open")
        wake.set()

    async def watch() -> NoReturn:
        while True:
            await readable(lines.fileno(), door.due_s - time.monotonic(), wake)
            for name, level in lines.changes():
                switches[name](level, time.monotonic())
            door.tick(time.monotonic())

    with closing(Lines(settings)) as lines:
        door = Door(settings, lines.release_lock, link.report)
        switches = {"contact": door.contact, "exit_button": door.exit_button, "tamper": door.tamper}
        for name, level in lines.levels().items():
            if name != "exit_button":  # one that is down at the start is jammed or miswired
                switches[name](level, time.monotonic())
        await together(link.keep(grant, on_lost=lambda: door.lock(time.monotonic())), watch())


def lock(settings: RelaySettings) -> None:
    """Engages the lock and lets the line go, for after a crash."""
    Lines(settings, with_inputs=False).close()
