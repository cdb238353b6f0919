"""One-to-many error rates: closed-set ranks, and open-set search."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kiosk.errors import KioskError
from kiosk.evaluation import rates
from kiosk.evaluation.intervals import Measure, Rate, Trials, rate, resample_all, share
from kiosk.evaluation.protocols import Protocol
from kiosk.evaluation.verification import false_rejects

FPIR_POINT = 0.01


@dataclass(frozen=True, eq=False)
class Gallery:
    """`references` (people, how many each) and `probes` index the captures."""

    people: np.ndarray
    references: np.ndarray
    probes: np.ndarray


@dataclass(frozen=True)
class ClosedSet:
    gallery_size: int
    rank_1: Rate | None
    cmc: list[float]


@dataclass(frozen=True)
class OpenSet:
    """FPIR is strangers given a name, of those searched. FNIR is enrolled people not given theirs, misses included."""

    gallery_size: int
    threshold: float
    fpir: Rate | None
    fnir: Rate | None
    fnir_at_1_percent_fpir: Rate | None


def build_gallery(protocol: Protocol, references: int) -> Gallery:
    """Each person's first captures are their references, and those that the protocol pairs with all of them probes."""
    labels = protocol.dataset.labels
    people, chosen, probes = [], [], []
    for person in np.unique(labels):
        own = np.flatnonzero(labels == person)
        later = own[references:][protocol.pairs[np.ix_(own[:references], own[references:])].all(axis=0)]
        if len(later) or (len(own) >= references and protocol.is_complete):
            people.append(person)
            chosen.append(own[:references])
            probes += list(later)
    return Gallery(np.array(people, int), np.array(chosen, int).reshape(-1, references), np.array(probes, int))


def _person_scores(matrix: np.ndarray, probes: np.ndarray, references: np.ndarray) -> np.ndarray:
    """(probes, people): the score of each person's best reference."""
    return np.fmax.reduce(matrix[probes[:, None, None], references], axis=2)


def closed_set(gallery: Gallery, labels: np.ndarray, matrix: np.ndarray, draws: np.ndarray) -> ClosedSet:
    owners = labels[gallery.probes]
    ranks = rates.ranks(_person_scores(matrix, gallery.probes, gallery.references), owners, gallery.people)
    cmc = [float(np.mean(ranks <= rank)) for rank in range(1, min(len(gallery.people), 20) + 1) if len(ranks)]
    return ClosedSet(len(gallery.people), share(ranks == 1, owners, draws), cmc)


def open_set_size(gallery: Gallery, labels: np.ndarray, wanted: int | None) -> int:
    """Half of the people unless stated; someone must be left over to be a stranger."""
    most = min(len(gallery.people), int(labels.max()))
    if wanted is not None and wanted > most:
        raise KioskError(f"--gallery-size: at most {most} of these people can be enrolled, leaving some as strangers")
    return wanted or min(most, (int(labels.max()) + 1) // 2)


def open_set(
    gallery: Gallery,
    labels: np.ndarray,
    matrix: np.ndarray,
    draws: np.ndarray,
    enrolled: np.ndarray,
    threshold: float,
    margin: float = 0,
) -> OpenSet:
    """`enrolled` indexes the gallery's people, and all captures of everyone else are strangers.

    A search names its best person if they reach the threshold, and lead the next one by the margin.
    """
    people, references = gallery.people[enrolled], gallery.references[enrolled]
    probes = gallery.probes[np.isin(labels[gallery.probes], people)]
    strangers = np.flatnonzero(~np.isin(labels, people))

    def best(scores: np.ndarray) -> np.ndarray:
        top = np.fmax.reduce(scores, axis=1, initial=np.nan)
        return np.where(np.sum(scores > top[:, None] - margin, axis=1) > 1, -np.inf, top)

    scores = _person_scores(matrix, probes, references)
    named_rightly = rates.ranks(scores, labels[probes], people) == 1
    mated = Trials(np.where(named_rightly, best(scores), np.nan), labels[probes])
    others = Trials(best(_person_scores(matrix, strangers, references)), labels[strangers])

    def fnir(fixed: float | None, own: rates.Distribution, other: rates.Distribution, missed: int) -> float:
        return false_rejects(own, missed, other.threshold(FPIR_POINT) if fixed is None else fixed)

    measures: dict[str, Measure] = {
        "fpir": lambda _, other, missed: other.accepted(threshold),
        "fnir": partial(fnir, threshold),
        "tuned": partial(fnir, None),
    }
    found = resample_all(measures, mated, others, draws)
    units, searched = len(np.unique(labels[probes])), len(others.compared.scores)
    return OpenSet(
        gallery_size=len(people),
        threshold=threshold,
        fpir=rate(*found["fpir"], others.units, searched),
        fnir=rate(*found["fnir"], units, mated.tried),
        fnir_at_1_percent_fpir=rate(*found["tuned"], units, mated.tried) if searched * FPIR_POINT >= 1 else None,
    )
