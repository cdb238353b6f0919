"""A face as a height field in face space, from which both papers make their depth images."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy.ndimage import map_coordinates


@dataclass(frozen=True)
class Grid:
    """Square pixels in face space, by the outer corner of the first."""

    shape: tuple[int, int]
    pitch_mm: float
    left_mm: float
    top_mm: float

    @property
    def places_mm(self) -> np.ndarray:
        """(rows, columns, 2): the x and y of each pixel's centre."""
        rows, columns = (np.indices(self.shape) + 0.5) * self.pitch_mm
        return np.stack([self.left_mm + columns, self.top_mm + rows], axis=-1)

    def points(self, depth_mm: np.ndarray) -> np.ndarray:
        return np.dstack([self.places_mm, depth_mm])

    def sample(self, image: np.ndarray, places_mm: np.ndarray) -> np.ndarray:
        """Bilinear values at places (..., 2 or 3); beyond the edge, the edge's."""
        rows, columns = (places_mm[..., 1] - self.top_mm), (places_mm[..., 0] - self.left_mm)
        return map_coordinates(image, np.array([rows, columns]) / self.pitch_mm - 0.5, float, order=1, mode="nearest")

    def lift(self, depth_mm: np.ndarray, places_mm: np.ndarray) -> np.ndarray:
        """The points of a surface at those places."""
        return np.concatenate([places_mm[..., :2], self.sample(depth_mm, places_mm)[..., None]], axis=-1)


GRID = Grid((160, 128), 1.25, -80, -100)
BACKGROUND_MM = 95  # behind the nose tip: about the depth of the ears


@dataclass(frozen=True, eq=False)
class Relief:
    """A face on `GRID` with no holes. `inside` is where it lies; beyond that, the depth is a flat background."""

    depth_mm: np.ndarray
    landmarks_mm: np.ndarray

    @property
    def inside(self) -> np.ndarray:
        return self.depth_mm < BACKGROUND_MM - 5

    def smoothed(self, sigma_mm: float) -> "Relief":
        return replace(self, depth_mm=cv2.GaussianBlur(self.depth_mm, (0, 0), sigma_mm / GRID.pitch_mm))
