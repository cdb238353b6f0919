"""The daemon's client for asyncio. Calls and streams may run side by side on one connection.

async with await AsyncClient.connect(Socket.PUBLIC) as client:
    async for item in client.stream(Watch(preview_size=128)):
        ...
"""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from itertools import count
from pathlib import Path
from typing import Any, Self

import msgspec

from kiosk.config.paths import Paths, Socket
from kiosk.daemon.client import connect, lost, pack, unpack
from kiosk.daemon.protocol import wire
from kiosk.daemon.protocol.wire import Call, Reply, Request, Stream, T, Unavailable


class AsyncClient:
    """Raises as `Client` does. Cancelling a call, or closing a stream, stops it in the daemon too."""

    welcome: wire.Welcome

    def __init__(
        self, path: Path, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, silence_s: float
    ) -> None:
        self._path, self._writer, self._silence_s = path, writer, silence_s
        self._numbers = count(1)
        self._waiting: dict[int, asyncio.Queue[Reply | None]] = {}
        self._cause: Exception | None = None
        self._silence = asyncio.get_running_loop().call_later(silence_s, self._fell_silent)
        self._reading = asyncio.create_task(self._read(reader))

    @classmethod
    async def connect(cls, kind: Socket, paths: Paths | None = None, silence_s: float = 15.0) -> Self:
        path = (paths or Paths.current()).socket(kind)
        reader, writer = await asyncio.open_unix_connection(sock=connect(path, 0), limit=wire.LARGE_MESSAGE_BYTES)
        client = cls(path, reader, writer, silence_s)
        try:
            client.welcome = await client.call(wire.Hello())
        except BaseException:
            client.close()
            raise
        return client

    async def call(self, request: Call[T]) -> T:
        async with aclosing(self._results(request)) as results:
            result: T = await anext(results)
            return result

    def stream(self, request: Stream[T]) -> AsyncGenerator[T, None]:
        return self._results(request)

    def close(self) -> None:
        self._drop(ConnectionAbortedError())

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self.close()

    async def _results(self, request: Request) -> AsyncGenerator[Any, None]:
        if self._cause:
            raise self._unavailable()
        number, running = next(self._numbers), True
        self._writer.write(pack(number, request))
        if not self._waiting:
            self._restart_silence()
        replies = self._waiting[number] = asyncio.Queue()
        try:
            while running:
                if (reply := await replies.get()) is None:
                    raise self._unavailable()
                running = reply.more
                result = unpack(reply, request)
                if running or isinstance(request, Call):
                    yield result
        finally:
            del self._waiting[number]
            if running and not self._cause:
                self._writer.write(pack(next(self._numbers), wire.Stop(number)))

    async def _read(self, reader: asyncio.StreamReader) -> None:
        try:
            while True:
                line = await reader.readuntil(b"\n")
                self._restart_silence()
                if line != b"\n":
                    reply = msgspec.json.decode(line, type=Reply)
                    for number, replies in self._waiting.items():
                        if reply.id in (number, 0):
                            replies.put_nowait(reply)
        except (OSError, EOFError, asyncio.LimitOverrunError, msgspec.DecodeError) as error:
            self._drop(error)

    def _restart_silence(self) -> None:
        self._silence.cancel()
        self._silence = asyncio.get_running_loop().call_later(self._silence_s, self._fell_silent)

    def _fell_silent(self) -> None:
        if self._waiting:
            self._drop(TimeoutError())

    def _drop(self, cause: Exception) -> None:
        self._cause = self._cause or cause
        self._silence.cancel()
        self._reading.cancel()
        self._writer.close()
        for replies in self._waiting.values():
            replies.put_nowait(None)

    def _unavailable(self) -> Unavailable:
        assert self._cause
        return lost(self._path, self._cause)
