"""Error rates from scores. Higher is more alike, a score at the threshold is accepted, and NaN marks a pair with a
capture that could not be acquired."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np

Labels = Sequence[object] | np.ndarray


class Distribution:
    """Ascending scores with no NaN, each of which counts `weights` times. Shares of an empty one are NaN."""

    def __init__(self, scores: np.ndarray, weights: np.ndarray | None = None) -> None:
        self.scores = scores
        self._before = np.arange(len(scores) + 1) if weights is None else np.append(0, np.cumsum(weights))
        self.total = float(self._before[-1]) or np.nan

    @classmethod
    def of(cls, scores: np.ndarray) -> "Distribution":
        scores = np.asarray(scores)
        return cls(np.sort(scores[~np.isnan(scores)]))

    def rejected(self, threshold: float | np.ndarray) -> np.ndarray:
        # A threshold of a wider type would make NumPy convert every score, on every call.
        return self._before[np.searchsorted(self.scores, np.asarray(threshold, self.scores.dtype))] / self.total

    def accepted(self, threshold: float | np.ndarray) -> np.ndarray:
        return 1 - self.rejected(threshold)

    def threshold(self, share: float) -> float:
        """The lowest threshold that accepts at most that share."""
        if np.isnan(self.total):
            return np.nan
        allowed = int(share * self.total + 1e-9)
        last_refused = np.searchsorted(self._before, int(self.total) - allowed) - 1
        return float(np.nextafter(self.scores[last_refused], np.inf)) if last_refused >= 0 else -np.inf

    def crossing(self, impostor: "Distribution") -> float:
        """The equal error rate, with these as the genuine scores: the least that the worse of FMR and FNMR can be."""
        if np.isnan(self.total + impostor.total):
            return np.nan
        first = bisect_left(self.scores, True, key=lambda score: bool(self.rejected(score) >= impostor.accepted(score)))
        around = np.append(self.scores[max(first - 1, 0) : first + 1], np.inf)
        return float(np.maximum(self.rejected(around), impostor.accepted(around)).min())


def split_pairs(scores: np.ndarray, people: Labels) -> tuple[np.ndarray, np.ndarray]:
    """The genuine and the impostor scores of a square matrix, each unordered pair once."""
    same = np.equal.outer(np.asarray(people), np.asarray(people))
    return scores[np.triu(same, 1)], scores[np.triu(~same, 1)]


def threshold_at(impostor: np.ndarray, fmr: float) -> float:
    """The lowest threshold that keeps false matches within `fmr` of the pairs that were compared."""
    return Distribution.of(impostor).threshold(fmr)


def true_accept_rate(genuine: np.ndarray, impostor: np.ndarray, fmr: float = 1e-3) -> float:
    """The share of all genuine pairs accepted at that FMR, so that a missed face is an error."""
    return float(np.mean(genuine >= threshold_at(impostor, fmr)))


def equal_error_rate(genuine: np.ndarray, impostor: np.ndarray) -> float:
    return Distribution.of(genuine).crossing(Distribution.of(impostor))


def ranks(scores: np.ndarray, probe_people: Labels, reference_people: Labels) -> np.ndarray:
    """Per probe (row), the place of its person's best reference: 1 is first, a tie loses, and a miss is infinite."""
    own = np.equal.outer(np.asarray(probe_people), np.asarray(reference_people))
    best = np.max(scores, axis=1, where=own & ~np.isnan(scores), initial=-np.inf)
    return np.where(np.isfinite(best), 1.0 + np.sum((scores >= best[:, None]) & ~own, axis=1), np.inf)


def rank_one(scores: np.ndarray, people: Labels) -> float:
    """Closed-set identification on a square matrix: each person's first capture is the gallery, the rest are probes."""
    people = np.asarray(people)
    gallery = np.unique(people, return_index=True)[1]
    probes = np.setdiff1d(np.arange(len(people)), gallery)
    return float(np.mean(ranks(scores[np.ix_(probes, gallery)], people[probes], people[gallery]) == 1))
