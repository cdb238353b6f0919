"""The face's part of an attempt: a few tries, each with a new burst, until one matches."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from kiosk.access.burst import FRAMES, Burst
from kiosk.access.earlier import EarlierFrames
from kiosk.access.policy import TRY_SHARES
from kiosk.access.verdicts import Decision, Reason
from kiosk.face.face import Face, Sighting
from kiosk.face.problems import Hint, Unusable
from kiosk.face.surface import Surface
from kiosk.matching.recognizer import Recognizer

PAUSE_FRAMES = 10  # between tries: a third of a second, in which the person settles and the sensor's noise moves on
HEADROOM = 1.5  # a burst that would pass its own copy by less seldom passes at all, so the person is asked closer

Judging = Callable[[np.ndarray, float], Decision]  # from a probe, and this try's share of the false-match rate


class Attempt:
    """A face swapped in starts the gathering again. Tries that were spent stay spent, or swapping would buy more."""

    def __init__(self, recognizer: Recognizer, judge: Judging, single_shot: bool = False) -> None:
        self._recognizer, self._judge = recognizer, judge
        self._burst = Burst(recognizer.same_face, 1 if single_shot else FRAMES)
        self._earlier = EarlierFrames(recognizer.same_face)
        self._shares = [1.0] if single_shot else list(TRY_SHARES)
        self._headroom = 0 if single_shot else HEADROOM
        self._pause = 0
        self._miss: Decision | None = None
        self._hint: Hint | None = None
        self.decision: Decision | None = None

    def see(self, sighting: Sighting) -> list[Face] | None:
        """A burst to `match`, when this frame completes one."""
        self._earlier.follow(sighting)
        if isinstance(sighting.problem, Hint):
            self._hint = sighting.problem
        if self._pause:
            self._pause -= 1
            return None
        faces = self._burst.add(sighting)
        if self._burst.spoof:
            self.decision = Decision(self._burst.spoof)
        return faces

    def match(self, faces: list[Face]) -> None:
        try:
            probe = self._recognizer.decisive_template(self._clearest(faces), self._headroom)
        except Unusable as unusable:  # too poor to decide on, so no try is spent
            if isinstance(unusable.problem, Hint):
                self._hint = unusable.problem
            else:
                self.decision = Decision(Reason.SPOOF)
            return
        decision = self._judge(probe, self._shares.pop(0))
        if decision.granted or not self._shares:
            self.decision = decision
        else:
            self._miss, self._pause = decision, PAUSE_FRAMES

    def _clearest(self, faces: list[Face]) -> Surface:
        """Earlier frames average noise away, but may bring back a grimace. The choice looks at no reference."""
        surface = self._recognizer.fuse(faces)
        if len(longer := self._earlier.extended(faces)) > len(faces):
            with suppress(Unusable):
                return max(self._recognizer.fuse(longer), surface, key=self._recognizer.clarity)
        return surface

    def cut_short(self, reason: Reason) -> Decision:
        """A try that missed is a failure however the attempt ends, so that walking away dodges no lockout."""
        return self._miss or Decision(reason, hint=self._hint if reason is Reason.NO_FACE else None)

    @property
    def progress(self) -> float:
        return 1.0 if self._miss else self._burst.progress
