"""The Point Cloud Library's .pcd, through pypcd4, which trusts every size that a file declares."""

import io
import re
import struct
from pathlib import Path

import numpy as np
from pypcd4 import Encoding, MetaData, PointCloud

from kiosk.capture.formats.words import CUT_SHORT, Words
from kiosk.capture.frame import RangeImage
from kiosk.capture.limits import MAX_FILE_BYTES, Malformed, check_count, check_size, contents
from kiosk.capture.scans.convert import from_grid, from_points

LAST_LINE = re.compile(rb"^[ \t]*DATA[ \t]+\w+[ \t]*\r?\n", re.IGNORECASE | re.MULTILINE)
MAX_HEADER_BYTES = 65536
MAX_FIELDS = 2048


def read(path: Path) -> RangeImage:
    data = contents(path)
    if (end := LAST_LINE.search(data, 0, MAX_HEADER_BYTES)) is None:
        raise Malformed("it is not a PCD file, or is cut short: the header has no DATA line")
    header, row = _header(data[: end.end()])
    points = _points(header, row, data[end.end() :])
    if header.height > 1 and header.width > 1:
        check_size(header.width, header.height)
        return from_grid(points.reshape(header.height, header.width, 3))
    return from_points(points)


def _header(text: bytes) -> tuple[MetaData, np.dtype]:
    lines = [line.strip().lower() for line in text.decode("utf-8-sig", "replace").splitlines()]
    lines = [line.upper() if line.startswith("type") else line for line in lines if not line.startswith("version")]
    fields = next((line.split()[1:] for line in lines if line.startswith("fields")), [])
    try:
        header = MetaData.parse_header(["count" + " 1" * len(fields), *lines])  # COUNT is optional
        check_count(header.points, "points")
        check_count(sum(header.count), "values a point", MAX_FIELDS)
        row = header.build_dtype()
    except (ValueError, LookupError):
        raise Malformed(
            "its header is damaged: FIELDS, SIZE, TYPE, WIDTH, POINTS or DATA is missing or wrong"
        ) from None
    if header.width * header.height != header.points:
        raise Malformed(f"its declared size, {header.width} × {header.height}, is not its {header.points} points")
    if not {"x", "y", "z"} <= set(row.names or ()):
        raise Malformed("its points have no x, y and z")
    if header.points == 0:
        raise Malformed("it holds no points")
    return header, row


def _points(header: MetaData, row: np.dtype, body: bytes) -> np.ndarray:
    names = row.names or ()
    if header.data == Encoding.ASCII:
        count = header.points * len(names)
        return Words(body, count).span(0, count).reshape(-1, len(names))[:, [names.index(axis) for axis in "xyz"]]

    stored = size = header.points * row.itemsize
    check_count(size, "bytes", MAX_FILE_BYTES)
    if header.data != Encoding.BINARY:
        packed, unpacked = struct.unpack("<II", body[:8].ljust(8, b"\xff"))
        stored = 8 + packed
        if len(body) >= stored and unpacked != size:
            raise Malformed("its compressed points do not have the size that its header declares")
    if len(body) < stored:
        raise Malformed(CUT_SHORT)
    try:
        table = PointCloud.from_fileobj(io.BytesIO(header.compose_header().encode() + body)).pc_data  # type: ignore[arg-type]
    except (ValueError, TypeError, RuntimeError):
        raise Malformed("its compressed points are damaged; copy it again") from None
    return np.stack([table[axis] for axis in "xyz"], axis=1)
