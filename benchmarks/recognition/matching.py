"""True accepts at 0.1% FMR on unseen simulated people, for each matcher. A missed face is an error."""

from functools import partial

import numpy as np

from benchmarks.recognition.common import each, encode, heading, recognizer, row, score_matrix, visit
from kiosk.evaluation.rates import split_pairs, threshold_at, true_accept_rate
from kiosk.matching import MATCHERS
from kiosk.simulation.sessions import Setting

PEOPLE, VISITS = 150, 4
SENSORS = (("scanner", 1), ("d415", 4), ("d435", 4))


def templates(sensor: str, setting: Setting, index: int) -> list[np.ndarray | None]:
    capture = visit(sensor, setting, 20_000 + index // VISITS, index % VISITS).capture
    return [encode(capture, matcher) for matcher in MATCHERS]


def interval(matrix: np.ndarray, threshold: float) -> str:
    """95%, resampling people, with the threshold held still."""
    own = np.array([matrix[start : start + VISITS, start : start + VISITS] for start in range(0, len(matrix), VISITS)])
    rates = (own[:, *np.triu_indices(VISITS, 1)] >= threshold).mean(axis=1)
    low, high = np.quantile(np.random.default_rng(0).choice(rates, (2000, len(rates))).mean(axis=1), [0.025, 0.975])
    return f"{low:.1%}–{high:.1%}"


def main(share: float) -> None:
    heading("Simulated people", "Sensor, frames", *MATCHERS, "95% interval of default", "Accepted as shipped")
    people = np.arange(round(PEOPLE * share) * VISITS) // VISITS
    for population in "ict", "unfamiliar":
        for sensor, frames in SENSORS:
            encoded = each(partial(templates, sensor, Setting(frames, population)), len(people))
            matrices = [score_matrix([one[at] for one in encoded], matcher) for at, matcher in enumerate(MATCHERS)]
            rates = [f"{true_accept_rate(*split_pairs(matrix, people)):.1%}" for matrix in matrices]
            genuine, impostor = split_pairs(matrices[0], people)
            shipped = f"{np.mean(genuine >= recognizer().threshold):.1%}"
            row(
                [
                    population,
                    f"{sensor}, {frames}",
                    *rates,
                    interval(matrices[0], threshold_at(impostor, 1e-3)),
                    shipped,
                ]
            )
