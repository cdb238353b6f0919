"""Keeps a source running in a child process, whatever the camera and its SDK do, and holds its newest frame."""

import os
import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from kiosk.capture.frame import RangeImage
from kiosk.capture.limits import Malformed
from kiosk.capture.sources import FULL_RATE, NONE, parse_source
from kiosk.capture.state import NO_FRAMES, SensorError, SensorState, Status, how_it_ended
from kiosk.capture.stream import read_messages
from kiosk.capture.worker import Worker


@dataclass(frozen=True)
class Patience:
    start_s: float = 20.0  # the most for a child's first frame: imports on a cold, slow board
    silence_s: float = 3.0
    scan_s: float = 30.0  # a watched folder is quiet while it reads a large scan
    first_retry_s: float = 0.1
    last_retry_s: float = 1.0  # with a second or two to start, service resumes within five
    fresh_s: float = 1.0  # an older frame may show someone who has left
    reset_s: float = 600.0  # between resets of a silent camera, since a reset can itself lose the camera


class Sensor:
    """Use as a context manager, or call `start` and `close`. Every method may be called from any thread.

    `on_status` is called from the supervising thread at each change.
    """

    program: tuple[str, ...] = ("-m", "kiosk.capture.child")

    def __init__(
        self,
        spec: str,
        rotation_deg: int = 0,
        on_status: Callable[[Status], None] = lambda status: None,
        patience: Patience = Patience(),
    ) -> None:
        kind, _ = parse_source(spec)
        self.single_shot = kind == "folder"  # each frame is a whole capture, and no burst will follow
        self.status = Status(SensorState.OFF if kind == NONE else SensorState.STARTING)
        self._arguments = [*self.program, spec, str(rotation_deg)]
        self._silences = 0  # children in a row that ended silent
        self._next_reset = 0.0
        self._start_s = patience.start_s  # less, once it is known how long this source takes
        self._on_status = on_status
        self._patience = patience
        self._changed = threading.Condition()
        self._closed = threading.Event()
        self._newest: tuple[float, RangeImage] | None = None
        self._link: socket.socket | None = None
        self._rate = FULL_RATE
        self._thread = threading.Thread(target=self._supervise, name="sensor", daemon=True)

    def start(self) -> Self:
        if self.status.state is not SensorState.OFF:
            self._thread.start()
        return self

    def close(self) -> None:
        self._closed.set()
        with self._changed:
            self._newest = None
            self._changed.notify_all()
            if self._link:
                with suppress(OSError):
                    self._link.shutdown(socket.SHUT_RDWR)
        if self._thread.is_alive():
            self._thread.join()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *error: object) -> None:
        self.close()

    def take(self, timeout_s: float, not_before: float = 0.0) -> RangeImage | None:
        """The newest frame, given only once and only while it is fresh; None if none comes in time.

        `not_before` is a `time.monotonic()`: frames that came earlier are passed over.
        """
        with self._changed:
            self._changed.wait_for(lambda: self._closed.is_set() or self._fresh(not_before), timeout_s)
            frame, self._newest = self._fresh(not_before), None
        return frame

    def set_rate(self, frames_per_s: float) -> None:
        """Asks for 1 to 30 frames a second. The camera streams on, but frames that are not wanted cost nothing."""
        rate = min(max(round(frames_per_s), 1), FULL_RATE)
        with self._changed:
            if rate != self._rate:
                self._rate = rate
                self._send_rate()

    def _fresh(self, not_before: float) -> RangeImage | None:
        if self._newest and self._newest[0] >= max(not_before, time.monotonic() - self._patience.fresh_s):
            return self._newest[1]
        return None

    def _send_rate(self) -> None:
        if self._link:
            with suppress(OSError):  # a child that is not listening is about to be replaced
                os.write(self._link.fileno(), bytes([self._rate]))

    def _supervise(self) -> None:
        retry_s = self._patience.first_retry_s
        while not self._closed.is_set():
            started = time.monotonic()
            try:
                self._run_child()
            except OSError as error:
                self._report(Status(SensorState.FAILED, f"the capture process cannot run: {error.strerror}"))
            self._silences = self._silences + 1 if self.status.state is SensorState.SILENT else 0
            if time.monotonic() - started > self._patience.silence_s:
                retry_s = self._patience.first_retry_s
            self._closed.wait(retry_s)
            retry_s = min(2 * retry_s, self._patience.last_retry_s)

    def _run_child(self) -> None:
        reset = self._silences >= 2 and time.monotonic() >= self._next_reset
        if reset:
            self._next_reset = time.monotonic() + self._patience.reset_s
        child, hung = Worker([*self._arguments, "reset" if reset else "start"]), False
        try:
            self._attach(child.link)
            explained = not self._closed.is_set() and self._listen(child.link)
        except TimeoutError:
            self._report(NO_FRAMES)
            self._start_s = min(1.1 * self._start_s, self._patience.start_s)  # in case it has only become slower
            explained = hung = True
        except Malformed:
            explained = False
        finally:
            self._attach(None)
            code = child.end(hung)
        if not explained:
            self._report(Status(SensorState.FAILED, f"the capture process {how_it_ended(code)}"))

    def _attach(self, link: socket.socket | None) -> None:
        if link:
            link.settimeout(self._start_s)
        with self._changed:
            self._link = link
            self._send_rate()

    def _listen(self, link: socket.socket) -> bool:
        """Takes messages until the child ends. Returns whether its last was a fault."""
        name, explained, starting = "", False, not self.single_shot
        started = time.monotonic()
        deadline = started + self._start_s
        with link.makefile("rb") as stream, suppress(ConnectionError):
            for message in read_messages(stream):
                now = time.monotonic()
                if not isinstance(message, Status):
                    if starting:
                        self._start_s = min(max(2 * (now - started), self._patience.silence_s), self._patience.start_s)
                    explained, starting, self._silences = False, False, 0
                    deadline = now + (self._patience.scan_s if self.single_shot else self._patience.silence_s)
                    self._report(Status(SensorState.OK, name))
                    self._offer(message[0].frame(message[1]))
                elif message.state is SensorState.SILENT:
                    raise TimeoutError  # without waiting for it to stop, which is when an SDK hangs
                elif message.state not in (SensorState.OK, SensorState.STARTING):
                    explained, starting, deadline = True, False, now + self._patience.start_s
                    self._report(message)
                else:
                    name = message.detail or name
                    if self.single_shot:  # any other source is well only while frames come
                        explained, deadline = False, now + self._patience.scan_s
                        self._report(message)
                if now >= deadline:
                    raise TimeoutError
                link.settimeout(deadline - now)
        return explained

    def _offer(self, frame: RangeImage) -> None:
        with self._changed:
            self._newest = None if self._closed.is_set() else (time.monotonic(), frame)
            self._changed.notify_all()

    def _report(self, status: Status) -> None:
        if status != self.status and not self._closed.is_set():
            with self._changed:
                self.status = status
                if status.state is not SensorState.OK:
                    self._newest = None
            self._on_status(status)


def sample(spec: str, frames: int, rotation_deg: int = 0, timeout_s: float = 30.0) -> tuple[list[RangeImage], str]:
    """Some frames and the sensor's description, or a SensorError at the first fault."""
    taken: list[RangeImage] = []
    deadline = time.monotonic() + timeout_s
    with Sensor(spec, rotation_deg) as sensor:
        while len(taken) < frames:
            state, detail = sensor.status
            if state not in (SensorState.OK, SensorState.STARTING):
                raise SensorError(detail or f"there is no sensor: the source is {NONE!r}", state)
            if time.monotonic() > deadline:
                raise SensorError(f"{spec}: {len(taken)} of {frames} frames came in time", SensorState.SILENT)
            if frame := sensor.take(0.1):
                taken.append(frame)
        return taken, sensor.status.detail
