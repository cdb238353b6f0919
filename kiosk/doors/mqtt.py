"""Publishes the daemon's events and health to an MQTT broker. It reaches only the events socket, so it opens nothing.

The audit trail is the queue: a bookmark moves along it as the broker acknowledges each event.
"""

import logging
import os
import threading
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Literal, NoReturn

import msgspec

from kiosk.daemon.client import Client, Paths, Socket, Unavailable
from kiosk.daemon.protocol.doors import Cursor, Event, Follow
from kiosk.daemon.protocol.public import GetStatus
from kiosk.doors.broker import Broker, tls_context
from kiosk.doors.service import RETRY_S, Condition
from kiosk.doors.settings import MqttSettings
from kiosk.doors.topics import STATES, Topics
from kiosk.errors import KioskError

LONGEST_RETRY_S = 10.0

log = logging.getLogger(__name__)


class Bookmark(msgspec.Struct):
    """The last event that the broker has, and the door's states after it."""

    cursor: Cursor
    states: dict[str, bool] = {}
    version: Literal[1] = 1


class Bridge:
    def __init__(self, settings: MqttSettings) -> None:
        self._settings, self._topics, self._tls = settings, Topics(settings), tls_context(settings)
        self._file = Path(os.environ.get("STATE_DIRECTORY") or Paths.current().state) / "mqtt-bookmark.json"
        self._bookmark = self._load()
        self._state = Condition()
        self._retry_s = RETRY_S

    def run(self) -> NoReturn:
        while True:
            try:
                with Client(Socket.EVENTS) as daemon:
                    self._session(daemon)
            except KioskError as error:
                self._state.bad(error)
            time.sleep(self._retry_s)
            self._retry_s = min(2 * self._retry_s, LONGEST_RETRY_S)

    def _session(self, daemon: Client) -> None:
        # Before the broker is tried, so that an outage at the first start loses nothing either.
        newest = daemon.call(GetStatus()).cursor
        if not self._bookmark or self._bookmark.cursor > newest:  # the first start, or another gallery
            self._bookmark = self._save(Bookmark(newest))
        bookmark = self._bookmark

        health_due, over = threading.Event(), threading.Event()
        with closing(Broker(self._settings, self._tls, self._topics.availability(False), daemon.close)) as broker:
            for message in self._topics.announce():
                broker.publish(message)
            self._publish_states(broker, bookmark.states, known={})
            broker.publish(self._topics.availability(True))
            self._state.good(f"{broker.where}: connected")
            self._retry_s = RETRY_S
            threading.Thread(target=self._report_health, args=(broker, health_due, over), daemon=True).start()
            try:
                for event in daemon.stream(Follow(after=bookmark.cursor)):
                    self._forward(broker, bookmark, event, live=event.cursor > newest)
                    if event.kind == "sensor":
                        health_due.set()
            except Unavailable as error:
                raise broker.fault or error from None
            finally:
                over.set()
                health_due.set()

    def _forward(self, broker: Broker, bookmark: Bookmark, event: Event, live: bool) -> None:
        broker.publish(self._topics.event(event))
        if live and (attempt := self._topics.attempt(event)):
            broker.publish(attempt)
        if event.kind == "door":
            self._publish_states(broker, changes := STATES.get(event.reason, {}), known=bookmark.states)
            bookmark.states |= changes
        bookmark.cursor = event.cursor
        self._save(bookmark)

    def _publish_states(self, broker: Broker, states: dict[str, bool], known: dict[str, bool]) -> None:
        """A state is announced when it is first seen, so Home Assistant shows only what is fitted."""
        for name, on in states.items():
            if name not in known:
                for message in self._topics.announce_state(name):
                    broker.publish(message)
            if known.get(name) != on:
                broker.publish(self._topics.state(name, on))

    def _report_health(self, broker: Broker, due: threading.Event, over: threading.Event) -> None:
        while not over.is_set():
            with suppress(KioskError), Client(Socket.EVENTS) as daemon:  # the stream meets the same fault, and logs it
                broker.publish(self._topics.health(daemon.call(GetStatus())))
            due.wait(self._settings.health_s)
            due.clear()

    def _load(self) -> Bookmark | None:
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=Bookmark)
        except FileNotFoundError:
            return None
        except msgspec.DecodeError:
            log.warning("%s: damaged; sending the whole audit trail again, so that nothing is missed", self._file)
            return Bookmark(0)

    def _save(self, bookmark: Bookmark) -> Bookmark:
        partial = self._file.with_suffix(".partial")
        try:
            partial.write_bytes(msgspec.json.encode(bookmark))
            partial.replace(self._file)
        except OSError as error:  # a full disk must not silence the alarms
            self._state.bad(f"{self._file}: {error.strerror}; a restart will send some events again")
        return bookmark
