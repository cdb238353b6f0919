"""From a frame to the face in front: scout, cut out, register, ray-cast, inspect."""

from collections.abc import Iterable, Iterator

import numpy as np

from kiosk.capture.frame import RangeImage
from kiosk.face import inspector, scout
from kiosk.face.face import Face, Sighting
from kiosk.face.inspector import Inspector, Kind
from kiosk.face.patch import cut_patch
from kiosk.face.problems import Hint
from kiosk.face.quality import assess
from kiosk.face.reference import Reference
from kiosk.face.register import Fit, Registrar
from kiosk.face.scout import Candidate, Scout
from kiosk.graphs import ModelFolder

SIDE_BY_SIDE_MM = 80  # two faces nearer in depth than this: neither is in front
HEAD_MM = 120
EVIDENCE_NATS = 4  # the two networks' log odds together; on simulated clutter, 1 scene in 200 reaches this
TRACKABLE_MM = 8  # after a longer move, the short fit may not have settled


class FaceFinder:
    def __init__(self, folder: ModelFolder) -> None:
        self.scout = Scout(folder.graph(scout.FILE))
        self.registrar = Registrar(Reference.load(folder))
        self.inspector = Inspector(folder.graph(inspector.FILE))

    def look(self, frame: RangeImage, previous: Face | None = None) -> Sighting:
        if previous and (face := self._follow(frame, previous)) and not assess(face, frame.depth_mm.shape):
            return Sighting(face, None)
        for candidates in self.scout.candidates(frame):
            for index, candidate in enumerate(candidates):
                if face := self._confirm(frame, candidate):
                    crowded = any(self._beside(frame, face, other) for other in candidates[index + 1 :])
                    return Sighting(face, Hint.ONE_AT_A_TIME if crowded else assess(face, frame.depth_mm.shape))
        return Sighting(None, Hint.NO_FACE)

    def track(self, frames: Iterable[RangeImage]) -> Iterator[Sighting]:
        """Look at each frame of a burst, starting from the face in the one before."""
        face = None
        for frame in frames:
            sighting = self.look(frame, face)
            face = sighting.face
            yield sighting

    def _examine(self, frame: RangeImage, start: Fit) -> Face | None:
        patch = cut_patch(frame, start.pose)
        fit = self.registrar.fit(patch, start)
        surface = self.registrar.surface(patch, fit.pose)
        finding = self.inspector(surface)
        return Face(frame.camera, patch, fit, surface, finding) if finding.chances[Kind.NOT_A_FACE] < 0.5 else None

    def _confirm(self, frame: RangeImage, candidate: Candidate) -> Face | None:
        """The less sure the scout was, the surer the inspector must be."""
        face = self._examine(frame, Fit(candidate.pose))
        doubt = 1 / (1 + np.exp(EVIDENCE_NATS - candidate.logit))
        return face if face and face.finding.chances[Kind.NOT_A_FACE] < doubt else None

    def _follow(self, frame: RangeImage, previous: Face) -> Face | None:
        face = self._examine(frame, previous.fit)
        return face if face and np.abs(face.landmarks_mm - previous.landmarks_mm).max() < TRACKABLE_MM else None

    def _beside(self, frame: RangeImage, face: Face, other: Candidate) -> bool:
        apart_mm = other.pose.origin_mm - face.pose.origin_mm
        near = abs(apart_mm[2]) < SIDE_BY_SIDE_MM and np.linalg.norm(apart_mm) > HEAD_MM
        return bool(near and self._confirm(frame, other))
