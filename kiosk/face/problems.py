"""Why a frame cannot be matched: something the person can put right, or a sign that it is not a live face."""

from enum import StrEnum

from kiosk.errors import KioskError


class Hint(StrEnum):
    """What the person should do next. Left and right are their own."""

    NO_FACE = "no_face"
    CLOSER = "closer"
    BACK = "back"
    LEFT = "left"
    RIGHT = "right"
    UP = "up"
    DOWN = "down"
    FACE_CAMERA = "face_camera"
    HOLD_STILL = "hold_still"
    UNCOVER = "uncover"
    ONE_AT_A_TIME = "one_at_a_time"


class Spoof(StrEnum):
    NOT_A_LIVE_SHAPE = "not_a_live_shape"
    REPEATED_FRAMES = "repeated_frames"


Problem = Hint | Spoof

REASONS: dict[Problem, str] = {
    Hint.NO_FACE: "no face",
    Hint.CLOSER: "too far away or too noisy to decide on; come closer",
    Hint.BACK: "too close; move back",
    Hint.LEFT: "partly out of view; move left",
    Hint.RIGHT: "partly out of view; move right",
    Hint.UP: "partly out of view; move up",
    Hint.DOWN: "partly out of view; move down",
    Hint.FACE_CAMERA: "turned too far; face the camera",
    Hint.HOLD_STILL: "the frames disagree; hold still",
    Hint.UNCOVER: "too much of the face is hidden; uncover it",
    Hint.ONE_AT_A_TIME: "more than one face; one person at a time",
    Spoof.NOT_A_LIVE_SHAPE: "not the shape of a live face",
    Spoof.REPEATED_FRAMES: "frames repeat, as in a frozen or looped stream",
}


class Unusable(KioskError):
    """A capture that gets no verdict: a failure to acquire."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.problem = problem

    def __str__(self) -> str:
        return REASONS[self.problem]
