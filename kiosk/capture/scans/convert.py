"""The two ways in: points on a grid, and points in no order, with or without triangles."""

import numpy as np

from kiosk.capture.frame import Camera, RangeImage
from kiosk.capture.limits import MAX_DEPTH_MM, Malformed
from kiosk.capture.mounting import flipped
from kiosk.capture.scans.facing import Signs, best_facing
from kiosk.capture.scans.lattice import SAMPLE, fit_camera, recover_frame
from kiosk.capture.scans.surface import join_grid
from kiosk.capture.scans.view import view

MAX_COORDINATE = 1e8  # in any unit; beyond it is a marker for "no return"
# Half turns that take a file's axes to camera space. None mirrors.
Y_DOWN_Z_AWAY: Signs = (1, 1, 1)
Y_UP_Z_AWAY: Signs = (-1, -1, 1)
Y_UP_Z_TOWARD: Signs = (1, -1, -1)
Y_DOWN_Z_TOWARD: Signs = (-1, 1, -1)


def from_grid(grid: np.ndarray) -> RangeImage:
    """`grid` is (rows, columns, 3), from the top left as the scanner saw it, whichever way its axes point."""
    valid = _returned(grid) & (grid[..., 2] != 0 if _is_frame(grid) else grid.any(axis=2))
    rows, columns = np.nonzero(valid)
    if len(rows) == 0:
        return RangeImage(np.zeros(valid.shape, np.float32), Camera(500.0, 500.0, 0.0, 0.0))
    step = len(rows) // SAMPLE + 1
    rows, columns = rows[::step], columns[::step]
    sample = grid[rows, columns].astype(np.float64)
    if camera := fit_camera(sample, columns, rows):
        return from_depths(np.where(valid, grid[..., 2], 0), camera)

    across, down = (_growing(sample[:, axis], along) for axis, along in enumerate((columns, rows)))
    grid_mm = np.where(valid[..., None], grid, np.nan).astype(np.float32) * np.float32(_unit_by_size(sample))
    points_mm, triangles = join_grid(grid_mm)
    away = across * down  # in right-handed axes
    return _render(points_mm, triangles, [(across, down, away), (across, down, -away)])


def from_depths(z: np.ndarray, camera: Camera) -> RangeImage:
    """`z` is a frame of either sign, in metres or millimetres, and 0 where empty."""
    depth = np.abs(z, dtype=np.float32)
    returns = depth[depth > 0]
    near = np.percentile(returns[:: len(returns) // SAMPLE + 1], 5)
    depth *= 1000 if near < 12 else 10 if near < 90 else 1  # no sensor sees from 12 m, or as close as 90 mm
    depth[depth >= MAX_DEPTH_MM] = 0
    return RangeImage(depth, camera)


def from_points(points: np.ndarray, triangles: np.ndarray | None = None) -> RangeImage:
    """`points` is (n, 3); `triangles`, if there are any, is (m, 3)."""
    valid = _returned(points)
    if triangles is not None and len(triangles):
        if triangles.min() < 0 or triangles.max() >= len(points):
            raise Malformed("a face names a vertex that the file does not have")
        if not valid.all():
            triangles = (np.cumsum(valid) - 1)[triangles[valid[triangles].all(axis=1)]]
    else:
        triangles = None
    points = (points if valid.all() else points[valid]).astype(np.float32, copy=False)
    seen = points[points[:, 2] != 0]  # drivers write "no return" as the origin
    if len(points) < 3 or not points.any():
        raise Malformed("it holds no points")
    ahead = np.count_nonzero(seen[:, 2] > 0)
    if ahead in (0, len(seen)) and len(seen) > 64 and (frame := _as_frame(seen)):
        return frame

    if triangles is None:
        points = points[points.any(axis=1)]
    ways = [Y_UP_Z_TOWARD, Y_DOWN_Z_AWAY, Y_UP_Z_AWAY, Y_DOWN_Z_TOWARD]
    if ahead > 0.98 * len(seen):
        ways[:2] = ways[1::-1]
    return _render(points * np.float32(_unit_by_size(points)), triangles, ways)


def _as_frame(points: np.ndarray) -> RangeImage | None:
    usual = Y_DOWN_Z_AWAY if points[0, 2] > 0 else Y_UP_Z_TOWARD
    if (recovered := recover_frame(points * np.array(usual, np.float32))) is None:
        return None
    frame, direction = recovered
    frame = from_depths(frame.depth_mm, frame.camera)
    if direction == (1, 1) or not frame.valid.any():
        return frame
    # The file's order shows which way round its axes are, even left-handed ones, provided that it runs from the top.
    ways: list[Signs] = [(*direction, 1)] if direction else []
    (across, down, _), _ = best_facing(frame.points()[frame.valid], [*ways, Y_DOWN_Z_AWAY, Y_UP_Z_AWAY])
    return flipped(frame, across < 0, down < 0)


def _render(points_mm: np.ndarray, triangles: np.ndarray | None, ways: list[Signs]) -> RangeImage:
    if len(points_mm) < 3:
        raise Malformed("its points do not form a surface")
    signs, nose_mm = best_facing(points_mm, ways)
    frame = view(points_mm * np.array(signs, np.float32), triangles, nose_mm)
    frame.depth_mm[frame.depth_mm >= MAX_DEPTH_MM] = 0
    return frame


def _returned(points: np.ndarray) -> np.ndarray:
    within = np.abs(points) < MAX_COORDINATE
    return within[..., 0] & within[..., 1] & within[..., 2]


def _is_frame(grid: np.ndarray) -> bool:
    """Whether all depths have one sign, so that zero cannot be a point on the surface."""
    return not ((grid[..., 2] > 0).any() and (grid[..., 2] < 0).any())


def _growing(coordinate: np.ndarray, pixel: np.ndarray) -> int:
    """Whether the coordinate mostly grows with the pixel. Signs are counted, so that strays weigh little."""
    return 1 if np.sum(np.sign(coordinate - np.median(coordinate)) * np.sign(pixel - np.median(pixel))) >= 0 else -1


def _unit_by_size(points: np.ndarray) -> float:
    """Millimetres in the unit that makes the bulk of the points between a face and a room in size."""
    low, high = np.percentile(points[:: len(points) // SAMPLE + 1], [10, 90], axis=0)
    size = (high - low).max()
    return 1000.0 if size < 7 else 10.0 if size < 60 else 1.0 if size < 50_000 else 0.001
