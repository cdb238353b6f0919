"""What the gallery tells its callers. The protocol sends these as they are, so they hold no key, PIN or face."""

from datetime import date, datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

MAX_FILE_BYTES = 40_000_000  # of a roster or an export, which travels in one message as base 64

Role = Literal["owner", "enroller", "auditor"]
Action = Literal["add", "update", "unchanged", "error"]


class Notice(Struct, frozen=True):
    version: str
    text: str


class Consent(Struct, frozen=True):
    notice_version: str
    time: datetime
    method: str
    admin: str


class Person(Struct, frozen=True):
    id: str
    name: str
    groups: list[str]
    card: str | None
    has_pin: bool
    looks: int
    suspended: bool
    face_disabled: bool
    expires: date | None  # their last day
    last_seen: datetime | None
    consent: Consent | None  # None: on the roster, not yet enrolled


class RosterRow(Struct, frozen=True):
    line: int
    id: str
    name: str
    action: Action
    problem: str = ""
    groups: list[str] = []  # this and the rest: as the person then stands
    card: str | None = None
    expires: date | None = None


class Group(Struct, frozen=True):
    name: Annotated[str, Meta(max_length=256)]
    hours: Annotated[str, Meta(max_length=2000)] = ""  # "Mon-Fri 08:00-18:00, Sat 09:00-12:00"; empty for always
    holidays: list[date] = []
    valid_from: date | None = None
    valid_until: date | None = None


class Account(Struct, frozen=True):
    name: str
    role: Role


class Event(Struct, frozen=True, omit_defaults=True):
    """`kind` is "granted", "refused", "test", "door", "sensor", "daemon" or, for admins only, an admin's action."""

    cursor: int
    time: datetime
    kind: str
    reason: str = ""  # a code: why it was refused, the DoorEvent, or the SensorState
    text: str = ""  # the same in plain words
    person: str | None = None  # on the events socket, only when granted
    name: str | None = None  # this and the rest: on the admin socket only
    admin: str | None = None
    score: float | None = None


class Verification(Struct, frozen=True):
    entries: int
    head: str  # the newest entry's hash: noted down elsewhere, it shows a later return to an older file
    problems: list[str]


class Merged(Struct, frozen=True):
    """What became of the people in a backup or an export."""

    added: int
    kept: int  # already here, and left as they are
    erased: int  # erased since, and not brought back
    problems: list[str]
    dropped: int = 0  # here but not in the backup, when it replaces what is here
