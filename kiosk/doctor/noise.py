"""How much a sensor's depth strays from the truth, on a flat target or on a face."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from kiosk.capture.frame import RangeImage
from kiosk.doctor.finding import Finding, failed, ok, warning
from kiosk.errors import KioskError
from kiosk.face.pose import Pose

STANDING_MM = 500.0
GOOD_MM, USABLE_MM = 1.0, 2.5  # a simulated D415, which serves, has about 1 mm; a D435, which barely does, up to 2.5
EDGE_MM = 12.0  # at the standing distance, no working sensor scatters this much: the board's edge is in view
LEAST_FILLED = 0.9
HALF_WINDOW_MM = 50.0  # about the middle of a face
AIM = "hold a flat, matt board where a face would be, or stand there and keep still"

FindPose = Callable[[RangeImage], Pose | None]


class NoTarget(KioskError):
    pass


class Noise(NamedTuple):
    target: str
    distance_mm: float
    rms_mm: float
    filled: float  # the share of pixels with a depth


def measure(frames: Sequence[RangeImage], find_pose: FindPose) -> Noise:
    faces = [(frame, pose) for frame in frames if (pose := find_pose(frame))]
    if 2 * len(faces) <= len(frames):
        return _median("flat target", [_about_a_plane(frame) for frame in frames])
    if len(faces) < 2:
        raise NoTarget("one frame of a face shows no noise; give several, or one of a flat board")
    # Neighbouring frames share most of their noise, so pair each with one that is half the recording away.
    return _median("face", [_between(*a, *b) for a, b in zip(faces, faces[len(faces) // 2 :], strict=False)])


def judge(noise: Noise, standing_mm: float | None) -> Finding:
    """With no standing distance given, a target at arm's length is taken to be at it."""
    if standing_mm is None:
        standing_mm = noise.distance_mm if noise.target == "face" or noise.distance_mm < 800 else STANDING_MM
    rms_mm = noise.rms_mm * (standing_mm / noise.distance_mm) ** 2  # as for any sensor that triangulates
    detail = f"{noise.rms_mm:.2f} mm on a {noise.target} at {noise.distance_mm:.0f} mm"
    if abs(standing_mm - noise.distance_mm) >= 1:
        detail += f", so about {rms_mm:.2f} mm at {standing_mm:.0f} mm"
    if noise.filled < LEAST_FILLED:
        fix = "move the target out to the sensor's nearest range, clean the lenses and keep sunlight off it"
        return failed(f"{detail}, but {1 - noise.filled:.0%} of it has no depth", fix)
    if rms_mm <= GOOD_MM:
        return ok(f"{detail}: good enough")
    closer_mm = standing_mm * (GOOD_MM / rms_mm) ** 0.5
    fix = f"have people stand at {closer_mm:.0f} mm if the sensor sees that near; keep out sunlight; recalibrate it"
    if rms_mm <= USABLE_MM:
        return warning(f"{detail}: usable, but the right person will often be refused", fix)
    return failed(f"{detail}: not good enough", f"{fix}; or fit a better sensor")


def _median(target: str, readings: list[tuple[float, float, float]]) -> Noise:
    return Noise(target, *map(float, np.median(readings, axis=0)))


def _rms(errors_mm: np.ndarray) -> float:
    """Without the worst one in a hundred: stray pixels, which cleaning removes before matching."""
    squares = np.square(errors_mm)
    return float(np.sqrt(squares[squares <= np.quantile(squares, 0.99)].mean()))


def _window(frame: RangeImage, column: float, row: float, distance_mm: float) -> tuple[np.ndarray, float]:
    """The points (n, 3) in a face-sized square round that pixel, and the share of it that has a depth."""
    half = max(8.0, HALF_WINDOW_MM * frame.camera.fx / distance_mm)
    top, left = max(0, round(row - half)), max(0, round(column - half))
    depth_mm = frame.depth_mm[top : max(0, round(row + half)), left : max(0, round(column + half))]
    rows, columns = np.nonzero(depth_mm)
    if len(rows) < 50:
        raise NoTarget(f"nothing is in range in the middle of the picture; {AIM}")
    return frame.camera.unproject(columns + left, rows + top, depth_mm[rows, columns]), len(rows) / depth_mm.size


def _about_a_plane(frame: RangeImage) -> tuple[float, float, float]:
    row, column = np.array(frame.depth_mm.shape) / 2
    distance_mm = float(np.median(_window(frame, column, row, STANDING_MM)[0][:, 2]))
    # On a far wall, look at as many pixels as a face would cover: in fewer, the plane would absorb the noise.
    points, filled = _window(frame, column, row, min(distance_mm, STANDING_MM))
    depth_mm = points[:, 2]
    u, v = (points[:, :2] / points[:, 2:]).T

    def scatter_mm(degree: int) -> float:
        terms = np.stack([u**i * v**j for i in range(degree + 1) for j in range(degree + 1 - i)], axis=1)
        fitted = terms @ np.linalg.lstsq(terms, 1 / depth_mm)[0]  # a plane's inverse depth is linear in the picture
        return _rms((1 / depth_mm - fitted) * distance_mm**2)

    rms_mm = scatter_mm(1)
    curved = rms_mm > 0.1 and scatter_mm(4) < 0.6 * rms_mm  # noise is too fine for a smooth surface to follow
    if curved or rms_mm > EDGE_MM * max(1, distance_mm / STANDING_MM) ** 2:
        raise NoTarget(f"the middle of the picture is neither flat nor a face; {AIM}")
    return float(np.median(depth_mm)), rms_mm, filled


def _between(frame: RangeImage, pose: Pose, later: RangeImage, later_pose: Pose) -> tuple[float, float, float]:
    """Noise that is the same in both frames goes unseen, so a face reads a little lower than a board."""
    distance_mm = float(pose.origin_mm[2])
    column, row = frame.camera.project(pose.origin_mm)
    points, filled = _window(frame, float(column), float(row), distance_mm)
    moved = later_pose.to_camera(pose.to_face(points))
    columns, rows = (np.rint(each).astype(int) for each in later.camera.project(moved))
    height, width = later.depth_mm.shape
    seen_mm = later.depth_mm[rows.clip(0, height - 1), columns.clip(0, width - 1)]
    differences_mm = (seen_mm - moved[:, 2])[seen_mm > 0]
    # The sides of the nose are steep, and would turn half a pixel into millimetres: hence a median, not a mean.
    spread_mm = 1.4826 * np.median(np.abs(differences_mm - np.median(differences_mm)))
    return distance_mm, float(spread_mm / np.sqrt(2)), filled
