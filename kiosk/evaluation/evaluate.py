"""From a protocol to its figures. Nothing is learned from the data set: the matcher and threshold are as shipped."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from kiosk.access.policy import MARGIN, Policy
from kiosk.evaluation.acquire import Acquirer, Failure, Progress, cores
from kiosk.evaluation.identification import ClosedSet, OpenSet, build_gallery, closed_set, open_set, open_set_size
from kiosk.evaluation.intervals import Rate, draw_people, share
from kiosk.evaluation.protocols import Protocol
from kiosk.evaluation.rates import Distribution
from kiosk.evaluation.scores import score_matrix
from kiosk.evaluation.verification import Verification, pair_trials, verify
from kiosk.matching.recognizer import Recognizer

SEED = 0  # the same data always give the same gallery and intervals


@dataclass(frozen=True)
class Figures:
    matcher: str
    model_id: str
    protocol: str
    people: int
    captures: int
    threshold: float
    failure_to_acquire: Rate | None
    failure_reasons: dict[str, int]
    verification: Verification
    closed_set: ClosedSet
    open_set: OpenSet


@dataclass(frozen=True, eq=False)
class Evaluation:
    figures: Figures
    matrix: np.ndarray
    genuine: Distribution
    impostor: Distribution
    failures: dict[str, str]  # capture's name → reason


def evaluate(
    protocol: Protocol, acquirer: Acquirer, progress: Progress, references: int = 1, gallery_size: int | None = None
) -> Evaluation:
    dataset, recognizer, labels = protocol.dataset, acquirer.recognizer, protocol.dataset.labels
    gallery = build_gallery(protocol, references)
    size = open_set_size(gallery, labels, gallery_size)

    results = acquirer.run(Recognizer.encode, dataset, progress)
    failures = {name: got.reason for name, got in zip(dataset.names, results, strict=True) if isinstance(got, Failure)}
    templates = [None if isinstance(got, Failure) else got for got in results]
    matrix = score_matrix(templates, recognizer.scores, acquirer.workers or cores())
    del results, templates

    rng = np.random.default_rng(SEED)
    draws = draw_people(int(labels.max()) + 1, rng)
    enrolled = rng.permutation(len(gallery.people))[:size]
    genuine, impostor = pair_trials(protocol, matrix)
    threshold = float(recognizer.threshold)
    # Only the default matcher's scores are on a scale that tells how to tighten for more chances.
    search = (Policy(threshold).needed(size * references), MARGIN) if recognizer.opens_doors else (threshold, 0.0)
    figures = Figures(
        matcher=acquirer.matcher,
        model_id=recognizer.model_id,
        protocol=protocol.name,
        people=draws.shape[1],
        captures=len(labels),
        threshold=threshold,
        failure_to_acquire=share(np.array([name in failures for name in dataset.names]), labels, draws),
        failure_reasons=dict(Counter(failures.values()).most_common()),
        verification=verify(genuine, impostor, threshold, draws),
        closed_set=closed_set(gallery, labels, matrix, draws),
        open_set=open_set(gallery, labels, matrix, draws, enrolled, *search),
    )
    return Evaluation(figures, matrix, genuine.compared, impostor.compared, failures)
