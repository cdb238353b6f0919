"""Range images to and from their form on the wire."""

import math
import zlib

import numpy as np

from kiosk.capture.calibration import Calibration
from kiosk.capture.frame import Camera, Capture, RangeImage
from kiosk.capture.limits import MAX_DEPTH_MM, Malformed
from kiosk.daemon.protocol.people import Frame
from kiosk.daemon.protocol.wire import Code, Refusal

SENT_FRAMES = 32
MAX_PIXELS = 11_000_000  # as base64 of floats that do not compress at all, just under the largest message


def pack(image: RangeImage) -> Frame:
    height, width = image.depth_mm.shape
    lens = image.camera
    depth = zlib.compress(image.depth_mm.astype("<f4").tobytes(), 1)
    return Frame(width, height, (float(lens.fx), float(lens.fy), float(lens.cx), float(lens.cy)), depth)


def unpack(frame: Frame) -> RangeImage:
    size = frame.width * frame.height * 4
    try:
        content = zlib.decompressobj().decompress(frame.depth, size + 1)
    except zlib.error:
        content = b""
    if len(content) != size:
        raise Refusal(Code.BAD_REQUEST, f"a frame does not hold {frame.width} × {frame.height} depths")
    depth_mm = np.frombuffer(content, "<f4").reshape(frame.height, frame.width)
    if not (depth_mm.min() >= 0 and depth_mm.max() <= MAX_DEPTH_MM):
        raise Refusal(Code.BAD_REQUEST, f"a frame's depths must be from 0 to {MAX_DEPTH_MM:,.0f} mm")
    try:
        Calibration.parse(dict(zip(("fx", "fy", "cx", "cy"), frame.camera, strict=True), depth_unit_mm=1))
    except Malformed as error:
        raise Refusal(Code.BAD_REQUEST, f"a frame's camera is not possible: {error}") from error
    return RangeImage(depth_mm, Camera(*frame.camera))


def pack_capture(capture: Capture) -> list[Frame]:
    """A long recording is thinned evenly, to what one message may hold."""
    most = max(1, min(SENT_FRAMES, MAX_PIXELS // max(frame.depth_mm.size for frame in capture.frames)))
    return [pack(frame) for frame in capture.frames[:: math.ceil(len(capture.frames) / most)]]


def unpack_capture(frames: list[Frame]) -> Capture:
    if sum(frame.width * frame.height for frame in frames) > MAX_PIXELS:
        raise Refusal(Code.TOO_LARGE, f"a capture may hold {MAX_PIXELS:,} pixels in all; send fewer frames")
    return Capture(tuple(map(unpack, frames)))
