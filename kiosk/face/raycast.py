"""Where rays meet a depth image. The image is an organised grid, so each ray is solved by a few steps along it."""

import cv2
import numpy as np

from kiosk.capture.frame import Camera, RangeImage

MISS_MM = 3  # a ray that ends further than this from the surface has not met it
_STEP_LIMITS_MM = (10, 8, 5, 3)


def look_up(image: np.ndarray, camera: Camera, points_mm: np.ndarray) -> np.ndarray:
    """The image's values on the lines of sight through points (3, ...)."""
    columns, rows = camera.project(points_mm.reshape(3, -1, points_mm.shape[-1]).transpose(1, 2, 0))
    values = cv2.remap(image, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return values.reshape(points_mm.shape[1:])


def trace(
    depth_mm: np.ndarray, camera: Camera, origins_mm: np.ndarray, directions: np.ndarray, gain: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Newton's method on rays (3, ...) in camera space. `gain` is the expected travel for 1 mm of depth error.

    Returns the distance along each ray, the last points tried, and how far the last step wanted to go.
    """
    distance = np.zeros(origins_mm.shape[1:], np.float32)
    for limit in _STEP_LIMITS_MM:
        points = origins_mm + distance * directions
        step = gain * (look_up(depth_mm, camera, points) - points[2])
        distance += np.minimum(np.maximum(step, -limit), limit)
    return distance, points, np.abs(step)


def cast(patch: RangeImage, origins_mm: np.ndarray, direction: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Distances and hits of parallel rays from (rows, columns, 3) origins, which lie within 5 cm of the surface."""
    depth = np.where(patch.valid, patch.depth_mm, patch.depth_mm.max(initial=1))
    origins, along = np.moveaxis(origins_mm, -1, 0).astype("f4"), np.asarray(direction, "f4").reshape(3, 1, 1)
    total = np.zeros(origins_mm.shape[:2], np.float32)
    for damping in 1, 0.7, 0.45:  # the slope is unknown, and full steps swing to and fro where it is steep
        distance, points, error = trace(depth, patch.camera, origins + total * along, along, damping * along[2])
        total += distance
    return total, (error < MISS_MM / 3) & (look_up(patch.valid.astype("f4"), patch.camera, points) > 0.99)
