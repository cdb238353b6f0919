"""Holds the card readers and keypads, and passes what they type to the daemon."""

import asyncio
import logging
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NoReturn

from evdev import InputDevice

from kiosk.config.paths import Socket
from kiosk.daemon.async_client import AsyncClient
from kiosk.daemon.protocol.doors import Keypad, PresentCard
from kiosk.daemon.protocol.wire import Refusal, Unavailable
from kiosk.doors.keys import Entry
from kiosk.doors.service import RETRY_S, Condition, readable, together
from kiosk.doors.settings import CardSettings

ENTRY_LIFE_S = 2.0  # a card that is passed on later would start an attempt for whoever comes next

log = logging.getLogger(__name__)


async def serve(settings: CardSettings) -> None:
    await together(*(_hold(path, is_card=path in settings.readers) for path in settings.devices))


async def _hold(path: str, is_card: bool) -> NoReturn:
    """Takes the device whenever it is plugged in, so that its keys reach no other program."""
    state = Condition()
    while True:
        try:
            with closing(InputDevice(path, readonly=True)) as device:
                device.grab()
                state.good(f"{path}: reading")
                await _read(device, Entry(is_card))
        except PermissionError:
            state.bad(f"{path}: permission denied; install the udev rules that `kiosk door rules` prints")
        except OSError as error:
            state.bad(f"{path}: {error.strerror}; waiting for it to be plugged in and free")
        await asyncio.sleep(RETRY_S)


async def _read(device: InputDevice[str], entry: Entry) -> NoReturn:
    while True:
        await readable(device.fd, entry.due_s - time.monotonic())
        # Keys that are waiting come before the pause, so a stall here cannot cut a card's number short.
        texts, now_s = [], time.monotonic()
        with suppress(BlockingIOError):
            texts = [entry.feed(event, now_s) for event in device.read()]
        for text in filter(None, [*texts, entry.tick(now_s)]):
            await _send(PresentCard(text) if entry.is_card else Keypad(text))


async def _send(request: PresentCard | Keypad) -> None:
    try:
        async with await AsyncClient.connect(Socket.CARDS, silence_s=ENTRY_LIFE_S) as client:
            await client.call(request)
    except Refusal as error:
        log.info("the daemon did not take an entry: %s", error.code)  # its message may quote the entry
    except Unavailable as error:
        log.warning("an entry was dropped: %s", error)


def keyboards(inputs: Path = Path("/dev/input")) -> list[tuple[str, str]]:
    """The name and lasting path of each device that types. A path by port tells two of one model apart."""
    found = []
    for link in sorted(inputs.glob("by-path/*-event-kbd")):
        with closing(InputDevice(str(link), readonly=True)) as device:
            found.append((device.name, str(link)))
    return found
