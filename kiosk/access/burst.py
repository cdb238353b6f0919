"""Frames of one live face, gathered until there are enough for a try."""

from collections.abc import Callable

from kiosk.access.verdicts import Reason
from kiosk.face.face import Face, Sighting
from kiosk.face.problems import Spoof

FRAMES = 4
# One odd frame must not refuse a live person, nor may a mask or a loop wait for four lucky ones.
MAX_SPOOF_FRAMES = 8
MAX_REPEATED_FRAMES = 3

SameFace = Callable[[Face, Face], bool]


class Burst:
    """Starts again whenever the face is lost, replaced by another, or fails a spoof check."""

    def __init__(self, same_face: SameFace, frames: int = FRAMES) -> None:
        self._same_face, self._frames = same_face, frames
        self._faces: list[Face] = []
        self._spoofs: list[Spoof] = []

    def add(self, sighting: Sighting) -> list[Face] | None:
        """The burst, when this frame completes one."""
        face = sighting.face
        if isinstance(sighting.problem, Spoof):
            self._spoofs.append(sighting.problem)
            face = None
        first_and_last = self._faces[:1] + self._faces[1:][-1:]
        if face is None or not all(self._same_face(earlier, face) for earlier in first_and_last):
            self._faces = []
        if face is not None and sighting.usable:
            self._faces.append(face)
        if len(self._faces) < self._frames:
            return None
        faces, self._faces = self._faces, []
        return faces

    @property
    def progress(self) -> float:
        return len(self._faces) / self._frames

    @property
    def spoof(self) -> Reason | None:
        """Why the attempt should end now, once too many frames have failed."""
        repeats, spoofs = (MAX_REPEATED_FRAMES, MAX_SPOOF_FRAMES) if self._frames > 1 else (1, 1)
        if self._spoofs.count(Spoof.REPEATED_FRAMES) >= repeats:
            return Reason.REPEATED_FRAMES
        return Reason.SPOOF if len(self._spoofs) >= spoofs else None
