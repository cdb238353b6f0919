"""Framing: one JSON object a line, in both directions."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Generic, TypeVar, get_args

from msgspec import Meta, Raw, Struct

from kiosk.errors import KioskError

VERSION = 1
SMALL_MESSAGE_BYTES = 4096  # until an admin has signed in
LARGE_MESSAGE_BYTES = 64 * 1024 * 1024
HEARTBEAT_S = 1.0  # an empty line goes to each client that is waiting for something

T = TypeVar("T")
Word = Annotated[str, Meta(max_length=256)]
Secret = Annotated[str, Meta(max_length=1024)]


class Request(Struct, tag_field="op", tag=True, forbid_unknown_fields=True):
    """On the wire, `op` is the name of the class."""


class Call(Request, Generic[T]):
    """A request that is answered with one T."""


class Stream(Request, Generic[T]):
    """A request that is answered with any number of T."""


class Code(StrEnum):
    BAD_REQUEST = "bad_request"
    VERSION = "version"
    TOO_LARGE = "too_large"
    FORBIDDEN = "forbidden"
    SIGN_IN = "sign_in"
    NOT_SET_UP = "not_set_up"
    BUSY = "busy"
    NO_SENSOR = "no_sensor"
    UNUSABLE = "unusable"
    INVALID = "invalid"
    STOPPED = "stopped"
    FAULT = "fault"


class Refusal(KioskError):
    """The daemon's answer that it will not or cannot do something."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(message)
        self.code = code


class Unavailable(KioskError):
    """The daemon is not running, went away or fell silent."""


class Problem(Struct):
    code: Code
    message: str


class Question(Struct, forbid_unknown_fields=True):
    id: Annotated[int, Meta(ge=1, le=2**53)]
    request: Raw


class Reply(Struct, omit_defaults=True):
    """`more` marks an item of a stream. Every request ends with one reply that lacks it."""

    id: int
    result: Raw = Raw(b"null")
    more: bool = False
    error: Problem | None = None


class Welcome(Struct):
    protocol: int
    set_up: bool


class Hello(Call[Welcome]):
    protocol: int = VERSION


class Stop(Call[None]):
    """Ends the running request with that id, on this connection."""

    id: int


@cache
def result_type(request: type[Request]) -> Any:
    return get_args(vars(request)["__orig_bases__"][0])[0]


@contextmanager
def address(path: Path) -> Iterator[str]:
    """A name for a socket that fits the 108 bytes allowed, however deep its folder lies."""
    if len(os.fsencode(path)) < 100:
        yield str(path)
        return
    folder = os.open(path.parent, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)
