"""From a path to a capture: one file of any known format, or a folder of frames."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

import numpy as np

from kiosk.capture.folders import name_order, sibling
from kiosk.capture.frame import Capture, RangeImage
from kiosk.capture.limits import MAX_BURST_FRAMES, MAX_BURST_PIXELS, CaptureError, Malformed

# Each module has `read(path)`, which gives a frame or an iterator of them, and is imported when first needed.
READERS = {
    ".png": "native",
    ".abs": "formats.frgc",
    ".abs.gz": "formats.frgc",
    ".ply": "formats.ply",
    ".obj": "formats.obj",
    ".pcd": "formats.pcd",
    ".raw": "formats.viewer",
    ".bag": "realsense.recording",
    ".db3": "realsense.recording",
}


def read_capture(path: str | Path) -> Capture:
    """Of a long recording or burst, this keeps the frames at the start that fit the limits."""
    frames: list[RangeImage] = []
    pixels = 0
    for frame in read_frames(path):
        frames.append(frame)
        pixels += frame.depth_mm.size
        if len(frames) == MAX_BURST_FRAMES or pixels >= MAX_BURST_PIXELS:
            break
    return Capture(tuple(frames))


def read_frames(path: str | Path) -> Iterator[RangeImage]:
    """Every frame, one at a time; at least one, or a CaptureError."""
    path = Path(path)
    try:
        if path.is_dir():
            for file in _burst(path):
                yield from read_frames(file)
        else:
            yield from _read_file(path)
    except Malformed as error:
        raise CaptureError(f"{path}: {error}") from None
    except OSError as error:
        raise CaptureError(f"{error.filename or path}: {error.strerror or error}") from None


def is_depth_file(path: Path) -> bool:
    """Judges by names. Hidden files are not, among them the `._NAME` that macOS leaves on a USB stick."""
    return not path.name.startswith(".") and _reader(path) is not None and not _is_illustration(path)


def _is_illustration(path: Path) -> bool:
    """The Viewer saves a colour picture beside each .raw, and a mesh may have its texture beside it."""
    if path.suffix.lower() != ".png" or path.with_suffix(".json").exists() or path.with_name("camera.json").exists():
        return False
    return any(sibling(path, path.stem + ending) for ending in (".raw", ".obj", ".ply"))


def _reader(path: Path) -> str | None:
    return next((module for ending, module in READERS.items() if path.name.lower().endswith(ending)), None)


def _read_file(path: Path) -> Iterator[RangeImage]:
    size = path.stat().st_size
    if not path.is_file():
        raise Malformed("it is neither a file nor a folder")
    if (module := _reader(path)) is None:
        raise Malformed(f"it is not a known kind of depth file ({', '.join(READERS)})")
    if size == 0:
        raise Malformed("the file is empty")
    with np.errstate(all="ignore"):  # files hold NaN and worse, and each reader drops such points
        result = import_module(f"kiosk.capture.{module}").read(path)
    yield from [result] if isinstance(result, RangeImage) else result


def _burst(folder: Path) -> list[Path]:
    files = sorted((file for file in folder.iterdir() if is_depth_file(file) and not file.is_dir()), key=name_order)
    if not files:
        raise Malformed(f"the folder holds no depth file ({', '.join(READERS)})")
    return files
