"""Thresholds, with impostor scores that are exactly as likely as the scale says: P(score ≥ s) = 10^-s."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk.access import impostors
from kiosk.access.policy import TRY_SHARES, Policy


def impostor_scores(rng, *shape):
    return -np.log10(rng.random(shape))


def pairs(people, seed, shift=0.0):
    return impostor_scores(np.random.default_rng(seed), people, people) + shift


@pytest.mark.parametrize("looks", [1, 5])
def test_an_attempt_with_all_its_tries_and_looks_keeps_the_rate_of_one_comparison(looks):
    policy, attempts = Policy(threshold=2), impostor_scores(np.random.default_rng(0), 10_000, len(TRY_SHARES), looks)
    let_in = [
        any(policy.verify("1", scores, share).granted for scores, share in zip(tries, TRY_SHARES, strict=True))
        for tries in attempts
    ]
    assert np.mean(let_in) == pytest.approx(0.01, rel=0.3)
    assert (attempts.max(axis=(1, 2)) >= 2).mean() > 0.025  # had the chances not been paid for


@pytest.mark.parametrize("people", [1, 30, 1000])
def test_a_search_keeps_that_rate_at_any_size(people):
    owners, searches = list(map(str, range(people))), impostor_scores(np.random.default_rng(1), 3000, people)
    assert np.mean([Policy(threshold=2).identify(owners, scores).granted for scores in searches]) < 0.014


@pytest.mark.parametrize(
    ("owners", "scores", "reason", "person"),
    [
        ("ab", [8, 6.9], "match", "a"),
        ("ab", [8, 7.1], "ambiguous", None),
        ("aab", [8, 7.9, 0], "match", "a"),
        ("ab", [4.2, 0], "unknown", None),
        ("ab", [np.nan, 9], "unknown", None),
        ("", [], "unknown", None),
    ],
)
def test_a_search_needs_a_margin_over_the_next_person(owners, scores, reason, person):
    decision = Policy(4).identify(owners, np.array(scores))
    assert (decision.reason, decision.person) == (reason, person)


def test_a_score_that_is_not_a_number_matches_nobody():
    assert not Policy(4).verify("a", np.array([np.nan])).granted


@given(st.lists(st.floats(-20, 20), min_size=1, max_size=8))
def test_whoever_a_search_finds_would_pass_one_to_one_and_draw_a_duplicate_warning(values):
    owners, scores = "abcdefgh"[: len(values)], np.array(values)
    if person := Policy(4).identify(owners, scores).person:
        assert Policy(4).verify(person, scores[[owners.index(person)]]).granted
        assert Policy(4).alike(owners, scores)[0] == person


@pytest.mark.parametrize("people", [2, 6, 30, 300])
def test_a_gallery_that_behaves_is_seldom_tightened_and_never_by_much(people):
    added = [impostors.survey(pairs(people, seed), 4).tightening for seed in range(40)]
    assert np.mean(np.array(added) > 0) <= 0.1 and max(added) < 0.5


@pytest.mark.parametrize(("people", "shift", "least"), [(30, 3, 2.3), (300, 1, 0.8), (1000, 0.5, 0.4)])
def test_scores_that_run_high_are_estimated_and_mostly_taken_back(people, shift, least):
    found = impostors.survey(pairs(people, 0, shift), 4)
    assert least <= found.tightening <= shift + 0.2
    assert np.log10(found.fmr(4)) == pytest.approx(shift - 4, abs=0.4)


def test_a_few_unlike_people_do_not_make_the_estimate_boast():
    assert 1e-5 < impostors.survey(pairs(8, 0, shift=-30), 4).fmr(4) < 1e-4


def test_one_person_enrolled_several_times_tightens_nothing():
    scores = pairs(12, 0)
    scores[:4, :4] = 12
    assert impostors.survey(scores, 4).tightening == 0
