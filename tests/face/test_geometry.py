import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kiosk.capture.frame import Camera, RangeImage
from kiosk.errors import KioskError
from kiosk.face import grid
from kiosk.face.patch import cut_patch
from kiosk.face.pose import Pose
from kiosk.face.raycast import cast
from kiosk.face.surface import Surface, merge

CAMERA = Camera(400, 400, 160, 160)
AHEAD = Pose.facing(np.array([0, 0, 500]), np.zeros(3))
triples = st.tuples(*[st.floats(-0.7, 0.7)] * 3).map(np.array)


def slope():
    """The plane z = 520 + 0.3·x."""
    across = (np.arange(320, dtype="f4") - CAMERA.cx) / CAMERA.fx
    return np.tile(520 / (1 - 0.3 * across), (320, 1))


def level(height_mm, weight=1.0):
    return Surface(np.full(grid.SHAPE, height_mm, "f4"), np.full(grid.SHAPE, weight, "f4"), 1.5)


@given(triples, triples)
def test_a_pose_gives_back_its_turn_and_is_recovered_from_points(turn, place):
    pose = Pose.facing(np.array([0, 0, 600]) + 300 * place, turn)
    points = np.random.default_rng(0).normal(0, 40, (9, 3))
    assert pose.turn == pytest.approx(turn, abs=1e-3)
    assert pose.to_face(pose.to_camera(points)) == pytest.approx(points, abs=0.01)
    assert Pose.between(points, pose.to_camera(points)).rotation == pytest.approx(pose.rotation, abs=1e-3)


def test_rays_meet_a_plane_where_algebra_says():
    x, y = np.meshgrid(*[np.linspace(-50, 50, 8)] * 2)
    distances, hit = cast(RangeImage(slope(), CAMERA), np.stack([x, y, 0 * x + 500], axis=-1), np.array([0, 0, 1]))
    assert hit.all()
    assert distances == pytest.approx(20 + 0.3 * x, abs=0.1)


def test_spikes_go_and_small_holes_are_filled_but_not_trusted():
    spoiled = slope()
    spoiled[140, 150] -= 40
    spoiled[170:176, 170:176] = 0
    clean, patch = (cut_patch(RangeImage(depth, CAMERA), AHEAD) for depth in (slope(), spoiled))
    assert np.abs(patch.depth_mm - clean.depth_mm).max() < 1.5
    assert np.count_nonzero((patch.trust == 0) & (clean.trust > 0)) == 1 + 36


def test_a_wide_gap_stays_open():
    depth = slope()
    depth[140:180, 140:180] = 0
    assert np.count_nonzero(~cut_patch(RangeImage(depth, CAMERA), AHEAD).image.valid) > 1400


@given(st.integers(0, 1000))
def test_a_stored_surface_comes_back(seed):
    rng = np.random.default_rng(seed)
    surface = Surface(rng.uniform(-25, 25, grid.SHAPE), rng.random(grid.SHAPE), 1.25, 4, 3.5)
    back = Surface.from_bytes(surface.to_bytes())
    assert np.abs(back.image() - surface.image()).max() < 0.002
    assert (back.pixel_mm, back.frames, back.spread_deg) == (1.25, 4, 3.5)


@pytest.mark.parametrize("stored", [b"", level(0).to_bytes()[:-1], b"\x02" + level(0).to_bytes()[1:]])
def test_a_cut_or_later_surface_is_refused(stored):
    with pytest.raises(KioskError, match="damaged"):
        Surface.from_bytes(stored)


def test_fusion_ignores_what_was_not_measured_and_discounts_a_stray_frame():
    assert merge([level(2), level(9, weight=0)], [AHEAD] * 2).heights_mm == pytest.approx(2)
    assert merge([level(0), level(0), level(0), level(12)], [AHEAD] * 4).heights_mm.max() < 1  # the mean is 3
