"""The stages before the features, on the shipped mean face moved and damaged in known ways."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.interpolate import griddata

from kiosk.face.pose import Pose, rotation
from kiosk.graphs import ModelFolder
from kiosk.matching.papers import landmarks, skin
from kiosk.matching.papers.ekenel import IMAGE
from kiosk.matching.papers.mapping import cast_rays, closest_point, ray_casting, thin_plate_spline
from kiosk.matching.papers.registration import Registration
from kiosk.matching.papers.relief import BACKGROUND_MM, GRID, Relief
from kiosk.matching.papers.rigid import align
from kiosk.training.papers.fit import procrustes_mean

seeds = st.integers(0, 10_000)


@pytest.fixture(scope="module")
def registration():
    return Registration(ModelFolder())


@pytest.fixture(scope="module")
def face(registration):
    return Relief(registration.skin.mean_mm, registration.skin.landmarks_mm)


def resampled(points_mm, places_mm):
    points_mm = points_mm.reshape(-1, 3)
    return griddata(points_mm[:, :2], points_mm[:, 2], places_mm, fill_value=BACKGROUND_MM)


@given(seeds)
def test_holes_in_a_plane_are_filled_exactly(seed):
    rng = np.random.default_rng(seed)
    plane = np.tensordot(rng.normal(size=2), np.indices((12, 15)), 1)
    known = np.pad(rng.random((10, 13)) > 0.6, 1, constant_values=True)
    np.testing.assert_allclose(skin.fill_holes(plane * known, known), plane, atol=1e-9)


def test_spikes_holes_and_a_spectacle_frame_leave_the_face_as_it_was(registration, face):
    damaged, measured = face.depth_mm.copy(), np.ones(GRID.shape, bool)
    damaged[90:120:7, 40:90:7] -= 20
    damaged[62:65, 25:48] -= 10
    damaged[85:95, 85:95] = measured[85:95, 85:95] = 0
    clean, mended = (
        registration.skin.bare(face.depth_mm, np.ones_like(measured)),
        registration.skin.bare(damaged, measured),
    )
    assert np.abs(mended.depth_mm - clean.depth_mm)[skin.FACE].max() < 1.5


def test_icp_finds_a_known_motion_from_the_nose_tip(face):
    motion = Pose(rotation(np.radians([5, -7, 4])), np.array([6.0, -4, 3]))
    depth = resampled(motion.to_camera(GRID.points(face.depth_mm)), GRID.places_mm)
    found = align(Relief(depth, motion.to_camera(face.landmarks_mm) + 2), face.depth_mm)
    np.testing.assert_allclose(found.to_camera(face.landmarks_mm), motion.to_camera(face.landmarks_mm), atol=0.4)


def test_fine_tuning_brings_misplaced_landmarks_back(registration, face):
    misses = np.random.default_rng(0).normal(0, [1.5, 1.5, 0], (8, 11, 3))
    tuned = np.array(
        [registration.refined(replace(face, landmarks_mm=face.landmarks_mm + miss)).landmarks_mm for miss in misses]
    )
    assert (
        np.linalg.norm((tuned - face.landmarks_mm)[..., :2], axis=-1).mean()
        < 0.75 * np.linalg.norm(misses, axis=-1).mean()
    )


def test_symmetry_holds_in_any_pose_and_draws_a_stray_landmark_in(face):
    even = (face.landmarks_mm + face.landmarks_mm[landmarks.MIRRORED] * [-1, 1, 1]) / 2
    turned = Pose(rotation(np.array([0.2, 0.4, -0.1])), np.ones(3)).to_camera(even)
    np.testing.assert_allclose(landmarks.symmetrised(turned), turned, atol=1e-3)
    even[5, 0] = 4
    assert 1.5 < landmarks.symmetrised(even)[5, 0] < 2.5


@given(seeds)
def test_the_procrustes_mean_of_one_shape_in_many_poses_is_that_shape(seed):
    rng = np.random.default_rng(seed)
    shape = rng.normal(0, 30, (11, 3))
    mean = procrustes_mean(
        np.array([Pose(rotation(rng.normal(0, 0.3, 3)), rng.normal(0, 9, 3)).to_camera(shape) for _ in range(5)])
    )
    np.testing.assert_allclose(Pose.between(shape, mean).to_face(mean), shape, atol=1e-3)


def test_rays_meet_the_warped_surface_where_a_triangulation_of_it_lies(face):
    targets = face.landmarks_mm + np.random.default_rng(1).normal(0, 1.5, (11, 3))
    warp = thin_plate_spline(face.landmarks_mm, targets)
    np.testing.assert_allclose(warp(face.landmarks_mm), targets, atol=1e-6)
    expected = resampled(warp(GRID.points(face.depth_mm).reshape(-1, 3)), IMAGE.places_mm)
    base = IMAGE.points(expected + 3)
    by_ray, by_nearness = (
        np.abs(mapping(face, warp, base) - expected).mean() for mapping in (ray_casting, closest_point)
    )
    assert by_ray < 0.05 < by_nearness < 1.5


def test_a_ray_that_passes_the_border_takes_the_closest_point(face):
    narrow = replace(face, depth_mm=np.where(np.abs(GRID.places_mm[..., 0]) < 40, face.depth_mm, BACKGROUND_MM))
    base = GRID.lift(face.depth_mm, np.array([[48.0, 0]]))
    assert not cast_rays(narrow, np.array, base[:, :2])[1].any()
    assert ray_casting(narrow, np.array, base)[0] == pytest.approx(
        GRID.sample(face.depth_mm, np.array([[39.4, 0]]))[0], abs=5
    )
