"""Hair, beards and glasses can be copied, so they must tell the matcher nothing about who someone is."""

import numpy as np
import pytest

from benchmarks.recognition.common import encode, score_matrix, visit
from kiosk.simulation.dress import Style
from kiosk.simulation.sessions import Setting

PEOPLE = 16
BARE = Style(0, fringe=False, long_hair=False, beard_mm=0, glasses=False)
SHAGGY = Style(25, fringe=True, long_hair=True, beard_mm=4, glasses=False)


@pytest.fixture(scope="module")
def scores(shared):
    """Of everyone's visits: bare, shaggy and shaggy again."""
    settings = [Setting(4, expression="neutral", bystanders=0, style=style) for style in (BARE, SHAGGY, SHAGGY)]
    visits = [visit("tof", one, 70_000 + who, at) for at, one in enumerate(settings) for who in range(PEOPLE)]
    return score_matrix([encode(one.capture) for one in visits]).reshape(3, PEOPLE, 3, PEOPLE)


def test_people_are_known_after_a_haircut_and_a_shave(recognizer, scores):
    assert np.mean(scores[0, :, 1].diagonal() >= recognizer.threshold) >= 0.75


def test_strangers_gain_nothing_by_looking_alike_in_hair(recognizer, scores):
    strangers = ~np.eye(PEOPLE, dtype=bool)
    assert np.nanmax(scores[1, :, 2][strangers]) < recognizer.threshold
    assert np.nanmedian(scores[1, :, 2].diagonal() - scores[0, :, 1].diagonal()) < 1
