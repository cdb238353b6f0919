"""The daemon on a thread of this process, with its real sockets and gallery but a stand-in sensor and recognizer."""

import asyncio
import itertools
import threading
import time
from concurrent.futures import Future
from contextlib import closing, contextmanager, suppress
from datetime import UTC, datetime, timedelta

import pytest

from kiosk.config import settings
from kiosk.config.paths import Socket
from kiosk.daemon import server, service
from kiosk.daemon.client import Refusal
from kiosk.daemon.core import Kiosk
from kiosk.daemon.feed import Feed
from kiosk.daemon.frames import pack_capture
from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.admin import ListEvents, Reload, SetSetting
from kiosk.daemon.protocol.doors import PresentCard
from kiosk.daemon.protocol.public import AwaitVerdict, EnterPin, Start
from kiosk.gallery.gallery import Gallery
from tests.appliance import ADMIN, PASSPHRASE, PATIENCE_S, Served
from tests.daemon import standins


@contextmanager
def refused(code, words=""):
    with pytest.raises(Refusal, match=words or None) as raised:
        yield
    assert raised.value.code == code


class Rig(Served):
    def __init__(self, folder, config="", set_up=True):
        super().__init__(folder, config)
        self.sensor, self.recognizer = standins.Sensor(), standins.Recognizer()
        self.skipped_s = 0.0  # add to it to move the gallery's clocks on
        if set_up:
            Gallery.create(self.paths, ADMIN, PASSPHRASE)

    def __enter__(self):
        started, self._shared = Future(), {}
        self._thread = threading.Thread(target=asyncio.run, args=[self._serve(started)], daemon=True)
        self._thread.start()
        self.kiosk, self._stop = started.result(PATIENCE_S)
        return self

    def __exit__(self, *_):
        self._clients.close()
        self._stop()
        self._thread.join(PATIENCE_S)
        assert not self._thread.is_alive()

    def restart(self):
        self.__exit__()
        self.__enter__()

    def call(self, request, kind=Socket.ADMIN):
        """On a connection that is kept; on the admin socket, as the owner."""
        if kind not in self._shared:
            self._shared[kind] = self.admin() if kind is Socket.ADMIN else self.client(kind)
        return self._shared[kind].call(request)

    def set(self, key, value):
        self.call(SetSetting(key, str(value)))

    def configure(self, text):
        self.paths.config_file.write_text(text)
        self.call(Reload())

    def place(self, *faces):
        """One a frame, in rotation."""
        self.sensor.faces = itertools.cycle(faces)

    def enrol(self, id, *faces, **details):
        self.call(people.BeginEnrolment(id, details.pop("name", f"Person {id}"), **details))
        self.call(people.RecordConsent("written"))
        for face in faces:
            self.call(people.AddCapture(pack_capture(standins.capture(face))))
        return self.call(people.CommitEnrolment())

    def test(self, face, id=None):
        return self.call(people.TryCapture(pack_capture(standins.capture(face)), id))

    def begin(self, id=None, card=None):
        if card is None:
            return self.call(Start(id), Socket.PUBLIC)
        self.call(PresentCard(card), Socket.CARDS)
        return self.display.attempt

    def verdict(self, number):
        return self.call(AwaitVerdict(number), Socket.PUBLIC)

    def attempt(self, face, id=None, card=None, pin=None):
        self.place(face)
        number = self.begin(id, card)
        if pin is not None:
            self.call(EnterPin(pin), Socket.PUBLIC)
        return self.verdict(number)

    def last_attempt(self):
        return self.call(ListEvents(limit=1, kinds=["granted", "refused"]))[0]

    @property
    def display(self):
        return self.kiosk.desk.display.value

    def _open(self, paths):
        return Gallery.open(
            paths,
            lambda: datetime.now(UTC) + timedelta(seconds=self.skipped_s),
            lambda: time.monotonic() + self.skipped_s,
        )

    async def _serve(self, started):
        try:
            config, loop = settings.read(self.paths.config_file), asyncio.get_running_loop()
            with (
                server.listening(self.paths) as listeners,
                closing(Feed(config.sensor, self.sensor.open)) as feed,
                closing(Kiosk(self.paths, config, feed, self.recognizer, open_gallery=self._open)) as kiosk,
                suppress(asyncio.CancelledError),
            ):
                await kiosk.catch_up()
                serving = asyncio.create_task(service.serve(kiosk, listeners))
                started.set_result((kiosk, lambda: loop.call_soon_threadsafe(serving.cancel)))
                await serving
        except Exception as error:
            if started.done():
                raise
            started.set_exception(error)
