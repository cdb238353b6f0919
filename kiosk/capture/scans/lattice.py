"""Recovering the camera of a cloud that was made from a depth frame, so that the frame comes back as it was."""

import numpy as np

from kiosk.capture.frame import Camera, RangeImage
from kiosk.capture.limits import MAX_POINTS, MAX_SIDE
from kiosk.capture.scans.zbuffer import nearest

SAMPLE = 20_000
TOLERANCE_PX = 0.12  # leaves room for coordinates that were rounded to a few decimals
AGREEING = 0.98
MIN_FOCAL_PX = 50.0
MIN_FILL = 0.8  # a cloud that was thinned out would give a frame full of pinholes


def fit_camera(points: np.ndarray, columns: np.ndarray, rows: np.ndarray) -> Camera | None:
    """The pinhole at the origin that puts points (n, 3) at those pixels, if there is one, with x right and y down."""
    depth = np.abs(points[:, 2].astype(np.float64))
    if len(points) < 16 or not ((points[:, 2] > 0).all() or (points[:, 2] < 0).all()):
        return None
    across, down = _line(points[:, 0] / depth, columns), _line(points[:, 1] / depth, rows)
    if across is None or down is None or not 0.4 < across[0] / down[0] < 2.5:
        return None
    return Camera(across[0], down[0], across[1], down[1])


def recover_frame(points: np.ndarray) -> tuple[RangeImage, tuple[int, int] | None] | None:
    """For unordered points with z > 0: their frame, in their unit; and the signs of x and y along which the file runs,
    if it runs row by row."""
    step = len(points) // SAMPLE + 1
    tangents = [points[:, axis] / points[:, 2].astype(np.float64) for axis in (0, 1)]
    across, down = (_comb(along) for along in tangents)
    if across is None or down is None:
        return None
    columns, rows = (np.rint(along * line[0] + line[1]) for along, line in zip(tangents, (across, down), strict=True))
    columns, rows = columns - columns.min(), rows - rows.min()
    if max(columns.max(), rows.max()) >= MAX_SIDE or (columns.max() + 1) * (rows.max() + 1) > MAX_POINTS:
        return None
    columns, rows = columns.astype(np.intp), rows.astype(np.intp)
    if (camera := fit_camera(points[::step], columns[::step], rows[::step])) is None:
        return None
    depth = nearest(columns, rows, points[:, 2], (rows.max() + 1, columns.max() + 1))
    valid = np.isfinite(depth)
    neighboured = min(np.count_nonzero(valid[:, 1:] & valid[:, :-1]), np.count_nonzero(valid[1:] & valid[:-1]))
    if neighboured < MIN_FILL * np.count_nonzero(valid):
        return None
    return RangeImage(np.where(valid, depth, np.float32(0)), camera), _direction(columns, rows)


def _line(tangents: np.ndarray, pixels: np.ndarray) -> tuple[float, float] | None:
    """The size of the focal length, and the centre, of pixel = focal × tangent + centre."""
    good = np.ones(len(pixels), bool)
    for _ in range(2):  # the second time without strays
        t, p = tangents[good], pixels[good]
        covariance = np.mean((t - t.mean()) * (p - p.mean()))
        if not abs(covariance) > 1e-9:
            return None
        focal = float(p.var() / covariance)
        centre = float(p.mean() - focal * t.mean())
        errors = np.abs(tangents * focal + centre - pixels)
        good = errors <= np.quantile(errors, AGREEING)
    return (abs(focal), centre) if errors[good].max() < TOLERANCE_PX and MIN_FOCAL_PX < abs(focal) < 1e5 else None


def _comb(tangents: np.ndarray) -> tuple[float, float] | None:
    """The focal length and centre at which the tangents fall on whole pixels."""
    ordered = np.sort(tangents)[len(tangents) // 50 : len(tangents) * 49 // 50]
    gaps = np.diff(ordered)
    short = np.sort(gaps[(gaps > 0) & (gaps < 1 / MIN_FOCAL_PX)])
    if len(short) < 8:
        return None
    # Most of the axis lies in the gaps between pixels, although most gaps lie within one.
    lengths = np.cumsum(short)
    starts = np.flatnonzero(np.r_[True, gaps > short[np.searchsorted(lengths, lengths[-1] / 2)] / 2])
    teeth = np.add.reduceat(ordered, starts) / np.diff(np.r_[starts, len(ordered)])
    if not 8 <= len(teeth) <= MAX_SIDE:
        return None
    pixels = np.r_[0, np.cumsum(np.rint(np.diff(teeth) / np.median(np.diff(teeth))))]
    return _line(teeth, pixels)


def _direction(columns: np.ndarray, rows: np.ndarray) -> tuple[int, int] | None:
    across, down = np.diff(columns), np.diff(rows)
    across = across[down == 0]
    if not ((down >= 0).all() or (down <= 0).all()) or not ((across > 0).all() or (across < 0).all()):
        return None
    return (1 if across.sum() > 0 else -1), (1 if down.sum() > 0 else -1)
