"""The shipped threshold on six real people, to whom nothing is fitted."""

import numpy as np
import pytest

from benchmarks.recognition.common import encode, score_matrix
from kiosk import read_capture
from kiosk.evaluation.rates import split_pairs


@pytest.fixture(scope="module")
def paths(shared):
    return sorted((shared / "real" / "kinect2-people").glob("*/*.png"))


def test_faces_are_found_in_every_pose(recognizer, paths):
    assert np.mean([recognizer.look(read_capture(path).frames[0]).face is not None for path in paths]) >= 0.98


def test_impostors_are_refused_and_frontal_frames_match(recognizer, paths):
    matrix = score_matrix([encode(read_capture(path)) for path in paths])
    people = np.array([path.parent.name for path in paths])
    frontal = np.isin([int(path.stem) for path in paths], range(25, 30))
    genuine, _ = split_pairs(matrix[np.ix_(frontal, frontal)], people[frontal])
    assert np.mean(split_pairs(matrix, people)[1] >= recognizer.threshold) <= 1e-4
    assert np.mean(genuine >= recognizer.threshold) >= 0.8
    assert np.mean(np.isfinite(matrix.diagonal()[frontal])) >= 0.95
