import numpy as np
import pytest

from kiosk import read_capture
from kiosk.simulation.sensors import PROFILES, Sensor
from kiosk.simulation.sessions import Setting

TILE = 32


def walls(name, distance_mm, count=2):
    profile, shape = PROFILES[name], (320, 480)
    sensor = Sensor(profile, profile.camera, shape, np.random.default_rng(0))
    return [sensor.measure(np.full(shape, distance_mm, "f4"), np.zeros(shape, "u1")) for _ in range(count)]


def disparity_noise(frame):
    """Each 32-pixel tile's disparity less its best plane, in pixels, and whether the tile is whole and flat."""
    depth = frame.depth_mm[: len(frame.depth_mm) // TILE * TILE]
    tiles = depth.reshape(-1, TILE, depth.shape[1] // TILE, TILE).swapaxes(1, 2).reshape(-1, TILE * TILE)
    disparity = frame.camera.fx * PROFILES["d435"].baseline_mm / tiles.clip(1)
    terms = np.column_stack([np.ones(TILE * TILE), *np.divmod(np.arange(TILE * TILE), TILE)])
    noise = disparity - disparity @ np.linalg.pinv(terms).T @ terms.T
    return noise.reshape(-1, TILE, TILE), np.abs(noise).max(axis=1) < 1


def character(frames):
    """σ, the σ that is left in a mean of 8×8 pixels, and the correlation from one frame to the next."""
    (first, flat), (second, still_flat) = map(disparity_noise, frames)
    first, second = first[flat & still_flat], second[flat & still_flat]
    blocks = first.reshape(-1, 4, 8, 4, 8).mean(axis=(2, 4))
    sigmas = [np.median(noise.std(axis=(1, 2))) for noise in (first, blocks)]
    return np.array([*sigmas, np.corrcoef(first.ravel(), second.ravel())[0, 1]])


def test_the_d435_is_no_kinder_than_the_real_recording(shared):
    real = character(read_capture(shared / "real" / "no-face" / "d435-room.bag").frames[-2:])
    simulated = character(walls("d435", 1500))
    assert (simulated >= real).all()
    assert (simulated[:2] <= 1.6 * real[:2]).all()


@pytest.mark.parametrize("name", PROFILES)
def test_each_profile_has_its_stated_noise_and_frozen_share(name):
    first, second = (frame.depth_mm - 1000 for frame in walls(name, 1000))
    limit_mm = 4 * PROFILES[name].noise_mm
    kept = (np.abs(first) < limit_mm) & (np.abs(second) < limit_mm)
    assert first[kept].std() == pytest.approx(PROFILES[name].noise_mm, rel=0.25)
    assert np.corrcoef(first[kept], second[kept])[0, 1] == pytest.approx(PROFILES[name].frozen, abs=0.2)


def test_a_near_object_casts_a_shadow_on_one_side():
    exact, profile = np.full((60, 200), 1000, "f4"), PROFILES["d435"]
    exact[:, 100:140] = 500
    frame = Sensor(profile, profile.camera, exact.shape, np.random.default_rng(0)).measure(exact, 0 * exact)
    assert frame.valid[:, 82:94].mean() < 0.05 < 0.95 < frame.valid[:, 152:170].mean()


def test_a_visit_follows_from_its_seeds(studio):
    first, again, other = (studio.visit(1, seed, PROFILES["tof"], Setting()).capture.frames[0] for seed in (1, 1, 2))
    assert np.array_equal(first.depth_mm, again.depth_mm)
    assert not np.array_equal(first.depth_mm, other.depth_mm)


def test_a_crop_that_lost_its_principal_point_seems_to_lie_on_the_axis(studio, recognizer):
    visit = studio.visit(1, 0, PROFILES["tof"], Setting(off_axis=(0, -0.3), bystanders=0, hands=0))
    true, seen = visit.poses[0].origin_mm, recognizer.look(visit.capture.frames[0]).face.pose.origin_mm
    assert true[1] / true[2] == pytest.approx(-0.3, abs=0.08)
    assert seen[1] / seen[2] == pytest.approx(0, abs=0.05)
