"""The shipped matchers on people whom they have not seen."""

import itertools

import numpy as np

from kiosk import Recognizer, Unusable, read_capture
from kiosk.evaluation import rates
from kiosk.evaluation.scores import score_matrix
from kiosk.graphs import ModelFolder
from kiosk.matching import papers
from kiosk.simulation.sessions import Studio

PEOPLE, VISITS = 70, 4
MATCHERS = {name: papers.load(name, ModelFolder()) for name in ("dct", "lgt")}


def scored(captures, people):
    """Each matcher's scores, all against all. The two share a registration, which is most of the work."""
    finder, reliefs = Recognizer(), []
    for capture in captures:
        try:
            reliefs.append(MATCHERS["dct"].registration.relief(finder.faces(capture)))
        except Unusable:
            reliefs.append(None)
    for name, matcher in MATCHERS.items():
        matrix = score_matrix(
            [relief and matcher.features(matcher.image(relief)) for relief in reliefs], matcher.scores
        )
        yield name, matrix, *rates.split_pairs(matrix, people)


def test_both_reach_their_targets_on_simulated_scans(shared):
    studio, people = Studio(shared / "faces" / "ict_face_model.npz"), np.repeat(np.arange(PEOPLE), VISITS)
    visits = itertools.product(range(40_000, 40_000 + PEOPLE), range(VISITS))
    for name, matrix, genuine, impostor in scored((studio.capture(*visit, "scanner")[0] for visit in visits), people):
        assert rates.true_accept_rate(genuine, impostor) >= {"dct": 0.7, "lgt": 0.92}[name]
        assert rates.rank_one(matrix, people) >= 0.93
        assert np.mean(impostor >= MATCHERS[name].threshold) < 1e-4
        assert np.mean(genuine >= MATCHERS[name].threshold) > 0.5


def test_the_thresholds_let_no_real_impostor_in(shared):
    frames = [sorted(person.glob("*.png"))[24:30] for person in (shared / "real" / "kinect2-people").glob("*/")]
    captures = map(read_capture, itertools.chain(*frames))
    for name, _, genuine, impostor in scored(captures, np.repeat(np.arange(6), 6)):
        assert np.nanmedian(genuine) > np.nanquantile(impostor, 0.75)
        assert np.nanmax(impostor) < MATCHERS[name].threshold
