"""One client's connection: its framing, its limits, and the running of its requests."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing

import msgspec

from kiosk.access.enrolment import LookRefused
from kiosk.config.paths import Socket
from kiosk.daemon.caller import Caller
from kiosk.daemon.core import Kiosk
from kiosk.daemon.journal import describe, log
from kiosk.daemon.protocol import wire
from kiosk.daemon.protocol.wire import Code, Problem, Refusal, Reply, Request
from kiosk.daemon.routes import ROUTES, Route
from kiosk.errors import KioskError
from kiosk.face.problems import Unusable
from kiosk.gallery.errors import Damaged, SignInRefused, StorageFault

MAX_RUNNING = 16
BURST_REQUESTS = 20
GREETING_S = 10.0
STALL_S = 30.0  # a client that has read nothing for this long, with replies waiting, is dropped

_CODES: dict[type, Code] = {
    Unusable: Code.UNUSABLE,
    LookRefused: Code.UNUSABLE,
    SignInRefused: Code.SIGN_IN,
    StorageFault: Code.FAULT,
    Damaged: Code.FAULT,
}


class _Named(msgspec.Struct):
    op: wire.Word


class Connection:
    """`rate` gives the requests a second that this client may make now; past that, it is read more slowly."""

    def __init__(
        self,
        kiosk: Kiosk,
        kind: Socket,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        rate: Callable[[Caller], float],
    ) -> None:
        self.caller = Caller(kind)
        self._kiosk, self._reader, self._writer, self._rate = kiosk, reader, writer, rate
        self._running: dict[int, tuple[asyncio.Task[None], Route]] = {}
        self._opened = self._active = self._refilled = time.monotonic()
        self._allowance = float(BURST_REQUESTS)
        writer.transport.set_write_buffer_limits(0)

    @property
    def standing(self) -> tuple[bool, bool, float]:
        """When the socket is full, the lowest makes room: silent before idle, idle before busy, then the newest."""
        return self.caller.greeted, bool(self._running or self.caller.account), -self._opened

    async def serve(self) -> None:
        self._kiosk.callers.add(self.caller)
        try:
            async for line in self._lines():
                await self._pace()
                if line.strip():
                    self._begin(line)
                await self._drain()
        except Refusal as refusal:
            self._write(Reply(0, error=Problem(refusal.code, str(refusal))))
        except OSError:
            pass
        finally:
            self._kiosk.callers.discard(self.caller)
            self.caller.enrolment = None
            self.close()

    def tick(self) -> None:
        """Called each `HEARTBEAT_S`."""
        now = time.monotonic()
        if not self.caller.greeted and now - self._opened > GREETING_S:
            self.close()
        elif self._running and not (self._writer.is_closing() or self._writer.transport.get_write_buffer_size()):
            self._writer.write(b"\n")
        self._lapse(now)

    def close(self) -> None:
        self._writer.transport.abort()
        for task, _ in self._running.values():
            task.cancel()

    def _lapse(self, now: float) -> None:
        idle = all(route.passive for _, route in self._running.values())
        if self.caller.account and idle and now - self._active > self._kiosk.config.admin.idle_lock_s:
            self.caller.sign_out()

    async def _lines(self) -> AsyncIterator[bytes]:
        held = bytearray()
        while chunk := await self._reader.read(1 << 16):
            start = 0
            while start < len(chunk) and not self._writer.is_closing():
                end = chunk.find(b"\n", start) + 1 or len(chunk)
                held += chunk[start:end]
                start = end
                if len(held) > (limit := wire.LARGE_MESSAGE_BYTES if self.caller.account else wire.SMALL_MESSAGE_BYTES):
                    raise Refusal(Code.TOO_LARGE, f"a message may hold {limit} bytes here; an admin must be signed in")
                if held.endswith(b"\n"):
                    yield bytes(held)
                    held = bytearray()

    async def _pace(self) -> None:
        now, rate = time.monotonic(), self._rate(self.caller)
        self._allowance = min(BURST_REQUESTS, self._allowance + (now - self._refilled) * rate) - 1
        self._refilled = now
        await asyncio.sleep(max(0.0, -self._allowance / rate))

    def _begin(self, line: bytes) -> None:
        question = _decode(line, wire.Question)
        if question.id in self._running:
            raise Refusal(Code.BAD_REQUEST, f"request {question.id} is still running; use a new id")
        self._lapse(time.monotonic())
        self._active = time.monotonic()
        try:
            if (op := _decode(question.request, _Named).op) == "Stop":
                self._stop(_decode(question.request, wire.Stop).id)
                self._write(Reply(question.id))
                return
            route = self._route(op)
            request = _decode(question.request, route.request)
        except Refusal as refusal:
            self._write(Reply(question.id, error=_problem(refusal)))
            return
        task = asyncio.create_task(self._answer(question.id, route, request))
        self._running[question.id] = task, route
        if self.caller.socket not in route.sockets:
            self.caller.privileged.add(task)
        task.add_done_callback(lambda _: self._finish(question.id, task))

    def _route(self, op: str) -> Route:
        caller = self.caller
        if (route := ROUTES.get(op)) is None:
            raise Refusal(Code.BAD_REQUEST, f"no such request: {op!a}")
        if not caller.greeted and route.request is not wire.Hello:
            raise Refusal(Code.BAD_REQUEST, "begin with Hello")
        if caller.socket not in route.sockets:
            if caller.socket is not Socket.ADMIN or not route.roles:
                raise Refusal(Code.FORBIDDEN, f"{op} is not served on the {caller.socket} socket")
            if caller.signed_in.role not in route.roles:
                raise Refusal(Code.FORBIDDEN, f"an {caller.signed_in.role} may not do that; ask an owner")
        if len(self._running) >= MAX_RUNNING:
            raise Refusal(Code.BUSY, f"a connection may run {MAX_RUNNING} requests at once")
        return route

    def _stop(self, number: int) -> None:
        if number in self._running:
            self._running[number][0].cancel()

    async def _answer(self, number: int, route: Route, request: Request) -> None:
        try:
            work, result = route.handler(self._kiosk, self.caller, request), None
            if isinstance(request, wire.Stream):
                async with aclosing(work):
                    async for item in work:
                        self._write(Reply(number, _raw(item), more=True))
                        await self._drain()
            else:
                result = await (asyncio.shield(work) if route.whole else work)
            self._write(Reply(number, _raw(result)))
        except Exception as error:
            self._write(Reply(number, error=_problem(error)))

    def _finish(self, number: int, task: asyncio.Task[None]) -> None:
        _, route = self._running.pop(number)
        if not route.passive:
            self._active = time.monotonic()
        if task.cancelled():
            signed_out = task in self.caller.privileged and self.caller.account is None
            ending = Problem(Code.SIGN_IN, "signed out") if signed_out else Problem(Code.STOPPED, "stopped as asked")
            self._write(Reply(number, error=ending))
        self.caller.privileged.discard(task)

    def _write(self, reply: Reply) -> None:
        if not self._writer.is_closing():
            self._writer.write(msgspec.json.encode(reply) + b"\n")

    async def _drain(self) -> None:
        if self._writer.transport.get_write_buffer_size():
            try:
                async with asyncio.timeout(STALL_S):
                    await self._writer.drain()
            except OSError:
                self.close()
        if self._writer.is_closing():
            await asyncio.sleep(0)  # lets the cancellation land


def _raw(value: object) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))


def _decode(content: bytes | msgspec.Raw, kind: type[wire.T]) -> wire.T:
    try:
        return msgspec.json.decode(content, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise Refusal(Code.BAD_REQUEST, f"malformed message: {error!s:.200}") from error


def _problem(error: Exception) -> Problem:
    if isinstance(error, Refusal):
        return Problem(error.code, str(error))
    if isinstance(error, KioskError):
        return Problem(_CODES.get(type(error), Code.INVALID), str(error))
    log.error("a request failed: %s", describe(error))
    return Problem(Code.FAULT, f"the daemon failed with {type(error).__name__}; see its log")
