"""FRGC's .abs, as a Minolta Vivid 900 scan is stored: every flag, then every X, every Y and every Z."""

import gzip
import io
import re
import zlib
from pathlib import Path

import cv2
import numpy as np

from kiosk.capture.formats.words import CUT_SHORT, Words
from kiosk.capture.frame import RangeImage
from kiosk.capture.limits import MAX_FILE_BYTES, Malformed, check_size, contents
from kiosk.capture.scans.convert import from_depths, from_grid
from kiosk.capture.scans.lattice import fit_camera

HEADER = re.compile(rb"\W{0,64}(\d{1,18})\s+rows\s+(\d{1,18})\s+columns\s+pixels[^:]{0,64}:", re.IGNORECASE)
GZIP = b"\x1f\x8b"
NO_RETURN = -999999
ROWS, COLUMNS = 480, 640
MAX_BYTES_A_PIXEL = 128
SAMPLE = 1500


def read(path: Path) -> RangeImage:
    rows, columns, text = _open(contents(path))
    pixels = rows * columns
    words = Words(text, most=4 * pixels)
    z = words.span(3 * pixels, 4 * pixels)
    valid = (words.span(0, pixels) != 0) & (np.abs(z) < -NO_RETURN)

    # If a sample fits a pinhole, Z says it all, and half of the text need not be read.
    returns = np.flatnonzero(valid)
    sample = returns[:: len(returns) // SAMPLE + 1]
    points = np.stack([words.at(pixels + sample), words.at(2 * pixels + sample), z[sample]], axis=1)
    if (np.abs(points) < -NO_RETURN).all() and (camera := fit_camera(points, sample % columns, sample // columns)):
        return from_depths(np.where(valid, z, 0).reshape(rows, columns), camera)

    first, last = (returns[0], returns[-1] + 1) if len(returns) else (0, 0)
    grid = np.full((3, pixels), np.nan)
    for axis in (0, 1):
        grid[axis, first:last] = words.span((axis + 1) * pixels + first, (axis + 1) * pixels + last)
    grid[2, valid] = z[valid]
    grid[grid == NO_RETURN] = np.nan
    return from_grid(grid.T.reshape(rows, columns, 3))


def write_abs(path: str | Path, frame: RangeImage) -> None:
    """Always 640 × 480, and gzipped if the name ends in .gz. A larger frame keeps its middle and its resolution,
    unless that would cut away over half of its height; then every second pixel is kept."""
    step = -(-len(frame.depth_mm) // (2 * ROWS))
    points = frame.points()[::step, ::step] * np.array([1, -1, -1], np.float32)
    top, left = (points.shape[0] - ROWS) // 2, (points.shape[1] - COLUMNS) // 2
    points = cv2.warpAffine(points, np.array([[1.0, 0, -left], [0, 1, -top]]), (COLUMNS, ROWS), flags=cv2.INTER_NEAREST)
    valid = points[..., 2].ravel() != 0
    lines = [f"{ROWS} rows", f"{COLUMNS} columns", "pixels (flag X Y Z):", " ".join(np.where(valid, "1", "0").tolist())]
    for along in points.reshape(-1, 3).T:
        lines.append(("%.3f " * len(along)) % tuple(np.where(valid, along, NO_RETURN).tolist()))
    data = "\n".join([*lines, ""]).encode()
    Path(path).write_bytes(gzip.compress(data, 3, mtime=0) if str(path).lower().endswith(".gz") else data)


def _open(data: bytes) -> tuple[int, int, bytes]:
    """Unpacks no more than the declared size could need."""
    stream = gzip.GzipFile(fileobj=io.BytesIO(data)) if data.startswith(GZIP) else io.BytesIO(data)
    try:
        if (header := HEADER.match(stream.read(1024))) is None:
            raise Malformed('it does not begin as an .abs file does, with "480 rows" and "640 columns"')
        rows, columns = int(header[1]), int(header[2])
        check_size(columns, rows)
        stream.seek(header.end())
        text = stream.read(min(rows * columns * MAX_BYTES_A_PIXEL + 1024, MAX_FILE_BYTES))
        if stream.read(1):
            raise Malformed("it holds far more than its header declares")
    except EOFError:
        raise Malformed(CUT_SHORT) from None
    except (gzip.BadGzipFile, zlib.error):
        raise Malformed("its gzip data is damaged; copy it again") from None
    return rows, columns, text
