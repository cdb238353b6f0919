"""95% intervals from resampling people. Pairs that share a person are not independent, so resampling pairs would
give intervals that are far too narrow."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kiosk.evaluation.rates import Distribution

RESAMPLES = 400
TAIL = 0.025
EXACT_ENDS, THINNED_MIDDLE = 20_000, 20_000  # pairs kept for resampling: rates are decided at the ends


@dataclass(frozen=True)
class Rate:
    """`count` of `total` trials, where the rate is a plain share."""

    value: float
    low: float
    high: float
    count: int | None = None
    total: int | None = None


def draw_people(people: int, rng: np.random.Generator) -> np.ndarray:
    """(RESAMPLES, people): how often each is drawn, with replacement."""
    return rng.multinomial(people, np.full(people, 1 / people), RESAMPLES)


def rate(value: float, resampled: np.ndarray, units: int, total: int | None = None) -> Rate | None:
    """None if nothing was tried. `units` counts the people, or pairs of people, behind the rate.

    Resampling cannot show an error that never occurred. So each side reaches at least as far as the exact bound for
    no event in that many independent trials.
    """
    if np.isnan(value):
        return None
    low, high = np.nanquantile(np.append(resampled, value), [TAIL, 1 - TAIL])
    unseen = TAIL ** (1 / max(units, 1))
    count = None if total is None else round(value * total)
    return Rate(float(value), float(min(low, value, unseen)), float(max(high, value, 1 - unseen)), count, total)


def share(events: np.ndarray, people: np.ndarray, draws: np.ndarray) -> Rate | None:
    """Of trials that each belong to one person."""
    if not len(events):
        return None
    happened, tried = (np.bincount(people, weights, draws.shape[1]) for weights in (events, None))
    with np.errstate(invalid="ignore"):
        return rate(events.mean(), draws @ happened / (draws @ tried), int(np.count_nonzero(tried)), len(events))


class Trials:
    """Scores that each belong to one person, or to two. A NaN is a failure to acquire."""

    def __init__(self, scores: np.ndarray, *owners: np.ndarray) -> None:
        order = np.argsort(scores)  # which puts NaN last
        compared = int(np.count_nonzero(~np.isnan(scores)))
        self.tried = len(scores)
        self.compared = Distribution(scores[order[:compared]])
        self.units = _distinct([owner[order[:compared]] for owner in owners])
        kept, self._weights = _thin(compared)
        self._scores = self.compared.scores[kept]
        self._owners = [owner[order[kept]] for owner in owners]
        self._missed = np.bincount(owners[0][order[compared:]])

    def resample(self, draw: np.ndarray) -> Distribution:
        weights = self._weights
        for owner in self._owners:
            weights = weights * draw[owner]
        return Distribution(self._scores, weights)

    def missed(self, draw: np.ndarray) -> int:
        """How many trials of one person each, in that draw, could not be compared."""
        return int(draw[: len(self._missed)] @ self._missed)


Measure = Callable[[Distribution, Distribution, int], float | np.ndarray]


def resample_all(
    measures: dict[str, Measure], genuine: Trials, impostor: Trials, draws: np.ndarray
) -> dict[str, tuple[float, np.ndarray]]:
    """Each measure of (genuine, impostor, genuine trials missed), as observed and in every draw."""

    def apply(*sample: Distribution, missed: int) -> list[float]:
        return [float(measure(sample[0], sample[1], missed)) for measure in measures.values()]

    observed = apply(genuine.compared, impostor.compared, missed=genuine.tried - len(genuine.compared.scores))
    drawn = [apply(genuine.resample(draw), impostor.resample(draw), missed=genuine.missed(draw)) for draw in draws]
    return dict(zip(measures, zip(observed, np.transpose(drawn), strict=True), strict=True))


def _distinct(owners: list[np.ndarray]) -> int:
    seen = np.zeros([int(owner.max(initial=0)) + 1 for owner in owners], bool)
    seen[tuple(owners)] = True
    return int(np.count_nonzero(seen))


def _thin(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Positions in a sorted list, and how many each stands for."""
    if count <= 2 * EXACT_ENDS + THINNED_MIDDLE:
        return np.arange(count), np.ones(count, int)
    middle = np.linspace(EXACT_ENDS, count - EXACT_ENDS, THINNED_MIDDLE, endpoint=False, dtype=int)
    edges = np.concatenate([np.arange(EXACT_ENDS), middle, np.arange(count - EXACT_ENDS, count + 1)])
    return (edges[:-1] + edges[1:]) // 2, np.diff(edges)
