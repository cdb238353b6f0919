"""The whole path from a capture to a template, and from two templates to a decision."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from kiosk.capture.frame import Capture
from kiosk.errors import KioskError
from kiosk.face.face import Face, Sighting
from kiosk.face.finder import FaceFinder
from kiosk.face.liveness import StreamGuard
from kiosk.face.problems import Hint, Spoof, Unusable
from kiosk.face.surface import Surface, merge
from kiosk.graphs import ModelFolder
from kiosk.matching import MATCHERS, VARIANTS
from kiosk.matching.default import DefaultMatcher

SAME_FACE = 0.0  # two frames of one visit almost never score below this
PROBE_HEADROOM = -1.0  # a probe that falls a little short against itself can still match a good reference


@dataclass(frozen=True)
class Comparison:
    score: float
    accepted: bool


class Recognizer:
    def __init__(self, matcher: str = "default", models: Path | str | None = None) -> None:
        if matcher not in MATCHERS + VARIANTS:
            raise KioskError(f"{matcher}: no such matcher; choose from {', '.join(MATCHERS + VARIANTS)}")
        folder = ModelFolder(models)
        self.finder, self._default, self._paper = FaceFinder(folder), DefaultMatcher(folder), None
        if matcher != "default":
            from kiosk.matching import papers

            self._paper = papers.load(matcher, folder)
        chosen = self._paper or self._default
        self.threshold: float = chosen.threshold
        self.model_id: str = chosen.model_id
        self.opens_doors = self._paper is None
        self.look, self.scores, self.template = self.finder.look, chosen.scores, self._default.template
        self._glimpses: WeakKeyDictionary[Face, np.ndarray] = WeakKeyDictionary()

    def encode(self, capture: Capture) -> np.ndarray:
        """A template. Raises `Unusable`, with the reason, if the capture should get no verdict."""
        faces = self.faces(capture)
        return self._paper.encode(faces) if self._paper else self.decisive_template(self.fuse(faces), PROBE_HEADROOM)

    def compare(self, a: np.ndarray, b: np.ndarray) -> Comparison:
        score = float(self.scores(a[None], b[None])[0, 0])
        return Comparison(score, score >= self.threshold)

    def faces(self, capture: Capture) -> list[Face]:
        """The usable face of each frame that has one. A burst in which frames repeat, or most are fakes, has none."""
        sightings: list[Sighting] = []
        guard = StreamGuard()
        for frame, sighting in zip(capture.frames, self.finder.track(capture.frames), strict=True):
            sightings.append(sighting)
            if sighting.face and len(capture.frames) > 1 and not guard.fresh(frame):
                raise Unusable(Spoof.REPEATED_FRAMES)
        usable = [sighting.face for sighting in sightings if sighting.face and sighting.usable]
        problems = [sighting.problem for sighting in sightings if sighting.face and sighting.problem]
        if len(usable) <= problems.count(Spoof.NOT_A_LIVE_SHAPE):
            raise Unusable(max(problems, key=problems.count, default=Hint.NO_FACE))
        return usable

    def surface(self, capture: Capture) -> Surface:
        """What to keep of an enrolment, so that a later model can make its own template."""
        return self.fuse(self.faces(capture))

    def fuse(self, faces: Sequence[Face]) -> Surface:
        """One surface from frames of one person. A blend of two people could match either."""
        if len(faces) > 1:
            glimpses = np.stack([self._glimpse(face) for face in faces])
            scores = self._default.scores(glimpses, glimpses)
            if np.percentile(scores, 25, axis=1, method="lower").min() < SAME_FACE:
                raise Unusable(Hint.HOLD_STILL)
        return merge([face.surface for face in faces], [face.pose for face in faces])

    def same_face(self, a: Face, b: Face) -> bool:
        """Whether two frames close in time can be one person. This computes templates."""
        return self._score(self._glimpse(a), self._glimpse(b)) >= SAME_FACE

    def _glimpse(self, face: Face) -> np.ndarray:
        if face not in self._glimpses:
            self._glimpses[face] = self.template(face.surface)
        return self._glimpses[face]

    def clarity(self, surface: Surface) -> float:
        """The score that it would get against its own copy."""
        template = self.template(surface)
        return self._score(template, template)

    def _score(self, a: np.ndarray, b: np.ndarray) -> float:
        """By the default matcher, whichever was chosen."""
        return float(self._default.scores(a[None], b[None])[0, 0])

    def decisive_template(self, surface: Surface, headroom: float = 0) -> np.ndarray:
        """Its template, unless it is so poor that even its own copy would not pass by that much."""
        template = self.template(surface)
        if not self._score(template, template) >= self._default.threshold + headroom:
            raise Unusable(Hint.CLOSER)
        return template
