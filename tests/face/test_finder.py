import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk.capture.frame import Camera, RangeImage
from kiosk.face.problems import Hint
from kiosk.simulation import stage
from kiosk.simulation.props import OBJECTS, SPOOFS
from kiosk.simulation.sensors import PROFILES
from kiosk.simulation.sessions import Setting


def frame_of(who, seed=0):
    return stage.capture(who, seed, frames=1).frames[0]


def two_people(further_mm):
    """Ada on the image's left and Ben on its right, that much further away."""
    ada, ben = frame_of("ada"), frame_of("ben")
    behind = np.where(ben.valid, ben.depth_mm + further_mm, 0)
    return RangeImage(np.hstack([ada.depth_mm[:, 200:440], behind[:, 200:440]]), ada.camera.window(80, 0))


@pytest.mark.parametrize("sensor", PROFILES)
def test_turned_faces_are_found_and_landmarked(recognizer, studio, sensor):
    errors_mm = []
    for person in range(10):
        visit = studio.visit(500 + person, 0, PROFILES[sensor], Setting(turn_deg=35))
        truth = visit.poses[0].to_camera(visit.landmarks_mm)
        errors_mm.append(np.linalg.norm(recognizer.look(visit.capture.frames[0]).face.landmarks_mm - truth, axis=1))
    assert np.mean(errors_mm) < (2 if sensor == "scanner" else 3)


@pytest.mark.parametrize("kind", [*OBJECTS, *SPOOFS])
def test_no_object_or_fake_is_usable(recognizer, studio, kind):
    for number, profile in enumerate([*PROFILES.values()] * 2):
        visit = studio.visit(600 + number, 0, profile, Setting(prop=kind, bystanders=0))
        sighting = recognizer.look(visit.capture.frames[0])
        assert not sighting.usable
        assert kind in SPOOFS or sighting.face is None


def test_a_covered_face_is_seldom_usable(recognizer, studio):
    visits = [studio.visit(700 + n, 0, PROFILES["d435"], Setting(covered=True, bystanders=0)) for n in range(10)]
    assert sum(recognizer.look(visit.capture.frames[0]).usable for visit in visits) <= 1


def test_of_two_people_the_one_in_front_is_taken(recognizer):
    assert recognizer.look(two_people(150)).face.box[0] < 240


def test_two_people_side_by_side_are_asked_to_take_turns(recognizer):
    assert recognizer.look(two_people(0)).problem is Hint.ONE_AT_A_TIME


def test_a_cut_off_chin_asks_the_person_to_move_up(recognizer):
    frame = frame_of("ada")
    assert recognizer.look(RangeImage(frame.depth_mm[:225], frame.camera)).problem is Hint.UP


def test_a_tracked_face_lands_where_a_cold_search_does(recognizer):
    first, second = stage.capture("dana", 1, frames=2).frames
    tracked = recognizer.look(second, recognizer.look(first).face).face
    assert np.abs(tracked.landmarks_mm - recognizer.look(second).face.landmarks_mm).mean() < 0.7


def test_tracking_lets_go_when_the_person_has_left(recognizer):
    assert recognizer.look(frame_of(stage.NOBODY), recognizer.look(frame_of("ada")).face).face is None


@given(st.integers(1, 300), st.integers(1, 300), st.floats(20, 20_000), st.floats(0, 3000), st.floats(0, 200))
def test_noise_of_any_size_through_any_lens_is_no_face(recognizer, rows, columns, focal_px, distance_mm, spread_mm):
    depth = np.random.default_rng(rows).normal(distance_mm, spread_mm, (rows, columns)).clip(0).astype("f4")
    sighting = recognizer.look(RangeImage(depth, Camera(focal_px, focal_px, columns / 2, rows / 2)))
    assert sighting.problem is Hint.NO_FACE
