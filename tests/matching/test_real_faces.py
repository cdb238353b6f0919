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


@pytest.fixture(scope="module")
def scores(paths):
    """All frames against all, whose they are, and which are frontal."""
    matrix = score_matrix([encode(read_capture(path)) for path in paths])
    frontal = np.isin([int(path.stem) for path in paths], range(25, 30))
    return matrix, np.array([path.parent.name for path in paths]), frontal


@pytest.fixture(scope="module")
def frontal_accepted(recognizer, scores):
    matrix, people, frontal = scores
    return np.mean(split_pairs(matrix[np.ix_(frontal, frontal)], people[frontal])[0] >= recognizer.threshold)


def test_no_impostor_is_accepted_in_any_pose(recognizer, scores):
    assert np.nanmax(split_pairs(*scores[:2])[1]) < recognizer.threshold


def test_frontal_frames_are_usable_and_most_pairs_match(scores, frontal_accepted):
    matrix, _, frontal = scores
    assert np.mean(np.isfinite(matrix.diagonal()[frontal])) >= 0.95
    assert frontal_accepted > 0.65


@pytest.mark.xfail(strict=True, reason="a goal not yet met at a safe threshold; see the model card")
def test_four_in_five_frontal_pairs_match(frontal_accepted):
    assert frontal_accepted >= 0.8
