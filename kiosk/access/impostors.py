"""What the scores between different enrolled people say about the false-match rate at this site."""

import math
from dataclasses import dataclass, field

import numpy as np

from kiosk.access.policy import FMR

SAMPLE_PEOPLE = 1000  # half a million pairs, of which 50 may be expected to pass
MIN_PAIRS = 15
MIN_EVIDENCE = 3  # one or two close pairs are twins, or someone enrolled twice
NEAR = 1.0  # scores further below the threshold say too little about what happens at it
REACH = 3.0  # decades that an estimate may go beyond the rate that was seen: a few pairs cannot vouch for more
MAX_TIGHTENING = 3.0  # past this, the sensor or the gallery needs attention, and the health page says so
_Z_99 = 2.326


@dataclass(frozen=True)
class Survey:
    pairs: int = 0
    rate_one_at: float | None = None  # the score at which the tail, extended as a log10 scale, reaches a rate of 1
    tightening: float = 0.0
    sample: list[float] = field(default_factory=list)

    def fmr(self, threshold: float) -> float | None:
        return None if self.rate_one_at is None else 10 ** min(0.0, self.rate_one_at - threshold)


def survey(scores: np.ndarray, threshold: float) -> Survey:
    """`scores` is (people, people), from one look of each. `threshold` is the matcher's own."""
    first, second = np.triu_indices(len(scores), 1)
    values = scores[first, second]
    sample = [round(float(value), 2) for value in values[:: max(1, len(values) // 500)]]
    if len(values) < MIN_PAIRS:
        return Survey(len(values), sample=sample)
    rank = min(10, len(values) // MIN_PAIRS)
    rate_one_at = max(float(np.partition(values, -rank)[-rank]), threshold - REACH) + math.log10(rank / len(values))
    return Survey(len(values), rate_one_at, _tightening(values, first, second, threshold), sample)


def _tightening(values: np.ndarray, first: np.ndarray, second: np.ndarray, threshold: float) -> float:
    """What brings the rate back to the promised one, judged at the score where it is most surely too high.

    Nothing is added unless even the lower 99% bound of that rate is too high. Only pairs that share nobody are
    counted, so that one odd enrolment is not taken for many findings.
    """
    high = np.flatnonzero(values >= threshold - NEAR)
    counted: set[int] = set()
    surest = needed = threshold
    for at in high[np.argsort(-values[high])][: 10 * SAMPLE_PEOPLE]:
        if first[at] not in counted and second[at] not in counted:
            counted |= {first[at], second[at]}
            count, score, allowed = len(counted) // 2, float(values[at]), FMR * len(values)
            if count >= MIN_EVIDENCE and (excess := _at_least(count) / allowed) > 1:
                surest, needed = max(
                    (surest, needed), (score + math.log10(excess), score + math.log10(count / allowed))
                )
    return min(needed - threshold, MAX_TIGHTENING)


def _at_least(count: int) -> float:
    """The lower bound on a Poisson mean, in Wilson and Hilferty's approximation."""
    return count * (1 - 1 / (9 * count) - _Z_99 / (3 * math.sqrt(count))) ** 3
