"""Signing in, admins' accounts, settings, the event log and health."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta, Struct

from kiosk.daemon.protocol.doors import Cursor, Event
from kiosk.daemon.protocol.people import PageSize
from kiosk.daemon.protocol.public import Notice, Preview, Status
from kiosk.daemon.protocol.wire import Call, Secret, Stream, Word
from kiosk.face.problems import Hint
from kiosk.gallery.records import Account, Role


class Session(Struct, frozen=True):
    name: str
    role: Role
    idle_lock_s: int


class SetUp(Call[str]):
    """First run only: creates the gallery, its key and the first owner. Answers with the recovery phrase."""

    name: Word
    passphrase: Secret
    check_only: bool = False


class SignIn(Call[Session]):
    name: Word
    passphrase: Secret


class SignOut(Call[None]):
    """Also ends this connection's streams and its enrolment."""


class KeepSession(Call[Session]):
    """Tells the daemon that the admin is still at work. Every other request does so too."""


class ListAdmins(Call[list[Account]]):
    pass


class AddAdmin(Call[Account]):
    name: Word
    role: Role
    passphrase: Secret
    check_only: bool = False


class UpdateAdmin(Call[Account]):
    """For an owner; but anyone may change their own passphrase."""

    name: Word
    role: Role | None = None
    passphrase: Secret | None = None
    check_only: bool = False


class RemoveAdmin(Call[None]):
    name: Word


class Setting(Struct, frozen=True):
    key: str
    value: str
    help: str
    expects: str
    choices: list[str]
    origin: Literal["default", "file", "admin"]
    editable: bool


class ListSettings(Call[list[Setting]]):
    pass


class SetSetting(Call[Setting]):
    """`value` is as typed; None returns to the file's value."""

    key: Word
    value: Word | None
    check_only: bool = False


class Reload(Call[None]):
    """Reads the config file again, as SIGHUP does. A bad file is refused, and the old settings stay."""


class GetNotice(Call[Notice]):
    pass


class SetNotice(Call[Notice]):
    text: Annotated[str, Meta(min_length=1, max_length=20_000)]


class ListEvents(Call[list[Event]]):
    """Newest first. Page back by giving the last cursor as `before`. The kind "admin" is any admin's action."""

    before: Cursor | None = None
    limit: PageSize = 100
    kinds: list[Word] = []  # noqa: RUF012 (msgspec copies it)
    person: Word | None = None
    admin: Word | None = None
    since: Annotated[datetime, Meta(tz=True)] | None = None
    until: Annotated[datetime, Meta(tz=True)] | None = None


class Scores(Struct, frozen=True):
    """`threshold` is for one comparison, and includes `tightened_by`."""

    threshold: float
    tightened_by: float
    estimated_fmr: float | None  # from the pairs of enrolled people; None while there are too few
    impostor_pairs: int
    genuine: list[float]  # of recent grants
    impostor: list[float]  # a sample


class Health(Struct, frozen=True):
    status: Status
    uptime_s: float
    people: int
    damaged: list[str]
    model: str
    timings_ms: dict[str, float]  # recent medians, by stage
    scores: Scores
    key_protection: str
    last_backup: datetime | None
    door_output: str | None  # who is subscribed to grants
    warnings: list[str]


class GetHealth(Call[Health]):
    pass


class ResetTightening(Call[Scores]):
    """Takes back what the daemon added to the threshold. It tightens again if the scores still run high."""


class SensorView(Struct, frozen=True):
    preview: Preview
    hint: Hint | None
    distance_mm: float | None
    quality: float | None


class CheckSensor(Stream[SensorView]):
    """A live view with guidance, for aiming the sensor. Computes no template."""

    preview_size: Annotated[int, Meta(ge=16, le=160)] = 128
