"""The frame stream, which a `command:` source writes and the capture process sends to the daemon.

Each message is one line of JSON. A frame's line is followed by its pixels; a status stands alone.
`docs/sensors.md` gives the fields.
"""

import io
from collections.abc import Iterator
from typing import IO, Annotated, Any, Literal

import msgspec
import numpy as np

from kiosk.capture.calibration import Calibration
from kiosk.capture.frame import RangeImage
from kiosk.capture.lens import brown_lens
from kiosk.capture.limits import MAX_DEPTH_MM, Malformed, check_size
from kiosk.capture.state import SensorState, Status

MAX_LINE_BYTES = 8192
MAX_DETAIL = 500
PIXEL_TYPES: dict[str, np.dtype] = {"uint16": np.dtype("<u2"), "float32": np.dtype("<f4")}


class FrameHeader(Calibration, frozen=True):
    width: int
    height: int
    pixels: Literal["uint16", "float32"] = "uint16"
    distortion: Annotated[tuple[float, ...], msgspec.Meta(max_length=8)] = ()  # in OpenCV's order
    version: Annotated[int, msgspec.Meta(ge=1, le=1)] = 1

    def frame(self, counts: np.ndarray) -> RangeImage:
        if self.pixels == "float32" and not 0 <= counts.min() <= counts.max() < MAX_DEPTH_MM:
            counts[~((counts > 0) & (counts < MAX_DEPTH_MM))] = 0
        frame = super().frame(counts)
        return brown_lens(frame.camera, counts.shape, self.distortion).correct(frame) if any(self.distortion) else frame


def write_message(stream: IO[bytes], message: RangeImage | Status) -> None:
    if isinstance(message, Status):
        stream.write(msgspec.json.encode({"state": message.state, "detail": _one_line(message.detail)}) + b"\n")
    else:
        rows, columns = message.depth_mm.shape
        header = msgspec.structs.asdict(Calibration.of(message.camera, 1.0))
        stream.write(msgspec.json.encode(header | {"width": columns, "height": rows, "pixels": "float32"}) + b"\n")
        stream.write(np.ascontiguousarray(message.depth_mm, "<f4").data)
    stream.flush()


def read_messages(stream: io.BufferedIOBase) -> Iterator[Status | tuple[FrameHeader, np.ndarray]]:
    """Ends with the stream, even in mid-frame. `header.frame(counts)` is left for the frames that are wanted."""
    while (line := stream.readline(MAX_LINE_BYTES)).endswith(b"\n"):
        try:
            fields = msgspec.json.decode(line, type=dict[str, Any])
            if "state" in fields:
                yield Status(msgspec.convert(fields["state"], SensorState), _one_line(str(fields.get("detail", ""))))
                continue
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise Malformed(f"expected a line of JSON: {error}") from None
        header = FrameHeader.parse(fields)
        check_size(header.width, header.height)
        counts = np.empty((header.height, header.width), PIXEL_TYPES[header.pixels])
        if stream.readinto(counts.data.cast("B")) < counts.nbytes:
            return
        yield header, counts
    if len(line) == MAX_LINE_BYTES:
        raise Malformed(f"expected a line of JSON of at most {MAX_LINE_BYTES} bytes")


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text[:MAX_DETAIL]).strip()
