"""Triangles for points that come without any."""

import cv2
import numpy as np

from kiosk.capture.frame import Camera
from kiosk.capture.scans.zbuffer import FAR, nearest, seen_through

GAP_MM = 25.0  # a longer edge spans a hole, or leaps from an outline to what is behind it
LAYER_MM = 6.0  # points in one pixel that are closer than this belong to one surface
FINEST_MM = 0.75


def join_grid(grid_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Points and triangles for (rows, columns, 3), NaN where empty. A very fine grid is first averaged down."""
    steps = np.abs(np.diff(grid_mm[::7, :, 0], axis=1))
    steps = steps[steps > 0]
    factor = int(min(np.ceil(FINEST_MM / np.median(steps)), min(grid_mm.shape[:2]) // 32)) if steps.size else 1
    if factor > 1:
        grid_mm = _averaged(grid_mm, factor)
    valid = np.isfinite(grid_mm[..., 2])
    index = np.full(valid.shape, -1, np.int32)
    index[valid] = np.arange(np.count_nonzero(valid))
    points_mm = grid_mm[valid]
    return points_mm, _short(points_mm, _cells(index))


def join_cloud(points_mm: np.ndarray, camera: Camera, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Points and triangles for the side of a cloud that the camera sees, with at most one point a pixel."""
    columns, rows = (np.rint(np.clip(along, -1, 1e6)).astype(np.intp) for along in camera.project(points_mm))
    inside = (columns >= 0) & (columns < shape[1]) & (rows >= 0) & (rows < shape[0])
    points_mm, columns, rows = points_mm[inside], columns[inside], rows[inside]
    front = nearest(columns, rows, points_mm[:, 2], shape)
    front[seen_through(front, np.minimum(front, FAR) / camera.fx, sizes=(5, 9, 17, 25))] = -np.inf

    shown = points_mm[:, 2] < front[rows, columns] + LAYER_MM
    pixels = (rows * shape[1] + columns)[shown]
    counts = np.bincount(pixels, minlength=front.size)
    filled = np.flatnonzero(counts)
    sums = [np.bincount(pixels, along, front.size)[filled] for along in points_mm[shown].T]
    points_mm = (np.stack(sums, axis=1) / counts[filled, None]).astype(np.float32)
    index = np.full(shape, -1, np.int32)
    index.reshape(-1)[filled] = np.arange(len(filled))
    return points_mm, _short(points_mm, _delaunay(index, np.stack(camera.project(points_mm), axis=1)))


def _delaunay(index: np.ndarray, positions: np.ndarray) -> np.ndarray:
    """`index` holds, at each pixel, the number of the point that lies in it."""
    rows, columns = np.nonzero(index >= 0)
    pixels = np.stack([columns, rows], axis=1)
    # OpenCV gives corners as positions; keeping each inside its pixel lets the position name the point.
    positions = np.clip(positions, pixels - 0.49, pixels + 0.49).astype(np.float32)
    # It walks from each point to the next, so go back and forth in bands.
    band = rows // 8
    order = np.lexsort((np.where(band % 2, -columns, columns), band))
    plane = cv2.Subdiv2D((-1, -1, index.shape[1] + 2, index.shape[0] + 2))
    if len(order) >= 3:
        plane.insert(positions[order])
    corners = np.rint(np.reshape(plane.getTriangleList(), (-1, 3, 2))).astype(np.intp)
    return index[corners[..., 1], corners[..., 0]]


def _cells(index: np.ndarray) -> np.ndarray:
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, :-1], index[1:, 1:]
    shared = (b >= 0) & (c >= 0)
    halves = [(corner, shared & (corner >= 0)) for corner in (a, d)]
    return np.concatenate([np.stack([corner[whole], b[whole], c[whole]], axis=1) for corner, whole in halves])


def _short(points_mm: np.ndarray, triangles: np.ndarray) -> np.ndarray:
    keep = np.ones(len(triangles), bool)
    for along in points_mm.T:
        a, b, c = (along[corner] for corner in triangles.T)
        keep &= np.maximum(np.maximum(a, b), c) - np.minimum(np.minimum(a, b), c) < GAP_MM
    return triangles[keep]


def _averaged(grid_mm: np.ndarray, factor: int) -> np.ndarray:
    rows, columns = (size // factor for size in grid_mm.shape[:2])
    whole = grid_mm[: rows * factor, : columns * factor]
    valid = np.isfinite(whole[..., 2:])
    sums, shares = (
        cv2.resize(layer, (columns, rows), interpolation=cv2.INTER_AREA)
        for layer in (np.where(valid, whole, np.float32(0)), valid.astype(np.float32))
    )
    return sums / np.where(shares > 0, shares, np.float32(np.nan))[..., None]
