"""The virtual camera for a scan that has lost its own."""

import numpy as np

from kiosk.capture.frame import Camera, RangeImage
from kiosk.capture.limits import Malformed
from kiosk.capture.scans.surface import join_cloud
from kiosk.capture.scans.zbuffer import rasterise

DISTANCE_MM = 700.0  # from the nose
STANDING_MM = (350.0, 1100.0)  # a nose this far from the origin is seen from there, as it was scanned
ROOM_MM = 900.0
NEAREST_MM = 50.0
PIXEL_MM = (1.0, 2.5)  # between these, the data's own spacing, so that a coarse scan does not pass for a fine one
MAX_TANGENT = 1.2
MAX_PIXELS = 1280 * 960
MARGIN_MM = 30.0


def view(points_mm: np.ndarray, triangles: np.ndarray | None, nose_mm: np.ndarray) -> RangeImage:
    """Looks along +z at points that are upright and face that way."""
    eye_mm = _eye(points_mm, nose_mm)
    points_mm = points_mm - eye_mm
    ahead = points_mm[:, 2] > NEAREST_MM
    if np.count_nonzero(ahead) < 3:
        raise Malformed("its points do not form a surface")
    camera, shape = _lens(points_mm[ahead], float(np.clip(nose_mm[2] - eye_mm[2], *STANDING_MM)))
    if triangles is None:
        points_mm, triangles = join_cloud(points_mm[ahead], camera, shape)
    elif not ahead.all():
        triangles = triangles[ahead[triangles].all(axis=1)]
        points_mm[~ahead, 2] = NEAREST_MM
    depth_mm = rasterise(points_mm, triangles, camera, shape)
    depth_mm[np.isinf(depth_mm)] = 0
    return RangeImage(depth_mm, camera)


def _eye(points_mm: np.ndarray, nose_mm: np.ndarray) -> np.ndarray:
    low, high = np.percentile(points_mm[:: len(points_mm) // 5000 + 1], [2, 98], axis=0)
    in_front = low[2] > 2 * NEAREST_MM
    if in_front and (high - low).max() > ROOM_MM:
        return np.zeros(3, np.float32)
    if in_front and nose_mm[2] > STANDING_MM[0] and np.abs(nose_mm[:2]).max() < 0.7 * nose_mm[2]:
        # Staying on the scanner's line of sight keeps its shadows hidden.
        return nose_mm * np.float32(0 if nose_mm[2] < STANDING_MM[1] else 1 - DISTANCE_MM / nose_mm[2])
    return nose_mm - np.array([0, 0, DISTANCE_MM], np.float32)


def _lens(points_mm: np.ndarray, distance_mm: float) -> tuple[Camera, tuple[int, int]]:
    tangents = np.clip(points_mm[:, :2] / points_mm[:, 2:], -MAX_TANGENT, MAX_TANGENT)
    low, high = np.percentile(tangents[:: len(tangents) // 20_000 + 1], [0.2, 99.8], axis=0)
    low, high = low - MARGIN_MM / distance_mm, high + MARGIN_MM / distance_mm

    # The spacing that the typical point has, from how many others share its cell.
    cell_mm = 12.0
    cells = ((tangents + MAX_TANGENT) * (distance_mm / cell_mm)).astype(np.intp)
    keys = cells[:, 0] * (cells[:, 1].max() + 1) + cells[:, 1]
    spacing_mm = cell_mm / np.sqrt(np.median(np.bincount(keys)[keys]))

    focal = min(distance_mm / float(np.clip(spacing_mm, *PIXEL_MM)), float(np.sqrt(MAX_PIXELS / np.prod(high - low))))
    columns, rows = np.ceil((high - low) * focal).astype(int).tolist()
    return Camera(focal, focal, float(-low[0] * focal), float(-low[1] * focal)), (rows, columns)
