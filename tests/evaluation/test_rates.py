import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk.evaluation import rates

# Few distinct values, so that ties are the normal case.
scores = st.lists(st.integers(-6, 6), min_size=1, max_size=40).map(lambda values: np.array(values, np.float32))


@given(scores, st.floats(0, 0.99))
def test_a_threshold_is_the_lowest_that_holds_the_rate(impostor, fmr):
    threshold = rates.threshold_at(impostor, fmr)
    assert np.mean(impostor >= threshold) <= fmr + 1e-9
    assert np.mean(impostor >= threshold - 0.5) > fmr


@given(scores, scores)
def test_the_equal_error_rate_agrees_with_trying_every_threshold(genuine, impostor):
    worse = [max(np.mean(genuine < threshold), np.mean(impostor >= threshold)) for threshold in range(-7, 8)]
    assert rates.equal_error_rate(genuine, impostor) == pytest.approx(min(worse))


@given(scores, st.integers(0, 99))
def test_a_weight_counts_as_repeats(values, seed):
    values = np.sort(values)
    weights = np.random.default_rng(seed).integers(0, 4, len(values))
    weights[0] += 1
    weighted, repeated = rates.Distribution(values, weights), rates.Distribution(np.repeat(values, weights))
    assert weighted.threshold(0.2) == repeated.threshold(0.2)
    assert weighted.accepted(1) == repeated.accepted(1)


def test_a_missed_face_is_a_false_reject_and_never_dilutes_false_matches():
    genuine, impostor = np.array([9, 9, 2.5, np.nan]), np.array([1, 2, 3] + [np.nan] * 97)
    assert rates.true_accept_rate(genuine, impostor, fmr=0.1) == 0.5


def test_ties_and_misses_are_not_rank_one():
    matrix = np.array([[3, 1, 2], [2, 2, 1], [np.nan, np.nan, np.nan], [5, 4, 3]])
    assert rates.ranks(matrix, list("aabc"), list("abc")).tolist() == [1, 2, np.inf, 3]


def test_a_square_matrix_gives_each_pair_once_and_first_captures_as_the_gallery():
    matrix = np.array([[0, 9, 1, 8], [9, 0, 2, 3], [1, 2, 0, 7], [8, 3, 7, 0]], float)
    genuine, impostor = rates.split_pairs(matrix, list("aabb"))
    assert (genuine.tolist(), impostor.tolist()) == ([9, 7], [1, 8, 2, 3])
    assert rates.rank_one(matrix, list("aabb")) == 0.5
