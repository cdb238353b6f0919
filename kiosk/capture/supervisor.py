"""Keeps a source running in a child process, whatever the camera and its SDK do, and holds its newest frame."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from kiosk.capture.frame import RangeImage
from kiosk.capture.limits import Malformed
from kiosk.capture.sources import FULL_RATE, NONE, parse_source
from kiosk.capture.state import SensorError, SensorState, Status, how_it_ended
from kiosk.capture.stream import read_messages

SECRETS = ("KIOSK_", "CREDENTIALS_DIRECTORY", "NOTIFY_SOCKET", "LISTEN_", "WATCHDOG_")


@dataclass(frozen=True)
class Patience:
    start_s: float = 20.0  # for a child's first word: imports on a cold, slow board
    silence_s: float = 3.0
    scan_s: float = 30.0  # a watched folder is quiet while it reads a large scan
    first_retry_s: float = 0.1
    last_retry_s: float = 2.0  # with a second or two to start, service resumes within five
    fresh_s: float = 1.0  # an older frame may show someone who has left
    exit_s: float = 0.5


class Sensor:
    """Use as a context manager, or call `start` and `close`. Every method may be called from any thread.

    `on_status` is called from the supervising thread at each change.
    """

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
        self._command = [sys.executable, "-P", "-m", "kiosk.capture.child", spec, str(rotation_deg)]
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
                fault = self._run_child()
            except OSError as error:
                fault = Status(SensorState.FAILED, f"the capture process cannot run: {error.strerror}")
            if fault and not self._closed.is_set():
                self._report(fault)
            if time.monotonic() - started > self._patience.start_s:
                retry_s = self._patience.first_retry_s
            self._closed.wait(retry_s)
            retry_s = min(2 * retry_s, self._patience.last_retry_s)

    def _run_child(self) -> Status | None:
        """Runs one child to its end, and says what went wrong unless the child has."""
        ours, theirs = socket.socketpair()
        with ours, theirs:
            child = subprocess.Popen(
                self._command, stdin=theirs, stdout=subprocess.DEVNULL, env=_environment(), start_new_session=True
            )
            theirs.close()
            try:
                self._attach(ours)
                explained = self._listen(ours)
            except TimeoutError:
                self._report(Status(SensorState.SILENT, "the sensor sends no frames; check its cable and power"))
                explained = True
            except Malformed:
                explained = False
            finally:
                self._attach(None)
                ours.close()
                code = self._end(child)
        return None if explained else Status(SensorState.FAILED, f"the capture process {how_it_ended(code)}")

    def _attach(self, link: socket.socket | None) -> None:
        if link:
            link.settimeout(self._patience.start_s)
        with self._changed:
            self._link = link
            self._send_rate()

    def _listen(self, link: socket.socket) -> bool:
        """Takes messages until the child ends. Returns whether its last was a fault."""
        name, explained = "", False
        with link.makefile("rb") as stream, suppress(ConnectionError):
            for message in read_messages(stream) if not self._closed.is_set() else ():
                link.settimeout(self._patience.scan_s if self.single_shot else self._patience.silence_s)
                if not isinstance(message, Status):
                    explained = False
                    self._report(Status(SensorState.OK, name))
                    self._offer(message[0].frame(message[1]))
                elif message.state is SensorState.STARTING:
                    link.settimeout(self._patience.start_s)
                elif message.state is SensorState.OK and not self.single_shot:
                    name = message.detail  # a camera is well only once frames come
                else:
                    explained = message.state is not SensorState.OK
                    name = name if explained else message.detail
                    self._report(message)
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

    def _end(self, child: subprocess.Popen[bytes]) -> int | None:
        """Gives the child a moment to stop the camera, then kills it and all that it started."""
        with suppress(subprocess.TimeoutExpired):
            child.wait(self._patience.exit_s)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):  # one that is stuck in a USB driver cannot even be killed
            child.wait(self._patience.silence_s)
        return child.returncode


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


def _environment() -> dict[str, str]:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(SECRETS)}
    return inherited | {"OPENBLAS_NUM_THREADS": "1"}
