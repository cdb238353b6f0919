"""A blocking client of the daemon. It imports only msgspec and the standard library.

    with Client(Socket.EVENTS) as client:
        for event in client.stream(Follow()):
            print(event.cursor, event.kind, event.person)

The daemon's refusals are raised as `Refusal`; a daemon that is stopped, gone or silent as `Unavailable`.
"""

import socket
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Self

import msgspec

from kiosk.config.paths import Paths, Socket
from kiosk.daemon.protocol import wire
from kiosk.daemon.protocol.wire import Call, Refusal, Reply, Request, Stream, T, Unavailable

__all__ = ["Client", "Paths", "Refusal", "Socket", "Unavailable"]


def connect(path: Path, wait_s: float) -> socket.socket:
    """Keeps trying for `wait_s`, as a daemon that was launched a moment ago is not listening yet."""
    deadline = time.monotonic() + wait_s
    while True:
        link = socket.socket(socket.AF_UNIX)
        link.setblocking(False)
        try:
            with wire.address(path) as name:
                link.connect(name)
            return link
        except OSError as error:
            link.close()
            if isinstance(error, PermissionError):
                raise Unavailable(f"{path}: permission denied; use sudo, or join the socket's group") from error
            if time.monotonic() >= deadline:
                raise Unavailable(f"{path}: the daemon is not running; start it with `kiosk daemon`") from error
        time.sleep(0.02)


def pack(number: int, request: Request) -> bytes:
    line = msgspec.json.encode({"id": number, "request": request}) + b"\n"
    if len(line) > wire.LARGE_MESSAGE_BYTES:
        raise Refusal(wire.Code.TOO_LARGE, f"too large to send: the limit is {wire.LARGE_MESSAGE_BYTES >> 20} MB")
    return line


def unpack(reply: Reply, request: Request) -> Any:
    if reply.error:
        raise Refusal(reply.error.code, reply.error.message)
    if isinstance(request, Stream) and not reply.more:
        return None
    return msgspec.json.decode(reply.result, type=wire.result_type(type(request)))


def lost(path: Path, cause: Exception) -> Unavailable:
    what = "does not answer" if isinstance(cause, TimeoutError) else "stopped, or closed the connection"
    return Unavailable(f"{path}: the daemon {what}")


class Client:
    """One connection, for one thread and one request at a time.

    `silence_s` is how long the daemon may send nothing, not even its heartbeat, before it counts as gone.
    """

    def __init__(self, kind: Socket, paths: Paths | None = None, wait_s: float = 0.0, silence_s: float = 30.0) -> None:
        self._path = (paths or Paths.current()).socket(kind)
        self._link = connect(self._path, wait_s)
        self._link.settimeout(silence_s)
        self._lines = self._link.makefile("rb")
        self._numbers = count(1)
        try:
            self.welcome = self.call(wire.Hello())
        except BaseException:
            self.close()
            raise

    def call(self, request: Call[T]) -> T:
        result: T = unpack(self._receive(self._send(request)), request)
        return result

    def stream(self, request: Stream[T]) -> Iterator[T]:
        """Sends the request at once. Leaving the loop early stops the stream."""
        return self._items(self._send(request), request)

    def close(self) -> None:
        """May be called from another thread, where a waiting request then raises `Unavailable`."""
        with suppress(OSError):
            self._link.shutdown(socket.SHUT_RDWR)
        self._lines.close()
        self._link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _items(self, number: int, request: Request) -> Iterator[Any]:
        try:
            while (item := unpack(self._receive(number), request)) is not None:
                yield item
        except GeneratorExit:
            with suppress(Unavailable):
                self._send(wire.Stop(number))

    def _send(self, request: Request) -> int:
        number = next(self._numbers)
        try:
            self._link.sendall(pack(number, request))
        except OSError as error:
            raise lost(self._path, error) from error
        return number

    def _receive(self, number: int) -> Reply:
        try:
            while True:
                if (line := self._lines.readline()) != b"\n":
                    reply = msgspec.json.decode(line, type=Reply)
                    if reply.id in (number, 0):  # 0: a refusal of the whole connection
                        return reply
        except (OSError, ValueError, msgspec.DecodeError) as error:
            raise lost(self._path, error) from error
