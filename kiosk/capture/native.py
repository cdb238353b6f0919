"""The native frame: a 16-bit PNG, with its calibration in NAME.json or in the folder's camera.json."""

import json
import struct
import zlib
from pathlib import Path

import cv2
import msgspec
import numpy as np

from kiosk.capture.calibration import Calibration
from kiosk.capture.folders import sibling
from kiosk.capture.frame import RangeImage
from kiosk.capture.limits import MAX_SIDECAR_BYTES, Malformed, check_size, contents

SIGNATURE = b"\x89PNG\r\n\x1a\n"
GREY = 0  # PNG colour type
MAX_COUNT = 65535
UNITS_MM = (0.05, 0.1, 0.125, 0.25, 0.5, 1.0)


def read(path: Path) -> RangeImage:
    data = contents(path)
    _check_png(data)
    calibration = _calibration(path)
    counts = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_ANYDEPTH | cv2.IMREAD_IGNORE_ORIENTATION)
    if counts is None:
        raise Malformed("the PNG is damaged")
    return calibration.frame(counts)


def write_frame(path: str | Path, frame: RangeImage, depth_unit_mm: float | None = None) -> None:
    """Writes `path` and its sidecar, by default in the finest unit that reaches the farthest pixel."""
    path = Path(path)
    unit_mm = depth_unit_mm or _unit_mm(frame.depth_mm)
    counts = np.rint(frame.depth_mm / np.float32(unit_mm))
    counts[counts > MAX_COUNT] = 0
    # The sidecar goes first, so that whoever watches the folder never meets a picture without one.
    path.with_suffix(".json").write_bytes(msgspec.json.encode(Calibration.of(frame.camera, unit_mm)) + b"\n")
    path.write_bytes(cv2.imencode(".png", counts.astype(np.uint16))[1].tobytes())


def _unit_mm(depth_mm: np.ndarray) -> float:
    if np.array_equal(depth_mm, np.rint(depth_mm)):
        return 1.0
    farthest_mm = float(depth_mm.max())
    return next((unit for unit in UNITS_MM if farthest_mm <= unit * MAX_COUNT), 1.0)


def _check_png(data: bytes) -> None:
    """libpng would allocate any declared size, and prints its complaints on standard error."""
    if not data.startswith(SIGNATURE):
        raise Malformed("it is not a PNG")
    start, kind = len(SIGNATURE), b""
    while kind != b"IEND":
        end = start + 12 + int.from_bytes(data[start : start + 4])
        if end > len(data):
            raise Malformed("the PNG is cut short; copy it again")
        kind = data[start + 4 : start + 8]
        if start == len(SIGNATURE):
            _check_header(data[start + 4 : end - 4])
        if zlib.crc32(data[start + 4 : end - 4]) != int.from_bytes(data[end - 4 : end]):
            raise Malformed("the PNG is damaged; copy it again")
        start = end


def _check_header(chunk: bytes) -> None:
    if len(chunk) != 17 or not chunk.startswith(b"IHDR"):
        raise Malformed("the PNG is damaged")
    columns, rows, bits, colour = struct.unpack_from(">IIBB", chunk, 4)
    check_size(columns, rows)
    if (bits, colour) != (16, GREY):
        kind = f"a grey picture of {bits} bits" if colour == GREY else "a colour picture"
        raise Malformed(f"it is {kind}, not 16-bit depth; from the RealSense Viewer, use the .raw or a .ply")


def _calibration(path: Path) -> Calibration:
    name = f"{path.stem}.json"
    sidecar = sibling(path, name) or sibling(path, "camera.json")
    if sidecar is None:
        raise Malformed(f"its sidecar is missing; put fx, fy, cx, cy and depth_unit_mm in {name} or camera.json")
    try:
        fields = json.loads(contents(sidecar, MAX_SIDECAR_BYTES))
        if not isinstance(fields, dict):
            raise Malformed("expected an object with fx, fy, cx, cy and depth_unit_mm")
        return Calibration.parse(fields)
    except (ValueError, RecursionError) as error:
        raise Malformed(f"its sidecar {sidecar.name} is not JSON: {error}") from None
    except Malformed as error:
        raise Malformed(f"its sidecar {sidecar.name} is wrong: {error}") from None
