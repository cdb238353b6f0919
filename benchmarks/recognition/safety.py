"""False matches at the shipped threshold, among simulated people on whom it was not set."""

from functools import partial

import numpy as np

from benchmarks.recognition.common import each, encode, heading, recognizer, row, score_matrix, visit
from kiosk.simulation.dress import DARK_EYES, DARK_MOUTH, MUFFLED
from kiosk.simulation.sensors import PROFILES
from kiosk.simulation.sessions import Setting

PEOPLE = 300
FIRST_KIN = 40  # lower numbers shaped the calibration, so they do not count as unseen
CROWDS = {
    "Unfamiliar people": ("unfamiliar", None),
    "Look-alikes": ("lookalike", None),
    "Look-alikes who dress alike": ("lookalike", MUFFLED),
    "Look-alikes with no depth across the eyes": ("lookalike", DARK_EYES),
    "Look-alikes with no depth across the mouth": ("lookalike", DARK_MOUTH),
}
VIEWS = {**{sensor: (sensor, None) for sensor in PROFILES}, "tof, cropped 16° off its axis": ("tof", (0.04, -0.28))}


def template(sensor: str, setting: Setting, person: int) -> np.ndarray | None:
    return encode(visit(sensor, setting, 31_000 + person).capture)


def main(share: float) -> None:
    heading("Simulated sensor", "Frames", *(f"{crowd}: false matches" for crowd in CROWDS))
    for kin, (view, (sensor, off_axis)) in enumerate(VIEWS.items(), FIRST_KIN):
        for frames in 1, 4:
            cells = []
            for population, style in CROWDS.values():
                setting = Setting(
                    frames, population, kin, turn_deg=30, bystanders=0, window_mm=140, style=style, off_axis=off_axis
                )
                matrix = score_matrix(each(partial(template, sensor, setting), PEOPLE * share))
                scores = matrix[np.triu(~np.isnan(matrix), 1)]
                cells.append(f"{np.sum(scores >= recognizer().threshold)} of {len(scores):,}")
            row([view, frames, *cells])
