"""What card readers, the door's output and event listeners may say and hear."""

from datetime import datetime
from enum import StrEnum
from typing import Annotated, Literal

from msgspec import Meta, Struct

from kiosk.daemon.protocol.wire import Call, Stream, Word
from kiosk.gallery.records import Event

Cursor = Annotated[int, Meta(ge=0, le=2**62)]
ControllerAnswer = Literal["granted", "denied", "no_answer", "no_card", "offline"]


class DoorEvent(StrEnum):
    UNLOCKED = "unlocked"
    LOCKED = "locked"
    OPENED = "opened"
    CLOSED = "closed"
    EXIT_BUTTON = "exit_button"
    HELD_OPEN = "held_open"
    FORCED = "forced"
    TAMPER = "tamper"
    TAMPER_CLEARED = "tamper_cleared"
    CONTROLLER_ONLINE = "controller_online"
    CONTROLLER_OFFLINE = "controller_offline"


class Grant(Struct, frozen=True):
    id: str
    issued_ns: int  # time.monotonic_ns() at the verdict
    card: str | None


class Follow(Stream[Event]):
    """Events after that cursor, or from now on; with `wait` off, ends at the newest."""

    after: Cursor | None = None
    wait: bool = True


class PresentCard(Call[None]):
    card: Word


class Keypad(Call[None]):
    """A line from a keypad: the PIN if an attempt waits for one, else an ID."""

    text: Word


class Grants(Stream[Grant]):
    """Live grants, to one subscriber at a time. None is stored or sent twice."""

    output: Literal["relay", "controller"]


class Answer(Call[None]):
    grant: Word
    answer: ControllerAnswer


class ReportDoor(Call[None]):
    event: DoorEvent
    time: Annotated[datetime, Meta(tz=True)] | None = None
