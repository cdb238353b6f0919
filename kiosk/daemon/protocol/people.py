"""Enrolled people, their groups, and the steps of an enrolment."""

from datetime import date
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from kiosk.daemon.protocol.public import Notice, Turn
from kiosk.daemon.protocol.wire import Call, Stream, Word
from kiosk.face.problems import Hint
from kiosk.gallery.records import Group, Person, RosterRow

MAX_FRAMES = 64
MAX_RECORDED = 300
PageSize = Annotated[int, Meta(ge=1, le=5000)]
ConsentMethod = Literal["written", "verbal", "screen"]


class People(Struct, frozen=True):
    people: list[Person]
    total: int


class FindPeople(Call[People]):
    text: Word = ""
    limit: PageSize = 100
    offset: Annotated[int, Meta(ge=0)] = 0


class GetPerson(Call[Person]):
    id: Word


class ReportPerson(Call[dict[str, Any]]):
    """Everything that is held on them, for handing over."""

    id: Word


class UpdatePerson(Call[Person]):
    """Fields left out stay as they are; None removes a card, PIN or date."""

    id: Word
    name: Word | UnsetType = UNSET
    groups: list[Word] | UnsetType = UNSET
    card: Word | UnsetType | None = UNSET
    pin: Word | UnsetType | None = UNSET
    expires: date | UnsetType | None = UNSET
    suspended: bool | UnsetType = UNSET


class Unlock(Call[Person | None]):
    """Clears their failures, and restores a disabled face. With no ID, those of the kiosk's face-only attempts."""

    id: Word | None = None


class ErasePerson(Call[None]):
    id: Word


class ReadCard(Call[str]):
    """The next card presented at a reader, which then starts no attempt."""

    timeout_s: Annotated[float, Meta(gt=0, le=300)] = 30.0


class ImportRoster(Call[list[RosterRow]]):
    """A CSV file's bytes. Without `apply`, only a preview."""

    content: bytes
    apply: bool = False


class ListGroups(Call[list[Group]]):
    pass


class SetGroup(Call[Group]):
    group: Group
    check_only: bool = False


class RemoveGroup(Call[None]):
    name: Word


class Frame(Struct, frozen=True):
    """A range image: zlib over little-endian float32 millimetres, row by row. See `kiosk.daemon.frames`."""

    width: Annotated[int, Meta(ge=1, le=8192)]
    height: Annotated[int, Meta(ge=1, le=8192)]
    camera: tuple[float, float, float, float]  # fx, fy, cx, cy
    depth: bytes


Frames = Annotated[list[Frame], Meta(min_length=1, max_length=MAX_FRAMES)]


class BeginEnrolment(Call[Notice]):
    """Checks the details and answers with the notice to agree to. Details left out keep their stored values."""

    id: Word
    name: Word | None = None
    purpose: Literal["new", "replace", "add_look"] = "new"
    groups: list[Word] | None = None
    card: Word | None = None
    pin: Word | None = None
    expires: date | None = None


class RecordConsent(Call[None]):
    """The admin states that the person agreed, and how."""

    method: ConsentMethod


class AskConsent(Call[bool]):
    """Shows the notice on the public screen, and waits for the person's answer. Yes is recorded as "screen"."""


class Scanning(Struct, frozen=True):
    progress: float
    hint: Hint | None
    turn: Turn | None
    done: list[Turn]
    quality: float
    yaw_deg: float
    pitch_deg: float


class Scan(Stream[Scanning]):
    """Gathers a look from the sensor, and ends when it has one. Scanning again replaces it."""


class AddCapture(Call[None]):
    """Gathers a look from files."""

    frames: Frames


class Duplicate(Struct, frozen=True):
    id: str
    name: str


class FindDuplicates(Call[list[Duplicate]]):
    pass


class TestResult(Struct, frozen=True):
    __test__ = False  # not for pytest to collect

    accepted: bool
    reason: str
    text: str
    person: str | None = None
    name: str | None = None
    score: float | None = None
    threshold: float | None = None


class Trial(Call[TestResult]):
    """Verifies the person at the sensor against the enrolment that is not yet stored."""


class CommitEnrolment(Call[Person]):
    """The only step that stores anything. With no look gathered, it needs a card and a PIN."""


class CancelEnrolment(Call[None]):
    pass


class TryCapture(Call[TestResult]):
    """Verifies, or with no person identifies, from files. Logged; opens nothing; counts toward no lockout."""

    frames: Frames
    person: Word | None = None


class Record(Stream[Frame]):
    """Frames from the sensor. Logged, and announced on the public screen."""

    frames: Annotated[int, Meta(ge=1, le=MAX_RECORDED)] = 4
