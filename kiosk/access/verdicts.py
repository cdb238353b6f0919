"""How an attempt ends: the exact reason for the admin, and the coarser outcome that the kiosk shows."""

from dataclasses import dataclass
from enum import StrEnum

from kiosk.face.problems import Hint


class Outcome(StrEnum):
    GRANTED = "granted"
    REFUSED = "refused"  # wrong face, wrong PIN, unknown ID or card, spoof: all alike
    NOT_ALLOWED = "not_allowed"  # recognised, but suspended, expired or outside their hours
    TIMED_OUT = "timed_out"
    LOCKED_OUT = "locked_out"
    DISABLED = "disabled"  # until an admin restores the face
    CARD_NEEDED = "card_needed"
    CONTROLLER_DENIED = "controller_denied"
    NO_ANSWER = "no_answer"
    CANCELLED = "cancelled"
    FAULT = "fault"


class Turn(StrEnum):
    """Head poses that an enrolment gathers. Left and right are the person's own."""

    AHEAD = "ahead"
    LEFT = "left"
    RIGHT = "right"
    UP = "up"
    DOWN = "down"


class Reason(StrEnum):
    outcome: Outcome
    words: str

    def __new__(cls, code: str, outcome: Outcome, words: str) -> "Reason":
        reason = str.__new__(cls, code)
        reason._value_, reason.outcome, reason.words = code, outcome, words
        return reason

    MATCH = "match", Outcome.GRANTED, "the face matched"
    CARD_AND_PIN = "card_and_pin", Outcome.GRANTED, "the card and PIN were right"
    NO_MATCH = "no_match", Outcome.REFUSED, "the face did not match"
    UNKNOWN_FACE = "unknown", Outcome.REFUSED, "unknown: nobody enrolled has this face"
    AMBIGUOUS = "ambiguous", Outcome.REFUSED, "unknown: the face is like more than one person"
    UNKNOWN_ID = "unknown_id", Outcome.REFUSED, "nobody has that ID"
    UNKNOWN_CARD = "unknown_card", Outcome.REFUSED, "nobody has that card"
    NOT_ENROLLED = "not_enrolled", Outcome.REFUSED, "no face is enrolled for that person"
    WRONG_PIN = "wrong_pin", Outcome.REFUSED, "the PIN was wrong"
    SPOOF = "spoof", Outcome.REFUSED, "not the shape of a live face"
    REPEATED_FRAMES = "repeated_frames", Outcome.REFUSED, "frames repeated, as in a frozen or looped stream"
    SUSPENDED = "suspended", Outcome.NOT_ALLOWED, "the person is suspended"
    EXPIRED = "expired", Outcome.NOT_ALLOWED, "the enrolment has expired"
    OUT_OF_HOURS = "out_of_hours", Outcome.NOT_ALLOWED, "outside the hours or dates of their groups"
    NO_FACE = "no_face", Outcome.TIMED_OUT, "no usable face was seen in time"
    NO_PIN = "no_pin", Outcome.TIMED_OUT, "no PIN was typed in time"
    LOCKED_OUT = "locked_out", Outcome.LOCKED_OUT, "too soon after repeated failures"
    DISABLED = "disabled", Outcome.DISABLED, "disabled after too many failures, until an admin restores it"
    CARD_NEEDED = "card_needed", Outcome.CARD_NEEDED, "this kiosk needs a card"
    CONTROLLER_DENIED = "controller_denied", Outcome.CONTROLLER_DENIED, "the access controller said no"
    NO_CARD = "no_card", Outcome.CONTROLLER_DENIED, "the person has no card number for the access controller"
    NO_ANSWER = "no_answer", Outcome.NO_ANSWER, "the access controller did not answer"
    CANCELLED = "cancelled", Outcome.CANCELLED, "cancelled at the kiosk"
    NO_SENSOR = "no_sensor", Outcome.FAULT, "the sensor sent no frames"
    FAULT = "fault", Outcome.FAULT, "the kiosk failed; see the daemon's log"


@dataclass(frozen=True)
class Decision:
    reason: Reason
    person: str | None = None  # who was claimed, or found; only ever an enrolled ID
    score: float | None = None
    threshold: float | None = None
    hint: Hint | None = None
    wait_s: int = 0

    @property
    def granted(self) -> bool:
        return self.reason.outcome is Outcome.GRANTED
