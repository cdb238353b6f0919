"""The frames of a guided enrolment: straight ahead, then a small turn each way."""

import math

import numpy as np

from kiosk.access.burst import SameFace
from kiosk.access.verdicts import Turn
from kiosk.face.face import Face, Sighting
from kiosk.face.problems import Spoof, Unusable

WANTED = {Turn.AHEAD: 4, Turn.LEFT: 3, Turn.RIGHT: 3, Turn.UP: 3, Turn.DOWN: 3}
TURN_DEG = 5.0
SPACING_S = 0.1  # frames closer in time share most of their noise
PATIENCE_S = 3.0  # for each turn: not everyone can make it, and any further frame still helps
MAX_SPOOFS_IN_A_ROW = 60
LOST_S = 1.0  # long enough for someone else to step in


class HeadTurns:
    """Starts again if the face is replaced, or out of sight for long."""

    def __init__(self, same_face: SameFace, single_shot: bool = False) -> None:
        self._same_face = same_face
        self._wanted = {Turn.AHEAD: 1} if single_shot else WANTED
        self._spoofs = 0
        self.restart()

    def restart(self) -> None:
        self._kept: dict[Turn, list[Face]] = {turn: [] for turn in self._wanted}
        self._last: Face | None = None
        self._lost_at, self._kept_at, self._asked_at = math.inf, -math.inf, -math.inf

    def add(self, sighting: Sighting, now_s: float) -> None:
        """Raises `Unusable` once it is plain that this is no live face."""
        self._spoofs = self._spoofs + 1 if isinstance(sighting.problem, Spoof) else 0
        if sighting.problem and self._spoofs >= MAX_SPOOFS_IN_A_ROW:
            raise Unusable(sighting.problem)
        if (face := sighting.face) is None:
            self._lost_at = min(self._lost_at, now_s)
            return
        if now_s - self._lost_at > LOST_S:
            self.restart()
        self._lost_at = math.inf
        if sighting.usable and (asked := self.next) and now_s - self._kept_at >= SPACING_S:
            turn = Turn.AHEAD if asked is Turn.AHEAD else self._turn(face)
            if turn not in self.done:
                self._keep(face, turn, now_s)
            elif now_s - self._asked_at >= PATIENCE_S:
                self._keep(face, asked, now_s)

    @property
    def faces(self) -> list[Face]:
        return [face for faces in self._kept.values() for face in faces]

    @property
    def done(self) -> list[Turn]:
        return [turn for turn, count in self._wanted.items() if len(self._kept[turn]) >= count]

    @property
    def next(self) -> Turn | None:
        return next((turn for turn in self._wanted if turn not in self.done), None)

    @property
    def progress(self) -> float:
        return len(self.faces) / sum(self._wanted.values())

    def _keep(self, face: Face, turn: Turn, now_s: float) -> None:
        if self._last is not None and not self._same_face(self._last, face):
            self.restart()
            return
        asked = self.next
        self._kept[turn].append(face)
        self._last, self._kept_at = face, now_s
        if self.next is not asked:
            self._asked_at = now_s

    def _turn(self, face: Face) -> Turn:
        """Measured from the person's own straight ahead, wherever the sensor is mounted."""
        right, down, _ = np.degrees(_facing(face) - np.mean([_facing(kept) for kept in self._kept[Turn.AHEAD]], axis=0))
        leanings = {Turn.LEFT: right, Turn.RIGHT: -right, Turn.UP: -down, Turn.DOWN: down}
        made = (turn for turn, angle_deg in leanings.items() if angle_deg >= TURN_DEG and turn not in self.done)
        return next(made, Turn.AHEAD)


def _facing(face: Face) -> np.ndarray:
    """Where the nose points, as a unit vector in camera space."""
    nose, ahead = face.pose.to_camera(np.array([[0, 0, 0], [0, 0, -1]], np.float32))
    return np.asarray(ahead - nose)
