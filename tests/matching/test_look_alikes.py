"""What look-alikes have in common, through their dress or through the sensor, must not count as likeness."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.recognition.common import encode, score_matrix, visit
from kiosk.simulation.dress import DARK_EYES, DARK_MOUTH
from kiosk.simulation.sessions import Setting

CROWD = Setting(population="lookalike", kin=7, turn_deg=15, bystanders=0, window_mm=140)


def false_matches(recognizer, setting, people):
    matrix = score_matrix([encode(visit("tof", setting, 31_000 + who).capture) for who in range(people)])
    scores = matrix[np.triu(~np.isnan(matrix), 1)]
    assert len(scores) > people**2 / 4.5
    return np.sum(scores >= recognizer.threshold)


@pytest.mark.parametrize("style", [DARK_EYES, DARK_MOUTH], ids=["eyes", "mouth"])
def test_those_who_black_out_the_same_part_stay_apart(shared, recognizer, style):
    """The matcher fills a gap with a guess, and two guesses agree."""
    assert false_matches(recognizer, replace(CROWD, style=style), 150) <= 3  # 1 in 10,000 seldom gives more


def test_those_whose_crops_lost_the_principal_point_stay_apart(shared, recognizer):
    """Such a face is sheared, which makes it flatter and so more like the next."""
    setting = replace(CROWD, kin=122, turn_deg=8, off_axis=(0.05, -0.3))
    assert false_matches(recognizer, setting, 300) <= 9  # 1 in 10,000 seldom gives more
