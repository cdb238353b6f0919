"""What the person at the kiosk sees and does. Nothing here holds a score, and a name appears only on success."""

from enum import StrEnum
from typing import Annotated

from msgspec import Meta, Struct

from kiosk.access.verdicts import Outcome, Turn
from kiosk.capture.state import SensorState
from kiosk.config.schema import Mode, Screen
from kiosk.daemon.protocol.wire import Call, Stream, Word
from kiosk.face.problems import Hint
from kiosk.gallery.records import Notice


class Phase(StrEnum):
    IDLE = "idle"
    PIN = "pin"
    LOOKING = "looking"
    WAITING = "waiting"  # for the access controller
    VERDICT = "verdict"
    CONSENT = "consent"  # an enrolment waits for the person to agree
    ENROLLING = "enrolling"
    RECORDING = "recording"


class Verdict(Struct, frozen=True):
    outcome: Outcome
    name: str | None = None
    wait_s: int = 0
    hint: Hint | None = None  # the last one, when time ran out


class Status(Struct, frozen=True):
    version: str
    set_up: bool
    mode: Mode
    sensor: SensorState
    sensor_detail: str
    frames_per_s: float
    cursor: int  # of the newest event
    door_output: bool  # someone is subscribed to grants
    source: str  # its kind, such as "realsense"


class Display(Struct, frozen=True, tag=True):
    """All that a screen shows. `attempt` rises with each attempt, so that two equal verdicts can be told apart."""

    set_up: bool
    mode: Mode
    screen: Screen
    notice: Notice
    sensor: SensorState
    phase: Phase = Phase.IDLE
    attempt: int = 0
    hint: Hint | None = None
    progress: float = 0.0
    turn: Turn | None = None  # the pose that an enrolment wants next
    verdict: Verdict | None = None
    face_only_wait_s: int = 0


class Preview(Struct, frozen=True, tag=True):
    """A square, unmirrored view of where a head should be. A head at the right distance fills about 60% of it."""

    size: int
    depth: bytes  # row by row; 0 is nothing, and 1 to 255 run away from the camera
    step_mm: float
    box: tuple[float, float, float, float] | None  # the face's left, top, right and bottom, as parts of the view


class GetStatus(Call[Status]):
    pass


class Watch(Stream[Display | Preview]):
    """The display now and at each change, and previews while the sensor is in use. A slow reader gets the newest."""

    preview_size: Annotated[int, Meta(ge=0, le=160)] = 0


class Start(Call[int]):
    """Begins an attempt for a typed ID, or with none a search. Answers at once with the attempt's number."""

    person: Word | None = None


class AwaitVerdict(Call[Verdict]):
    attempt: int


class EnterPin(Call[None]):
    pin: Word


class Cancel(Call[None]):
    pass


class AnswerConsent(Call[None]):
    """The person's own answer to the notice, during `Phase.CONSENT`."""

    agreed: bool
