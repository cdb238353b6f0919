"""One-to-one error rates."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from kiosk.evaluation.intervals import Measure, Rate, Trials, rate, resample_all
from kiosk.evaluation.protocols import Protocol
from kiosk.evaluation.rates import Distribution

OPERATING_POINTS = (1e-2, 1e-3, 1e-4)


@dataclass(frozen=True)
class Verification:
    """FMR, FNMR and EER are over the pairs compared. FRR and true accepts also count missed faces as errors."""

    genuine_pairs: int
    impostor_pairs: int
    fmr: Rate | None
    fnmr: Rate | None
    frr: Rate | None
    eer: Rate | None
    tar_at_fmr: dict[str, Rate | None]


def pair_trials(protocol: Protocol, matrix: np.ndarray) -> tuple[Trials, Trials]:
    """The genuine and the impostor pairs."""
    labels = protocol.dataset.labels.astype(np.int16)
    same = labels[:, None] == labels
    first, second = np.broadcast_arrays(labels[:, None], labels)
    genuine, impostor = np.triu(protocol.pairs & same), np.triu(protocol.pairs & ~same)
    return Trials(matrix[genuine], first[genuine]), Trials(matrix[impostor], first[impostor], second[impostor])


def false_rejects(genuine: Distribution, missed: int, threshold: float) -> float:
    """The share of genuine trials that were refused or never compared."""
    if np.isnan(genuine.total):
        return 1.0 if missed else np.nan
    if np.isnan(threshold):
        return np.nan
    return float((genuine.rejected(threshold) * genuine.total + missed) / (genuine.total + missed))


def true_accepts(fmr: float, genuine: Distribution, impostor: Distribution, missed: int) -> float:
    return 1 - false_rejects(genuine, missed, impostor.threshold(fmr))


def verify(genuine: Trials, impostor: Trials, threshold: float, draws: np.ndarray) -> Verification:
    measures: dict[str, Measure] = {
        "fmr": lambda _, others, missed: others.accepted(threshold),
        "fnmr": lambda own, _, missed: own.rejected(threshold),
        "frr": lambda own, _, missed: false_rejects(own, missed, threshold),
        "eer": lambda own, others, missed: own.crossing(others),
    }
    # An FMR below one in the number of impostor pairs cannot be told from zero.
    reached = [fmr for fmr in OPERATING_POINTS if fmr * impostor.compared.total >= 1]
    measures |= {str(fmr): partial(true_accepts, fmr) for fmr in reached}
    found = resample_all(measures, genuine, impostor, draws)
    return Verification(
        genuine_pairs=genuine.tried,
        impostor_pairs=impostor.tried,
        fmr=rate(*found["fmr"], impostor.units, len(impostor.compared.scores)),
        fnmr=rate(*found["fnmr"], genuine.units, len(genuine.compared.scores)),
        frr=rate(*found["frr"], genuine.units, genuine.tried),
        eer=rate(*found["eer"], genuine.units),
        tar_at_fmr={
            str(fmr): rate(*found[str(fmr)], genuine.units, genuine.tried) if fmr in reached else None
            for fmr in OPERATING_POINTS
        },
    )
