"""The person at the kiosk."""

from collections.abc import AsyncGenerator
from functools import cache
from importlib import metadata

from kiosk.access.gate import Claim
from kiosk.capture.sources import parse_source
from kiosk.config.paths import Socket
from kiosk.daemon.caller import Caller
from kiosk.daemon.core import Kiosk
from kiosk.daemon.protocol import public, wire
from kiosk.daemon.protocol.wire import Code, Refusal
from kiosk.daemon.routes import ADMINS, serves


@serves(*Socket)
async def hello(kiosk: Kiosk, caller: Caller, request: wire.Hello) -> wire.Welcome:
    if request.protocol != wire.VERSION:
        raise Refusal(Code.VERSION, f"the daemon speaks protocol {wire.VERSION}; use a client of the same release")
    caller.greeted = True
    if not kiosk.set_up:
        await kiosk.catch_up()
    return wire.Welcome(wire.VERSION, kiosk.set_up)


@serves(*Socket)
async def get_status(kiosk: Kiosk, caller: Caller, request: public.GetStatus) -> public.Status:
    state, detail = kiosk.feed.status.value
    cursor, rate, mode = await kiosk.read_cursor(), kiosk.feed.frames_per_s, kiosk.config.access.mode
    source, _ = parse_source(kiosk.config.sensor.source)
    return public.Status(_version(), kiosk.set_up, mode, state, detail, rate, cursor, bool(kiosk.door.output), source)


@serves(Socket.PUBLIC, roles=ADMINS, passive=True)
def watch(kiosk: Kiosk, caller: Caller, request: public.Watch) -> AsyncGenerator[public.Display | public.Preview, None]:
    return kiosk.desk.watch(request.preview_size)


@serves(Socket.PUBLIC)
async def start(kiosk: Kiosk, caller: Caller, request: public.Start) -> int:
    return await kiosk.attempts.start(Claim(person=request.person))


@serves(Socket.PUBLIC)
async def await_verdict(kiosk: Kiosk, caller: Caller, request: public.AwaitVerdict) -> public.Verdict:
    return await kiosk.attempts.verdict(request.attempt)


@serves(Socket.PUBLIC)
async def enter_pin(kiosk: Kiosk, caller: Caller, request: public.EnterPin) -> None:
    if not kiosk.desk.pin.answer(request.pin):
        raise Refusal(Code.INVALID, "no attempt is waiting for a PIN")


@serves(Socket.PUBLIC)
async def cancel(kiosk: Kiosk, caller: Caller, request: public.Cancel) -> None:
    kiosk.desk.cancel()


@serves(Socket.PUBLIC)
async def answer_consent(kiosk: Kiosk, caller: Caller, request: public.AnswerConsent) -> None:
    if not kiosk.desk.consent.answer(request.agreed):
        raise Refusal(Code.INVALID, "no enrolment is waiting for consent")


@cache
def _version() -> str:
    try:
        return metadata.version("kiosk")
    except metadata.PackageNotFoundError:
        return "unreleased"
