import shutil

import numpy as np
import pytest

import kiosk
from kiosk.capture.frame import Capture
from kiosk.face.problems import Hint, Spoof
from kiosk.face.surface import Surface
from kiosk.graphs import SHIPPED, ModelFolder
from kiosk.simulation import stage


@pytest.fixture(scope="module")
def visits(recognizer):
    return [np.stack([recognizer.encode(stage.capture(who, seed)) for who in stage.PEOPLE]) for seed in (1, 2)]


def problem(recognizer, frames):
    with pytest.raises(kiosk.Unusable) as caught:
        recognizer.encode(Capture(tuple(frames)))
    return caught.value.problem


def test_everyone_matches_themselves_and_nobody_else(recognizer, visits):
    accepted = [[recognizer.compare(a, b).accepted for a in visits[0]] for b in visits[1]]
    assert np.array_equal(accepted, np.eye(len(stage.PEOPLE), dtype=bool))


def test_the_order_of_a_pair_makes_no_difference(recognizer, visits):
    assert recognizer.scores(*visits) == pytest.approx(recognizer.scores(*visits[::-1]).T, abs=0.01)


def test_a_damaged_template_is_never_accepted(recognizer, visits):
    for damaged in np.nan, 0:
        assert not recognizer.compare(visits[0][0], np.full_like(visits[0][0], damaged)).accepted


def test_a_stored_surface_gives_a_matching_template(recognizer, visits):
    stored = recognizer.surface(stage.capture("ada", 3)).to_bytes()
    assert recognizer.compare(recognizer.template(Surface.from_bytes(stored)), visits[0][0]).accepted


def test_a_burst_earns_more_than_its_first_frame(recognizer, visits):
    def own_scores(frames):
        probes = [[recognizer.encode(stage.capture(who, seed, frames)) for who in stage.PEOPLE] for seed in range(2, 8)]
        return np.array([recognizer.scores(visits[0], np.stack(visit)).diagonal() for visit in probes])

    bursts, singles = own_scores(4), own_scores(1)
    assert bursts.mean() > singles.mean()
    assert np.mean(bursts > singles) > 2 / 3  # not all: a burst is trusted more, and so is the noise frozen in it
    assert bursts.min() > recognizer.threshold


def test_prints_rooms_and_repeated_frames_get_no_template(recognizer):
    live = stage.capture("ada", 4).frames
    assert problem(recognizer, stage.capture(stage.PRINT, 0).frames) in (Hint.NO_FACE, Spoof.NOT_A_LIVE_SHAPE)
    assert problem(recognizer, stage.capture(stage.NOBODY, 0).frames) is Hint.NO_FACE
    assert problem(recognizer, live[:1] * 4) is Spoof.REPEATED_FRAMES
    assert problem(recognizer, live[:2] * 2) is Spoof.REPEATED_FRAMES


def test_two_people_are_never_blended(recognizer):
    frames = stage.capture("ada", 5, frames=2).frames + stage.capture("ben", 5, frames=2).frames
    assert problem(recognizer, frames) is Hint.HOLD_STILL


def test_the_manifest_covers_every_model_and_they_fit_in_25_mb():
    folder = ModelFolder(SHIPPED)
    assert {path.name for path in SHIPPED.iterdir()} - set(folder.hashes) == {"manifest.json", "MODEL_CARD.md"}
    assert sum(len(folder.read(name)) for name in folder.hashes) <= 25_000_000


def test_an_altered_model_is_refused(tmp_path):
    folder = shutil.copytree(SHIPPED, tmp_path / "models")
    (folder / "default.json").write_text('{"nats_at_threshold": -99, "nats_per_decade": 1}')
    with pytest.raises(kiosk.KioskError, match=r"default\.json: does not match"):
        kiosk.Recognizer(models=folder)
