"""The daemon's events for any Python program, across the daemon's restarts."""

import logging
import time
from collections.abc import Iterator

from kiosk.daemon.client import Client, Paths, Socket, Unavailable
from kiosk.daemon.protocol.doors import Event, Follow
from kiosk.daemon.protocol.public import GetStatus
from kiosk.errors import KioskError

RETRY_S = 0.5

log = logging.getLogger(__name__)


def history(after: int = 0, paths: Paths | None = None) -> Iterator[Event]:
    """The stored events after that cursor, oldest first."""
    with Client(Socket.EVENTS, paths) as client:
        yield from client.stream(Follow(_start(client, after), wait=False))


def follow(after: int | None = None, paths: Paths | None = None) -> Iterator[Event]:
    """Each event after that cursor, or from this call on, once and in order, for ever.

    Raises `Unavailable` if the daemon is not running now. If it stops later, this waits for it.
    """
    with Client(Socket.EVENTS, paths) as client:
        return _resume(_start(client, after), paths)


def _resume(after: int, paths: Paths | None) -> Iterator[Event]:
    while True:
        connected = False
        try:
            with Client(Socket.EVENTS, paths) as client:
                connected = True
                for event in client.stream(Follow(_start(client, after))):
                    after = event.cursor
                    yield event
        except Unavailable as error:
            if connected:
                log.warning("%s; waiting for it", error)
        time.sleep(RETRY_S)


def _start(client: Client, after: int | None) -> int:
    newest = client.call(GetStatus()).cursor
    if after is not None and not 0 <= after <= newest:
        raise KioskError(f"cursor {after}: this kiosk's cursors run from 0 to {newest}; start again from one of those")
    return newest if after is None else after
