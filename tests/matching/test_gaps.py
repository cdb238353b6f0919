"""The matcher fills a gap in a face with a guess. Two guesses agree, and that must not count as likeness."""

import numpy as np
import pytest

from benchmarks.recognition.common import encode, score_matrix, visit
from kiosk.simulation.dress import DARK_EYES, DARK_MOUTH
from kiosk.simulation.sessions import Setting


@pytest.mark.parametrize("style", [DARK_EYES, DARK_MOUTH], ids=["eyes", "mouth"])
def test_look_alikes_who_black_out_the_same_part_stay_apart(shared, recognizer, style):
    setting = Setting(population="lookalike", kin=7, turn_deg=15, bystanders=0, window_mm=140, style=style)
    matrix = score_matrix([encode(visit("tof", setting, 31_000 + who).capture) for who in range(150)])
    scores = matrix[np.triu(~np.isnan(matrix), 1)]
    assert len(scores) > 5000
    assert np.sum(scores >= recognizer.threshold) <= 3  # a rate of 1 in 10,000 seldom gives more
