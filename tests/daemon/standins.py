"""A sensor and a recognizer that cost nothing, for tests of policy and plumbing. A frame simply says who it shows."""

import itertools
import time
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from kiosk.capture.frame import Camera, Capture, RangeImage
from kiosk.capture.state import SensorState, Status
from kiosk.face.pose import Pose, rotation
from kiosk.face.problems import Hint, Spoof, Unusable

NOBODY, FAR, MASK, CRASH, BLURRED = range(5)
ADA, BEN, CAL = range(10, 13)  # any number from 10 up is a face
PROBLEMS = {NOBODY: Hint.NO_FACE, FAR: Hint.CLOSER, MASK: Spoof.NOT_A_LIVE_SHAPE}
SIZE = 256
_serials = itertools.count()


def frame(who, serial=None):
    depth_mm = np.full((8, 8), 500, np.float32)
    depth_mm[0, :2] = who, next(_serials) % 2**24 if serial is None else serial
    return RangeImage(depth_mm, Camera(10, 10, 4, 4))


def capture(who):
    return Capture((frame(who),))


@lru_cache(256)
def template(who):
    vector = np.random.default_rng(who).standard_normal(SIZE).astype(np.float32)
    return vector / np.linalg.norm(vector)


@dataclass(frozen=True)
class Face:
    """Also its own surface."""

    who: int
    yaw_deg: float = 0.0
    pitch_deg: float = 0.0
    distance_mm: float = 500.0
    quality, box = 1.0, (2, 2, 6, 6)

    @property
    def pose(self):
        turn = rotation(np.radians([self.pitch_deg, self.yaw_deg, 0]))
        return Pose(turn, np.array([0, 0, self.distance_mm], np.float32))

    def to_bytes(self):
        return b"%d" % self.who


@dataclass(frozen=True)
class Sighting:
    face: Face | None
    problem: Hint | Spoof | None = None

    @property
    def usable(self):
        return self.problem is None


class Recognizer:
    """A person scores 10 against themselves, and about 0 ± 0.6 against anyone else."""

    threshold, model_id, opens_doors = 4.0, "stand-in", True

    def __init__(self):
        self.templates_made = 0
        self.likeness = {}  # face: (another face, the score between them)

    def look(self, frame, previous=None):
        who = int(frame.depth_mm[0, 0])
        if who == CRASH:
            raise ValueError("a message that names Ada Lovelace")
        return Sighting(None if who == NOBODY else Face(who), PROBLEMS.get(who))

    def same_face(self, a, b):
        return a.who == b.who

    def fuse(self, faces):
        assert len({face.who for face in faces}) == 1, "frames of two people were fused"
        return faces[0]

    def surface(self, capture):
        if problem := (sighting := self.look(capture.frames[0])).problem:
            raise Unusable(problem)
        return sighting.face

    def template(self, surface):
        self.templates_made += 1
        other, score = self.likeness.get(surface.who, (surface.who, 10))
        like, own = template(other), template(surface.who)
        if other == surface.who:
            return own
        apart = own - like * (own @ like)
        return np.float32(score / 10) * like + np.float32((1 - (score / 10) ** 2) ** 0.5) * apart / np.linalg.norm(
            apart
        )

    def clarity(self, surface):
        return 10

    def decisive_template(self, surface, headroom=0):
        if surface.who == BLURRED:
            raise Unusable(Hint.CLOSER)
        return self.template(surface)

    def encode(self, capture):
        return self.decisive_template(self.surface(capture))

    def scores(self, probes, references):
        return 10 * probes @ references.T


class Sensor:
    """Shows `faces`, an endless iterator, one each `gap_s`."""

    def __init__(self, gap_s=0.002):
        self.status, self.single_shot = Status(SensorState.OK, "a stand-in"), False
        self.faces, self.frozen, self.gap_s, self.rate = itertools.repeat(NOBODY), False, gap_s, None

    def open(self, spec, rotation_deg, on_status):
        self.opened, self._on_status = (spec, rotation_deg), on_status
        return self

    def become(self, state):
        self.status = Status(state, f"the stand-in is {state}")
        self._on_status(self.status)

    def take(self, timeout_s, not_before):
        time.sleep(self.gap_s)
        return frame(next(self.faces), 0 if self.frozen else None) if self.status.state is SensorState.OK else None

    def set_rate(self, rate):
        self.rate = rate

    def start(self):
        pass

    def close(self):
        pass
