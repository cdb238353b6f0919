"""The statistics, on made-up scores whose answers are known."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest

from kiosk.errors import KioskError
from kiosk.evaluation import identification, rates
from kiosk.evaluation.dataset import DataSet
from kiosk.evaluation.intervals import Trials, draw_people, share
from kiosk.evaluation.protocols import choose_protocol
from kiosk.evaluation.scores import score_matrix, write_scores
from kiosk.evaluation.table import percent
from kiosk.evaluation.verification import pair_trials, verify


def protocol_of(people, each, folders=("x",), **options):
    owners = [f"{person:03}" for person in range(people) for _ in range(each)]
    names = [f"{owner}/{folders[at % each % len(folders)]}-{at % each}" for at, owner in enumerate(owners)]
    return choose_protocol(DataSet(Path("/set"), names, owners), **options)


def scores_of(protocol, spread, rng):
    labels = protocol.dataset.labels
    templates = rng.normal(size=(labels.max() + 1, 8))[labels] + spread * rng.normal(size=(len(labels), 8))
    return score_matrix(list(templates), lambda a, b: -np.linalg.norm(a[:, None] - b, axis=2))


def verified(protocol, matrix, threshold):
    draws = draw_people(protocol.dataset.labels.max() + 1, np.random.default_rng(0))
    return verify(*pair_trials(protocol, matrix), threshold, draws)


def test_rates_agree_with_plain_counting():
    protocol = protocol_of(40, 4)
    matrix = scores_of(protocol, 0.5, np.random.default_rng(1))
    matrix[3] = matrix[:, 3] = np.nan
    genuine, impostor = rates.split_pairs(matrix, protocol.dataset.people)
    found = verified(protocol, matrix, -2.0)
    assert (found.fmr.count, found.fmr.total) == (np.sum(impostor >= -2), len(impostor) - 156)
    assert (found.fnmr.count, found.fnmr.total) == (np.sum(genuine < -2), 237)
    assert (found.frr.count, found.frr.total) == (found.fnmr.count + 3, 240)
    assert found.eer.value == pytest.approx(rates.equal_error_rate(genuine, impostor))
    assert found.tar_at_fmr["0.001"].value == pytest.approx(rates.true_accept_rate(genuine, impostor))
    assert found.eer.low < found.eer.value < found.eer.high


def test_errors_that_come_from_one_person_widen_the_interval():
    people = np.repeat(np.arange(100), 50)
    draws = draw_people(100, np.random.default_rng(0))
    together, apart = share(people < 10, people, draws), share(np.arange(5000) % 10 == 0, people, draws)
    assert together.value == apart.value == 0.1
    assert together.high - together.low > 0.09 > 0.01 > apart.high - apart.low


def test_no_error_among_few_people_is_not_a_rate_of_zero():
    protocol = protocol_of(6, 10)
    found = verified(protocol, scores_of(protocol, 0.01, np.random.default_rng(2)), -0.5)
    assert (found.fmr.value, found.fnmr.value) == (0, 0)
    assert found.fmr.high == pytest.approx(1 - 0.025 ** (1 / 15))
    assert found.fnmr.high == pytest.approx(1 - 0.025 ** (1 / 6))
    assert found.tar_at_fmr["0.0001"] is None


def test_a_thinned_resample_keeps_the_tail_exact_and_the_middle_close():
    rng = np.random.default_rng(3)
    scores, (first, second) = rng.normal(size=300_000), rng.integers(0, 50, (2, 300_000))
    draw = draw_people(50, rng)[0]
    thinned = Trials(scores, first, second).resample(draw)
    for threshold, tolerance in ((3.0, 0.02), (0.0, 0.03)):
        exact = np.average(scores >= threshold, weights=draw[first] * draw[second])
        assert thinned.accepted(threshold) == pytest.approx(exact, rel=tolerance)


def test_ekenels_gallery_is_two_early_captures_and_its_probes_the_later_ones():
    folders = ("Spring2003", "Spring2003", "Spring2004")
    gallery = identification.build_gallery(protocol_of(2, 3, folders, cross_semester=True), references=2)
    assert (gallery.references.tolist(), gallery.probes.tolist()) == ([[0, 1], [3, 4]], [2, 5])


def test_open_set_search_counts_wrong_names_low_scores_and_misses():
    protocol = protocol_of(3, 4)
    labels, gallery = protocol.dataset.labels, identification.build_gallery(protocol, 1)
    matrix = np.where(labels[:, None] == labels, 5.0, 0.0)
    matrix[1, 4], matrix[2, 0], matrix[5], matrix[9, 0] = 6, 1, np.nan, 3  # misnamed, too low, missed, a stranger
    draws = draw_people(3, np.random.default_rng(0))
    found = identification.open_set(gallery, labels, matrix, draws, np.array([0, 1]), 2.0)
    assert (found.fnir.count, found.fnir.total, found.fpir.count, found.fpir.total) == (3, 6, 1, 4)
    cautious = identification.open_set(gallery, labels, matrix, draws, np.array([0, 1]), 2.0, margin=4)
    assert (cautious.fnir.count, cautious.fpir.count, cautious.fpir.total) == (3, 0, 4)
    assert identification.closed_set(gallery, labels, matrix, draws).cmc == pytest.approx([7 / 9, 8 / 9, 8 / 9])
    with pytest.raises(KioskError, match="at most 2"):
        identification.open_set_size(gallery, labels, 3)


def test_the_csv_has_each_pair_once_and_no_formula():
    protocol = choose_protocol(DataSet(Path("/set"), ["=a/1", '=a/2,"x"', "b/1"], ["=a", "=a", "b"]))
    matrix = score_matrix([np.array([1.0]), np.array([2.5]), None], lambda a, b: a @ b.T)
    file = io.StringIO()
    write_scores(file, protocol, matrix, 2.5)
    assert list(csv.reader(io.StringIO(file.getvalue()))) == [
        ["a", "b", "genuine", "score", "accepted"],
        ["./=a/1", './=a/2,"x"', "1", "2.5", "1"],
        ["./=a/1", "b/1", "0", "", "0"],
        ['./=a/2,"x"', "b/1", "0", "", "0"],
    ]


@pytest.mark.parametrize(
    ("value", "text"), [(0, "0%"), (4e-7, "0.00004%"), (0.5, "50%"), (0.99996, "99.996%"), (1, "100%")]
)
def test_a_rare_error_is_not_rounded_away(value, text):
    assert percent(value) == text
