"""A daemon that says what a test tells it to, such as late and repeated grants, which the real one never sends."""

import asyncio
import select
import socket
import threading
import time
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import msgspec

from kiosk.config.paths import Socket
from kiosk.daemon.protocol import wire
from kiosk.daemon.protocol.doors import Event, Grant
from kiosk.daemon.protocol.public import SensorState, Status
from tests.appliance import wait_for


@contextmanager
def running(service):
    """Runs an integration's coroutine on a thread of its own, and raises whatever ended it."""
    loop = asyncio.new_event_loop()
    task = loop.create_task(service)
    thread = threading.Thread(target=loop.run_until_complete, args=(asyncio.wait([task]),), daemon=True)
    thread.start()
    try:
        yield task
    finally:
        loop.call_soon_threadsafe(task.cancel)
        thread.join()
        loop.close()
        with suppress(asyncio.CancelledError):
            task.result()


class ScriptedDaemon:
    def __init__(self, paths):
        self.paths, self.requests, self.events = paths, [], []
        self.refusing = {}  # error codes, by request
        self.sensor = SensorState.OK
        self._lock = threading.RLock()
        paths.run.mkdir(exist_ok=True)
        self.start()

    def start(self):
        self.frozen, self._sockets, self._streams = False, [], {}
        for kind in (Socket.DOOR, Socket.CARDS, Socket.EVENTS):
            listener = socket.socket(socket.AF_UNIX)
            self.paths.socket(kind).unlink(missing_ok=True)
            with wire.address(self.paths.socket(kind)) as name:
                listener.bind(name)
            listener.listen()
            self._spawn(self._accept, listener)

    def close(self):
        for link in self._sockets:
            with suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)

    def grant(self, card=None, age_s=0.0, again=None):
        wait_for(lambda: "Grants" in self._streams)
        now_ns = time.monotonic_ns()
        grant = again or Grant(str(now_ns), now_ns - int(age_s * 1e9), card)
        self._send(*self._streams["Grants"], result=grant, more=True)
        return grant

    def happen(self, kind, time=None, **fields):
        with self._lock:
            self.events.append(Event(len(self.events) + 1, time or datetime.now(UTC), kind, **fields))
            if "Follow" in self._streams:
                self._send(*self._streams["Follow"], result=self.events[-1], more=True)

    def asked(self, op, field):
        return [request[field] for request in self.requests if request["op"] == op]

    def _spawn(self, job, link):
        self._sockets.append(link)
        threading.Thread(target=job, args=(link,), daemon=True).start()

    def _accept(self, listener):
        with listener, suppress(OSError):
            while True:
                self._spawn(self._serve, listener.accept()[0])

    def _serve(self, link):
        waiting = b""
        with link, suppress(OSError):
            while True:
                if not select.select([link], [], [], 0.2)[0]:
                    self._write(link, b"")
                    continue
                if not (received := link.recv(4096)):
                    return
                *lines, waiting = (waiting + received).split(b"\n")
                for line in lines:
                    with self._lock:
                        self._answer(link, *msgspec.json.decode(line).values())

    def _answer(self, link, number, request):
        op, result = request["op"], None
        if op in self.refusing:
            return self._send(link, number, error={"code": self.refusing[op], "message": f"no to {request}"})
        self.requests.append(request)
        if op == "Follow":
            for event in self.events[request["after"] :]:
                self._send(link, number, result=event, more=True)
        if op == "Grants" or request.get("wait"):
            self._streams[op] = link, number
            return None
        if op == "Hello":
            result = wire.Welcome(wire.VERSION, True)
        if op == "GetStatus":
            sensor = {"source": "none", "sensor": self.sensor, "sensor_detail": "", "frames_per_s": 30.0}
            result = Status("1", True, "id+face", **sensor, cursor=len(self.events), door_output=True)
        return self._send(link, number, result=result)

    def _send(self, link, number, **reply):
        self._write(link, msgspec.json.encode({"id": number, **reply}))

    def _write(self, link, line):
        with self._lock, suppress(OSError):
            if not self.frozen:
                link.sendall(line + b"\n")
