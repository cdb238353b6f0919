"""The frames of an attempt's earlier bursts, kept for as long as they can only be of the face now in view."""

import numpy as np

from kiosk.access.burst import FRAMES, SameFace
from kiosk.face.face import Face, Sighting
from kiosk.face.problems import Spoof

MOST_FRAMES = 3 * FRAMES
LEAP_MM = 40  # from one frame to the next: further, and it may be another head


class EarlierFrames:
    def __init__(self, same_face: SameFace) -> None:
        self._same_face = same_face
        self._faces: list[Face] = []
        self._place_mm = np.full(3, np.inf)

    def follow(self, sighting: Sighting) -> None:
        """Call this for every frame, in pauses too."""
        if sighting.face is None or isinstance(sighting.problem, Spoof):
            self._faces = []
            return
        before_mm, self._place_mm = self._place_mm, sighting.face.pose.origin_mm
        if np.linalg.norm(self._place_mm - before_mm) > LEAP_MM:
            self._faces = []

    def extended(self, burst: list[Face]) -> list[Face]:
        """The latest frames, up to and with that burst."""
        if self._faces and not self._same_face(self._faces[-1], burst[0]):
            self._faces = []
        self._faces = (self._faces + burst)[-MOST_FRAMES:]
        return self._faces
