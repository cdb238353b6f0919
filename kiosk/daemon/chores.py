"""What the daemon does unasked."""

import asyncio
import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager

from kiosk.access.lockout import Lockout
from kiosk.capture.state import SensorState, Status
from kiosk.daemon import systemd
from kiosk.daemon.core import Kiosk
from kiosk.daemon.journal import describe, log
from kiosk.gallery.errors import Damaged, StorageFault, WrongKey

POLL_S = 1.0
EXPIRY_S = 3600.0
TRIM_S = 5.0


async def run(kiosk: Kiosk) -> None:
    async with asyncio.TaskGroup() as tasks:
        for chore in (_feed_watchdog, _follow_gallery, _announce, _report_sensor, _expire, _return_memory):
            tasks.create_task(chore(kiosk))


@contextmanager
def _warning(kiosk: Kiosk, subject: str) -> Iterator[None]:
    """A fault is logged once, and stays on the health page until the chore next succeeds."""
    try:
        yield
    except Exception as error:
        plain = isinstance(error, StorageFault | WrongKey) or (isinstance(error, Damaged) and not kiosk.set_up)
        words = str(error) if plain else f"{subject}: {describe(error)}"
        if kiosk.warnings.get(subject) != words:
            log.error("%s", words)
        kiosk.warnings[subject] = words
    else:
        kiosk.warnings.pop(subject, None)


async def _feed_watchdog(kiosk: Kiosk) -> None:
    """Each beat passes through the loop and both threads of an attempt, so one that hangs stops it.

    A missing sensor does not: a restart would not bring it back.
    """
    beat_s = min(5.0, int(os.environ.get("WATCHDOG_USEC", 0)) / 4e6 or 5.0)
    while True:
        for worker in (kiosk.vision, kiosk.store):
            await worker(int)
        systemd.notify("WATCHDOG=1")
        await asyncio.sleep(beat_s)


async def _follow_gallery(kiosk: Kiosk) -> None:
    while True:
        with _warning(kiosk, "gallery"):
            await kiosk.catch_up()
            wait_s = 0
            if kiosk.set_up and kiosk.config.access.mode == "face":
                wait_s = (await kiosk.listeners(Lockout(kiosk.gallery).standing)).wait_s
            kiosk.desk.show(face_only_wait_s=wait_s)
        await asyncio.sleep(POLL_S)


async def _announce(kiosk: Kiosk) -> None:
    while True:
        await kiosk.written.wait()
        kiosk.written.clear()
        with _warning(kiosk, "audit"):
            await kiosk.read_cursor()


async def _report_sensor(kiosk: Kiosk) -> None:
    reported = Status(SensorState.STARTING)
    while True:
        before, reported = reported, await kiosk.feed.status.until(reported.__ne__)
        state, detail = reported
        kiosk.desk.show(sensor=state)
        systemd.notify(f"STATUS=sensor {state}")
        if state is not before.state and state is not SensorState.STARTING:
            told = detail and not kiosk.feed.single_shot  # a scanner's files may bear names
            words = f"sensor {state}: {detail}" if told else f"sensor {state}"
            (log.info if state in (SensorState.OK, SensorState.OFF) else log.warning)("%s", words)
            await kiosk.note("sensor", state.value, words)


async def _return_memory(kiosk: Kiosk) -> None:
    """glibc keeps what each thread has freed, which after an enrolment is tens of megabytes of old frames."""
    trim = getattr(ctypes.CDLL(None), "malloc_trim", None)
    while trim:
        await asyncio.sleep(TRIM_S)
        await kiosk.spare(trim, 0)


async def _expire(kiosk: Kiosk) -> None:
    await kiosk.desk.display.until(lambda display: display.set_up)
    while True:
        with _warning(kiosk, "expiry"):
            if erased := await kiosk.write(kiosk.gallery.people.expire, kiosk.config.privacy.unseen_days):
                log.info("erased %d people who had expired", len(erased))
                kiosk.search.changed()
        await asyncio.sleep(EXPIRY_S)
