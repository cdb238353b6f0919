import numpy as np
import pytest

from kiosk.capture.frame import Camera, RangeImage
from kiosk.capture.read import read_capture
from kiosk.doctor import noise
from kiosk.doctor.finding import Level
from kiosk.doctor.noise import Noise, NoTarget
from kiosk.face.pose import Pose
from kiosk.simulation.fields import smooth_noise

SHAPE, CAMERA = (240, 320), Camera(430, 430, 159.5, 119.5)
ROWS, COLUMNS = np.indices(SHAPE)


def nobody(frame):
    return None


def board(distance_mm, sigma_mm, tilt=0.3, seed=0):
    exact = distance_mm / (1 + tilt * (COLUMNS - CAMERA.cx) / CAMERA.fx)
    return RangeImage((exact + sigma_mm * smooth_noise(np.random.default_rng(seed), SHAPE, 2)).astype("f4"), CAMERA)


@pytest.mark.parametrize(("distance_mm", "sigma_mm"), [(400, 0.3), (500, 2.2), (1500, 12)])
def test_a_tilted_board_shows_its_noise_even_if_that_never_changes(distance_mm, sigma_mm):
    measured = noise.measure([board(distance_mm, sigma_mm)] * 3, nobody)
    assert measured.rms_mm == pytest.approx(sigma_mm, rel=0.15)
    assert measured.distance_mm == pytest.approx(distance_mm, rel=0.01)


def test_a_swaying_head_shows_its_noise_and_not_its_motion():
    poses = {}
    for step in range(8):
        across = (COLUMNS - CAMERA.cx - 3 * step) ** 2 + (ROWS - CAMERA.cy) ** 2
        frame = board(500, 1.0, tilt=0, seed=step)
        frame.depth_mm[:] += across / 200
        poses[frame] = Pose(np.eye(3), np.array([3 * step * 505 / CAMERA.fx, 0, 500]))
    measured = noise.measure(list(poses), poses.get)
    assert measured.target == "face" and measured.rms_mm == pytest.approx(1.0, rel=0.15)


@pytest.mark.parametrize(
    "depth_mm", [np.zeros(SHAPE), np.where(COLUMNS > 150, 500, 900), 500 + (COLUMNS - 160) ** 2 / 50]
)
def test_nothing_an_edge_or_a_curve_is_not_taken_for_noise(depth_mm):
    with pytest.raises(NoTarget, match="flat, matt board"):
        noise.measure([RangeImage(depth_mm.astype("f4"), CAMERA)], nobody)


@pytest.mark.parametrize(
    ("measured", "standing_mm", "level"),
    [
        (Noise("face", 500, 0.7, 1), None, Level.OK),
        (Noise("face", 500, 2.2, 1), None, Level.WARNING),
        (Noise("face", 500, 0.7, 1), 1200, Level.FAILED),
        (Noise("face", 1500, 6.0, 1), None, Level.FAILED),
        (Noise("flat target", 1500, 6.0, 1), None, Level.OK),  # a far wall stands in for half a metre
        (Noise("flat target", 500, 0.7, 0.6), None, Level.FAILED),
    ],
)
def test_the_verdict_is_for_the_standing_distance(measured, standing_mm, level):
    finding = noise.judge(measured, standing_mm)
    assert finding.level is level and bool(finding.fix) == (level is not Level.OK)


def test_a_real_board_is_measured(shared):
    measured = noise.measure(read_capture(shared / "real/no-face/truedepth-flat-board.png").frames, nobody)
    assert 150 < measured.distance_mm < 250 and 0.01 < measured.rms_mm < 1
