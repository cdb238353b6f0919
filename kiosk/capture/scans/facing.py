"""Which way a scan faces. Files do not say, so an average face is fitted to each way.

This only chooses between a few turns of the data, and aims the virtual camera. Whether there is a face at all is
for the face package to say.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from kiosk.capture.scans.mean_face import CELL_MM, DEPTH_MM, NORMALS, NOSE_ROW, POINTS_MM
from kiosk.capture.scans.zbuffer import nearest, seen_through

REACH_MM = 1500.0  # from the middle of the data
MAX_POINTS = 150_000
RELIEF_MM = 2.0  # relief beyond this counts less and less, or outlines would outweigh features
RIM = 2  # cells of the average face that only feed the filters
CANDIDATES = 6
FIT_MM = 3.0
# The first way follows the format's convention. It gives way only to a misfit this small, and this much smaller.
CONVINCING_MM, MARGIN_MM = 4.3, 0.35
CERTAIN_MM = 2.5  # no wrong way fits this well, so the rest need not be tried

Signs = tuple[int, int, int]


def best_facing(points_mm: np.ndarray, ways: Sequence[Signs]) -> tuple[Signs, np.ndarray]:
    """The signs of x, y and z that best show an upright face to a camera looking along +z, and its likeliest nose."""
    points_mm = points_mm[:: len(points_mm) // MAX_POINTS + 1]
    found = []
    for signs in ways:
        found.append(misfit(points_mm * np.array(signs, np.float32)))
        if found[-1][0] < CERTAIN_MM:
            break
    misfits_mm = [misfit_mm for misfit_mm, _ in found]
    best = int(np.argmin(misfits_mm))
    if misfits_mm[best] > min(CONVINCING_MM, misfits_mm[0] - MARGIN_MM):
        best = 0
    return ways[best], found[best][1].astype(np.float32)


def misfit(points_mm: np.ndarray) -> tuple[float, np.ndarray]:
    """The RMS error in millimetres where the average face best fits a parallel view along +z, and the nose there."""
    middle = np.median(points_mm[:: len(points_mm) // 2000 + 1], axis=0)
    x, y, z = (points_mm - middle).T
    near = (np.abs(x) < REACH_MM) & (np.abs(y) < REACH_MM)
    if not near.any():
        return np.inf, middle
    x, y, z = x[near], y[near], z[near]
    border = len(DEPTH_MM) // 2
    left, top = x.min() - CELL_MM * border, y.min() - CELL_MM * border
    columns, rows = (np.rint((along - start) / CELL_MM).astype(np.intp) for along, start in ((x, left), (y, top)))
    depth = nearest(columns, rows, z, (rows.max() + border + 1, columns.max() + border + 1))
    depth[seen_through(depth, CELL_MM, sizes=(3, 5))] = np.inf

    relief, smooth = _relief(depth)
    depth = np.where(np.isfinite(depth), depth, smooth)
    misfit_mm, nose_mm = min((_fit(depth, *place) for place in _candidates(relief)), key=lambda fit: fit[0])
    return misfit_mm, middle + nose_mm + [left, top, 0]


def _relief(depth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Detail of about 10 to 30 mm, zero where there is no data; and the depth with small gaps closed, or NaN."""
    valid = np.isfinite(depth)
    both = np.dstack([np.where(valid, depth, 0), valid]).astype(np.float32)
    fine, coarse = (cv2.GaussianBlur(both, (0, 0), sigma, borderType=cv2.BORDER_REPLICATE) for sigma in (0.9, 1.8))
    smooth, broad = (blur[..., 0] / np.maximum(blur[..., 1], 1e-6) for blur in (fine, coarse))
    known = fine[..., 1] > 0.05
    return np.where(known, np.tanh((smooth - broad) / RELIEF_MM), 0), np.where(known, smooth, np.nan)


def _candidates(relief: np.ndarray) -> Iterator[tuple[int, int]]:
    """The column and row of the nose, at the places whose relief is most like a face's."""
    pattern = np.ascontiguousarray(_relief(DEPTH_MM)[0][RIM:-RIM, RIM:-RIM])
    products = cv2.matchTemplate(relief, pattern, cv2.TM_CCORR)
    energy = cv2.boxFilter(relief * relief, -1, pattern.shape[::-1], anchor=(0, 0), normalize=False)
    # Unlike a cosine, this gives a faint ripple on a wall no credit for having the right shape.
    scores = products / (energy[: products.shape[0], : products.shape[1]] + np.sum(pattern * pattern))
    for _ in range(CANDIDATES):
        column, row = cv2.minMaxLoc(scores)[3]
        cv2.circle(scores, (column, row), 4, -1.0, cv2.FILLED)
        yield column + pattern.shape[1] // 2, row + NOSE_ROW - RIM


def _fit(depth: np.ndarray, column: int, row: int) -> tuple[float, np.ndarray]:
    """Point-to-plane ICP from that cell. Gives the RMS of the errors, each capped, and the nose."""
    rotation, nose_mm = np.eye(3), np.array([column * CELL_MM, row * CELL_MM, 0.0])
    nose_mm[2] = np.median(np.nan_to_num(_gaps(depth, POINTS_MM + nose_mm)))
    for reach_mm in (15.0, 10.0, 7.0, 5.0, 4.0, FIT_MM, FIT_MM, FIT_MM):
        arms, normals = POINTS_MM @ rotation.T, NORMALS @ rotation.T
        errors = np.nan_to_num(_gaps(depth, arms + nose_mm) * normals[:, 2], nan=1e3)
        weights = 1 / (1 + (errors / reach_mm) ** 2) ** 2
        jacobian = np.hstack([np.cross(arms, normals) / 50, normals])
        weighted = jacobian.T * weights
        step = np.linalg.solve(weighted @ jacobian + np.eye(6), weighted @ errors)
        rotation, nose_mm = cv2.Rodrigues(step[:3] / 50)[0] @ rotation, nose_mm + step[3:]
    return float(np.sqrt(np.mean(np.minimum(errors**2, (3 * FIT_MM) ** 2)))), nose_mm


def _gaps(depth: np.ndarray, points_mm: np.ndarray) -> np.ndarray:
    cells = (points_mm[None, :, :2] / CELL_MM).astype(np.float32)
    return cv2.remap(depth, cells, None, cv2.INTER_LINEAR, borderValue=np.nan)[0] - points_mm[:, 2]
