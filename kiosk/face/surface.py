"""The registered depth image of one frame or of several, which is all that a matcher sees of a face."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kiosk.errors import KioskError
from kiosk.face import grid
from kiosk.face.pose import Pose

HEIGHT_LIMIT_MM = 25
_HEADER = struct.Struct("<BfHf")
_VERSION = 1
_CELLS = grid.SHAPE[0] * grid.SHAPE[1]


@dataclass(frozen=True, eq=False)
class Surface:
    """Stored, little-endian: u8 version, f32 pixel, u16 frames, f32 spread, i16 heights in µm, u8 weights in 255ths."""

    heights_mm: np.ndarray  # along each ray of the grid, above the reference face
    weights: np.ndarray  # 0 where nothing was measured, up to 1 where it was seen squarely
    pixel_mm: float
    frames: int = 1
    spread_deg: float = 0  # how much the views differ: frames of a still head share most of their noise

    def image(self) -> np.ndarray:
        """(2, rows, columns): what the graphs take."""
        return np.stack([self.heights_mm, self.weights])

    def conditions(self) -> np.ndarray:
        """What the graphs are told of how the image was taken. Beyond these bounds nothing more is gained."""
        told = [np.clip(self.pixel_mm, 1.5, 6) / 1.5, min(self.frames, 8), 1 + min(self.spread_deg, 12) / 3]
        return np.log(np.array(told, np.float32))

    def to_bytes(self) -> bytes:
        heights, weights = np.rint(self.heights_mm * 1000).astype("<i2"), np.rint(self.weights * 255).astype("u1")
        return (
            _HEADER.pack(_VERSION, self.pixel_mm, self.frames, self.spread_deg) + heights.tobytes() + weights.tobytes()
        )

    @classmethod
    def from_bytes(cls, stored: bytes) -> "Surface":
        if len(stored) != _HEADER.size + 3 * _CELLS or stored[0] != _VERSION:
            raise KioskError("a stored face is damaged, or comes from a later release")
        heights = np.frombuffer(stored, "<i2", _CELLS, _HEADER.size).reshape(grid.SHAPE) / np.float32(1000)
        weights = np.frombuffer(stored[-_CELLS:], "u1").reshape(grid.SHAPE) / np.float32(255)
        return cls(heights, weights, *_HEADER.unpack_from(stored)[1:])


def merge(surfaces: Sequence[Surface], poses: Sequence[Pose]) -> Surface:
    """The weighted mean of single frames, in which a frame that strays from the others counts for less."""
    if len(surfaces) == 1:
        return surfaces[0]
    heights = np.stack([surface.heights_mm for surface in surfaces])
    trust = np.stack([surface.weights for surface in surfaces])
    weights = trust * trust
    mean = (weights * heights).sum(axis=0) / (weights.sum(axis=0) + 1e-9)
    weights /= 1 + ((heights - mean) / 3) ** 2
    mean = (weights * heights).sum(axis=0) / (weights.sum(axis=0) + 1e-9)
    spread_deg = float(np.degrees(np.linalg.norm(np.std([pose.turn for pose in poses], axis=0))))
    pixel_mm = float(np.mean([surface.pixel_mm for surface in surfaces]))
    return Surface(mean, np.sqrt((trust * trust).mean(axis=0)), pixel_mm, len(surfaces), spread_deg)
