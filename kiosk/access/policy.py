"""What a score must reach, so that a whole attempt keeps the false-match rate that one comparison has.

A matcher's scores are on a log10 scale: one unit more means ten times fewer false matches. By the union bound,
k chances to match cost log10(k), however they depend on one another.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kiosk.access.verdicts import Decision, Reason

FMR = 1e-4  # of one comparison at the matcher's threshold, and so of one attempt
TRY_SHARES = (0.6, 0.2, 0.2)  # of that rate, for each try of a live attempt; most people pass on the first
MARGIN = 1.0  # a search's best person must be ten times less likely a false match than the next one


@dataclass(frozen=True)
class Policy:
    threshold: float  # for one comparison

    def needed(self, references: int, share: float = 1.0) -> float:
        return self.threshold + math.log10(max(references, 1) / share)

    def verify(self, person: str, scores: np.ndarray, share: float = 1.0) -> Decision:
        """`scores` has one for each of the person's looks."""
        score, needed = float(scores.max()), self.needed(len(scores), share)
        return Decision(Reason.MATCH if score >= needed else Reason.NO_MATCH, person, score, needed)

    def identify(self, owners: Sequence[str], scores: np.ndarray, share: float = 1.0) -> Decision:
        """`owners` names the person behind each score."""
        needed = self.needed(len(scores), share)
        if not len(scores):
            return Decision(Reason.UNKNOWN_FACE, threshold=needed)
        best = int(scores.argmax())
        score = float(scores[best])
        if not score >= needed:
            return Decision(Reason.UNKNOWN_FACE, None, score, needed)
        if any(owners[rival] != owners[best] for rival in np.flatnonzero(scores > score - MARGIN).tolist()):
            return Decision(Reason.AMBIGUOUS, None, score, needed)
        return Decision(Reason.MATCH, owners[best], score, needed)

    def alike(self, owners: Sequence[str], scores: np.ndarray, most: int = 5) -> list[str]:
        """Who may have this face already, best first. About one new face in a hundred draws a false warning."""
        found = np.flatnonzero(scores >= max(self.threshold, self.needed(len(scores)) - 2))
        return list(dict.fromkeys(owners[at] for at in found[np.argsort(-scores[found])]))[:most]
