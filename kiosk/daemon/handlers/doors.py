"""Card readers, the door's output, and those who follow events."""

from collections.abc import AsyncGenerator

from kiosk.access.gate import Claim
from kiosk.config.paths import Socket
from kiosk.daemon.caller import Caller
from kiosk.daemon.core import Kiosk
from kiosk.daemon.protocol import doors
from kiosk.daemon.protocol.public import Phase
from kiosk.daemon.protocol.wire import Code, Refusal
from kiosk.daemon.routes import AUDITORS, serves
from kiosk.gallery.records import Event

OPEN_KINDS = ("granted", "refused", "door", "sensor", "daemon")
PAGE = 100


@serves(Socket.CARDS)
async def present_card(kiosk: Kiosk, caller: Caller, request: doors.PresentCard) -> None:
    if not request.card.strip():
        raise Refusal(Code.INVALID, "the card's number is empty")
    if not kiosk.desk.card.answer(request.card):
        await kiosk.attempts.start(Claim(card=request.card))


@serves(Socket.CARDS)
async def keypad(kiosk: Kiosk, caller: Caller, request: doors.Keypad) -> None:
    if not kiosk.desk.pin.answer(request.text):
        await kiosk.attempts.start(Claim(person=request.text or None))


@serves(Socket.DOOR)
def grants(kiosk: Kiosk, caller: Caller, request: doors.Grants) -> AsyncGenerator[doors.Grant, None]:
    if request.output != kiosk.output:
        setting = "true" if request.output == "controller" else "false"
        raise Refusal(Code.FORBIDDEN, f"door.controller: set it to {setting} in kiosk.toml, to use a {request.output}")
    return kiosk.door.grants(request.output)


@serves(Socket.DOOR)
async def answer(kiosk: Kiosk, caller: Caller, request: doors.Answer) -> None:
    kiosk.door.answer(request.grant, request.answer)


@serves(Socket.DOOR, whole=True)
async def report_door(kiosk: Kiosk, caller: Caller, request: doors.ReportDoor) -> None:
    words = request.event.replace("_", " ")
    await kiosk.write(kiosk.gallery.audit.append, "door", request.event.value, words, time=request.time)


@serves(Socket.EVENTS, roles=AUDITORS, passive=True)
async def follow(kiosk: Kiosk, caller: Caller, request: doors.Follow) -> AsyncGenerator[Event, None]:
    if request.wait and not kiosk.set_up:
        await kiosk.desk.display.until(lambda display: display.set_up)
    newest = await kiosk.read_cursor()
    cursor = newest if request.after is None else min(request.after, newest)
    while True:
        newest = kiosk.cursor.value
        events = await kiosk.listeners(kiosk.gallery.audit.after, cursor, PAGE)
        for event in events:
            if caller.socket is Socket.ADMIN:
                yield event
            elif event.kind in OPEN_KINDS:
                person = event.person if event.kind == "granted" else None
                yield Event(event.cursor, event.time, event.kind, event.reason, event.text, person)
        cursor = events[-1].cursor if events else newest
        if len(events) == PAGE:
            await kiosk.desk.display.until(lambda display: display.phase is not Phase.LOOKING)  # a backlog can wait
        elif request.wait:
            await kiosk.cursor.until(newest.__ne__)
        else:
            return
