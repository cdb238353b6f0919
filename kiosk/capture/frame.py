"""The one form in which every file and sensor delivers depth."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Camera:
    """An undistorted pinhole, in pixels. Camera space is in millimetres: x right, y down, z away."""

    fx: float
    fy: float
    cx: float
    cy: float

    def project(self, points_mm: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The columns and rows at which points (..., 3) appear."""
        x, y, z = points_mm[..., 0], points_mm[..., 1], points_mm[..., 2]
        return x / z * self.fx + self.cx, y / z * self.fy + self.cy

    def unproject(self, columns: np.ndarray, rows: np.ndarray, depth_mm: np.ndarray) -> np.ndarray:
        """The points (..., 3) seen at those pixels."""
        x, y = (columns - self.cx) / self.fx * depth_mm, (rows - self.cy) / self.fy * depth_mm
        return np.stack([x, y, depth_mm], axis=-1)

    def window(self, left: float, top: float, step_x: float = 1.0, step_y: float = 1.0) -> "Camera":
        """The camera of a crop from that corner, each of whose pixels covers `step` of ours."""
        return Camera(
            self.fx / step_x,
            self.fy / step_y,
            (self.cx - left + 0.5) / step_x - 0.5,
            (self.cy - top + 0.5) / step_y - 0.5,
        )


@dataclass(frozen=True, eq=False)
class RangeImage:
    """An organised range image: `depth_mm` is (rows, columns) float32 z, finite, and 0 where nothing came back."""

    depth_mm: np.ndarray
    camera: Camera

    @property
    def valid(self) -> np.ndarray:
        return self.depth_mm > 0

    def points(self) -> np.ndarray:
        """(rows, columns, 3) in camera space; zero where not valid."""
        rows, columns = (np.arange(size, dtype=np.float32) for size in self.depth_mm.shape)
        return self.camera.unproject(columns, rows[:, None], self.depth_mm)


@dataclass(frozen=True)
class Capture:
    """One look at one person: a single frame, or a burst in time order."""

    frames: tuple[RangeImage, ...]
