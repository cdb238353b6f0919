"""What a capture may be, so that a damaged or hostile file is refused before it costs time or memory."""

from pathlib import Path

from kiosk.errors import KioskError

MAX_SIDE = 8192
MAX_POINTS = 4096 * 2048  # pixels of a frame, or vertices of a scan
MAX_FILE_BYTES = 256 * 2**20
MAX_SIDECAR_BYTES = 2**20
MAX_BURST_FRAMES = 300
MAX_BURST_PIXELS = 150_000_000  # 600 MB: 300 frames at 848 × 480, or 162 at 1280 × 720
MAX_DEPTH_MM = 1e6


class CaptureError(KioskError):
    """A file or folder cannot be read as depth."""


class Malformed(Exception):
    """Why some data is not usable depth. Whoever knows where the data came from adds its name."""


def check_size(columns: int, rows: int) -> None:
    if not (0 < columns <= MAX_SIDE and 0 < rows <= MAX_SIDE and columns * rows <= MAX_POINTS):
        raise Malformed(
            f"its declared size, {columns} × {rows}, is outside the limit of {MAX_SIDE} a side "
            f"and {MAX_POINTS:,} pixels"
        )


def check_count(count: int, what: str, most: int = MAX_POINTS) -> None:
    if not 0 <= count <= most:
        raise Malformed(f"it declares {count:,} {what}, and the limit is {most:,}")


def contents(path: Path, most: int = MAX_FILE_BYTES) -> bytes:
    if path.stat().st_size > most:
        raise Malformed(f"it is larger than the limit of {most >> 20} MB")
    return path.read_bytes()
