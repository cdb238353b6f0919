"""Drawing points and triangles into an image of depths, in which an empty pixel is infinitely far."""

from collections.abc import Sequence

import cv2
import numpy as np

from kiosk.capture.frame import Camera
from kiosk.capture.limits import Malformed

FAR = np.float32(1e9)  # stands for infinity in OpenCV's filters
MAX_PIXEL_TESTS = 40_000_000
BATCH = 100_000  # pixel tests at a time, to stay in the cache


def nearest(columns: np.ndarray, rows: np.ndarray, depths: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    image = np.full(shape, np.inf, np.float32)
    np.minimum.at(image.reshape(-1), rows * shape[1] + columns, depths.astype(np.float32, copy=False))
    return image


def seen_through(depth: np.ndarray, pixel_mm: float | np.ndarray, sizes: Sequence[int]) -> np.ndarray:
    """Pixels that show the far side of a cloud between the points of its near side: pits deeper than they are wide."""
    bounded = np.minimum(depth, FAR)
    hidden = np.zeros(depth.shape, bool)
    for size in sizes:
        hidden |= bounded > cv2.morphologyEx(bounded, cv2.MORPH_OPEN, np.ones((size, size), np.uint8)) + size * pixel_mm
    return hidden


def rasterise(points_mm: np.ndarray, triangles: np.ndarray, camera: Camera, shape: tuple[int, int]) -> np.ndarray:
    """The nearest surface at each pixel's centre. Every corner must be in front of the camera."""
    corners = np.ascontiguousarray(triangles.T)
    u, v = (along.astype(np.float32)[corners] for along in camera.project(points_mm))
    w = (1 / points_mm[:, 2]).astype(np.float32)[corners]  # unlike z, this is linear across the picture
    left, top = (
        np.clip(np.ceil(along.min(0)), 0, size).astype(np.intp) for along, size in ((u, shape[1]), (v, shape[0]))
    )
    widths = np.clip(np.floor(u.max(0)) + 1, 0, shape[1]).astype(np.intp) - left
    heights = np.clip(np.floor(v.max(0)) + 1, 0, shape[0]).astype(np.intp) - top
    area = (u[1] - u[0]) * (v[2] - v[0]) - (u[2] - u[0]) * (v[1] - v[0])
    tests = np.where(np.abs(area) > 1e-6, widths * heights, 0)
    if tests.sum() > MAX_PIXEL_TESTS:
        raise Malformed("its triangles overlap far more than those of any scan; the mesh is probably damaged")

    image = np.full(shape, np.inf, np.float32)
    drawn = np.flatnonzero(tests)
    ends = np.cumsum(tests[drawn])
    for batch in np.split(drawn, np.searchsorted(ends, np.arange(BATCH, tests.sum(), BATCH))):
        counts = tests[batch]
        owner = np.repeat(batch, counts)
        down, across = np.divmod(np.arange(len(owner)) - np.repeat(np.cumsum(counts) - counts, counts), widths[owner])
        columns, rows = left[owner] + across, top[owner] + down
        du = u.take(owner, axis=1) - columns.astype(np.float32)
        dv = v.take(owner, axis=1) - rows.astype(np.float32)
        first = (du[1] * dv[2] - du[2] * dv[1]) / area[owner]
        second = (du[2] * dv[0] - du[0] * dv[2]) / area[owner]
        inside = np.flatnonzero((first >= -1e-4) & (second >= -1e-4) & (first + second <= 1 + 1e-4))
        corner = w.take(owner[inside], axis=1)
        inverse = corner[2] + first[inside] * (corner[0] - corner[2]) + second[inside] * (corner[1] - corner[2])
        np.minimum.at(image.reshape(-1), rows[inside] * shape[1] + columns[inside], 1 / np.maximum(inverse, 1 / FAR))
    return image
