"""Which way a scan faces. Files do not say, so each way is compared with the relief of an average face.

This only chooses between a few turns of the data, and aims the virtual camera. Whether there is a face at all is
for the face package to say.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from kiosk.capture.scans.zbuffer import nearest, seen_through

CELL_MM = 5.0
REACH_MM = 1500.0  # from the middle of the data
MAX_POINTS = 150_000
RELIEF_MM = 2.0  # relief beyond this counts less and less, or outlines would outweigh features
# The first way, which follows the format's convention, gives way only to one that is this like a face and
# this much better.
CONVINCING, MARGIN = 0.45, 0.05

# Half of the ICT-FaceKit mean face, as millimetres behind the nose tip, in cells of 5 mm from the midline.
NOSE_ROW = 14
# fmt: off
HALF_FACE = np.array([
    [26, 27, 27, 27, 28, 30, 32, 35, 38, 42, 47],
    [25, 25, 25, 25, 26, 28, 30, 33, 36, 40, 45],
    [24, 24, 24, 24, 25, 26, 28, 31, 34, 38, 43],
    [23, 23, 23, 24, 24, 26, 27, 29, 32, 35, 40],
    [23, 23, 24, 24, 25, 26, 28, 30, 32, 34, 38],
    [24, 24, 25, 26, 27, 29, 31, 32, 33, 35, 38],
    [24, 25, 27, 30, 32, 33, 34, 34, 35, 37, 40],
    [24, 25, 30, 35, 36, 35, 35, 35, 36, 39, 43],
    [21, 23, 31, 36, 38, 37, 34, 35, 38, 43, 46],
    [17, 19, 27, 34, 36, 36, 35, 36, 38, 41, 47],
    [13, 15, 22, 31, 35, 36, 36, 37, 39, 41, 45],
    [ 9, 11, 18, 27, 32, 34, 36, 37, 38, 40, 43],
    [ 5,  7, 14, 24, 30, 33, 34, 36, 37, 39, 41],
    [ 2,  3,  8, 21, 28, 31, 33, 34, 36, 38, 40],
    [ 0,  1,  5, 14, 27, 30, 31, 33, 35, 37, 40],
    [ 0,  1,  5, 11, 28, 29, 30, 32, 34, 37, 40],
    [ 3,  5, 19, 16, 28, 29, 30, 31, 34, 36, 40],
    [13, 15, 19, 23, 26, 28, 30, 31, 34, 37, 41],
    [15, 15, 17, 20, 24, 27, 29, 31, 34, 38, 42],
    [14, 14, 15, 18, 22, 25, 28, 31, 34, 38, 44],
    [12, 13, 14, 17, 20, 24, 27, 31, 35, 39, 45],
    [13, 14, 16, 18, 21, 25, 28, 31, 36, 41, 47],
    [15, 16, 17, 20, 25, 29, 29, 32, 36, 42, 48],
    [14, 14, 16, 19, 23, 27, 31, 34, 38, 43, 50],
    [17, 17, 18, 21, 24, 28, 32, 35, 39, 45, 53],
], np.float32)
# fmt: on
RIM = 2  # cells of the table that only feed the filters

Signs = tuple[int, int, int]


def best_facing(points_mm: np.ndarray, ways: Sequence[Signs]) -> tuple[Signs, np.ndarray]:
    """The signs of x, y and z that best show an upright face to a camera looking along +z, and its likeliest nose."""
    points_mm = points_mm[:: len(points_mm) // MAX_POINTS + 1]
    found = [likeness(points_mm * np.array(signs, np.float32)) for signs in ways]
    scores = [score for score, _ in found]
    best = int(np.argmax(scores))
    if scores[best] < max(CONVINCING, scores[0] + MARGIN):
        best = 0
    return ways[best], found[best][1]


def likeness(points_mm: np.ndarray) -> tuple[float, np.ndarray]:
    """The best correlation, up to 1, of the average face with a parallel view along +z, and the nose there."""
    middle = np.median(points_mm[:: len(points_mm) // 2000 + 1], axis=0)
    x, y, z = (points_mm - middle).T
    near = (np.abs(x) < REACH_MM) & (np.abs(y) < REACH_MM)
    if not near.any():
        return 0.0, middle
    x, y, z = x[near], y[near], z[near]
    face = np.hstack([HALF_FACE[:, :0:-1], HALF_FACE])
    left, top = x.min() - CELL_MM * len(face) / 2, y.min() - CELL_MM * len(face) / 2
    columns, rows = (np.rint((along - start) / CELL_MM).astype(np.intp) for along, start in ((x, left), (y, top)))
    depth = nearest(columns, rows, z, (rows.max() + len(face) // 2 + 1, columns.max() + len(face) // 2 + 1))
    depth[seen_through(depth, CELL_MM, sizes=(3, 5))] = np.inf

    relief, smooth = _relief(depth)
    pattern = np.ascontiguousarray(_relief(face)[0][RIM:-RIM, RIM:-RIM])
    products = cv2.matchTemplate(relief, pattern, cv2.TM_CCORR)
    energy = cv2.boxFilter(relief * relief, -1, pattern.shape[::-1], anchor=(0, 0), normalize=False)
    # Unlike a cosine, this gives a faint ripple on a wall no credit for having the right shape.
    scores = 2 * products / (energy[: products.shape[0], : products.shape[1]] + np.sum(pattern * pattern))
    _, score, _, (column, row) = cv2.minMaxLoc(scores)
    column, row = column + pattern.shape[1] // 2, row + NOSE_ROW - RIM
    return score, middle + np.array([left + column * CELL_MM, top + row * CELL_MM, smooth[row, column]], np.float32)


def _relief(depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Detail of about 10 to 30 mm, zero where there is no data; and the smoothed depth."""
    valid = np.isfinite(depth)
    both = np.dstack([np.where(valid, depth, 0), valid]).astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(both, (0, 0), sigma, borderType=cv2.BORDER_REPLICATE) for sigma in (0.9, 1.8))
    smooth, broad = (blur[..., 0] / np.maximum(blur[..., 1], 1e-6) for blur in (fine, coarse))
    return np.where(fine[..., 1] > 0.05, np.tanh((smooth - broad) / RELIEF_MM), 0).astype(np.float32), smooth
