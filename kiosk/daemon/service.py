"""The daemon's life: start, readiness, reload and shutdown."""

import asyncio
import resource
import signal
import socket
import sys
import time
from contextlib import closing, suppress

from kiosk.config import settings
from kiosk.config.paths import Paths, Socket
from kiosk.config.schema import Config
from kiosk.daemon import chores, journal, server, systemd
from kiosk.daemon.core import Kiosk
from kiosk.daemon.feed import Feed
from kiosk.daemon.journal import describe, log
from kiosk.errors import KioskError
from kiosk.matching.recognizer import Recognizer

# NumPy gives up the interpreter hundreds of times a frame. At the default 5 ms, a busy thread would keep it each time.
SWITCH_S = 0.0002


def run(paths: Paths, source: str | None = None) -> None:
    """Until SIGTERM or SIGINT."""
    with suppress(OSError, ValueError):  # the unit forbids the call, and sets the limit itself
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold keys and faces
    sys.setswitchinterval(SWITCH_S)
    journal.start()
    config = settings.read(paths.config_file, source)
    with server.listening(paths) as listeners:
        asyncio.run(_live(paths, config, source, listeners))


async def serve(kiosk: Kiosk, listeners: dict[Socket, socket.socket]) -> None:
    """Until cancelled."""
    async with asyncio.TaskGroup() as tasks:
        for part in (kiosk.feed, kiosk.search, kiosk.attempts):
            tasks.create_task(part.run())
        tasks.create_task(chores.run(kiosk))
        tasks.create_task(server.serve(kiosk, listeners))


async def _live(paths: Paths, config: Config, source: str | None, listeners: dict[Socket, socket.socket]) -> None:
    signals: asyncio.Queue[int] = asyncio.Queue()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        asyncio.get_running_loop().add_signal_handler(number, signals.put_nowait, number)
    with (
        closing(Feed(config.sensor)) as feed,
        closing(Kiosk(paths, config, feed, Recognizer(), source)) as kiosk,
    ):
        await kiosk.catch_up()
        await kiosk.note("daemon", "started", "The daemon started")
        try:
            async with asyncio.TaskGroup() as tasks:
                serving = tasks.create_task(serve(kiosk, listeners))
                log.info("ready" if kiosk.set_up else "ready, but there is no gallery yet; run `kiosk init`")
                systemd.notify("READY=1")
                while await signals.get() == signal.SIGHUP:
                    await _reload(kiosk)
                systemd.notify("STOPPING=1")
                serving.cancel()
        except Exception as error:
            raise KioskError(f"the daemon failed: {describe(error)}") from error
        await kiosk.note("daemon", "stopped", "The daemon stopped")
    log.info("stopped")


async def _reload(kiosk: Kiosk) -> None:
    systemd.notify(f"RELOADING=1\nMONOTONIC_USEC={time.monotonic_ns() // 1000}")
    try:
        await kiosk.reload()
    except KioskError as error:
        log.error("%s", error)
    systemd.notify("READY=1")
