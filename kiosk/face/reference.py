"""The reference face: where the mean face meets each ray, and the few ways in which faces differ from it."""

from dataclasses import dataclass

import numpy as np

from kiosk.graphs import ModelFolder

FILE = "reference.npz"


@dataclass(frozen=True, eq=False)
class Reference:
    """All in face space."""

    points_mm: np.ndarray  # (rows, columns, 3), one on each ray of the grid
    normals: np.ndarray  # (rows, columns, 3), outward
    inside: np.ndarray  # (rows, columns) bool: rays that meet the face, not the neck or the ears
    landmarks_mm: np.ndarray  # (11, 3)
    anchors_mm: np.ndarray  # (3, n): the points that registration fits
    anchor_normals: np.ndarray  # (3, n)
    anchor_weights: np.ndarray  # (n,): lower where hair may lie
    modes_mm: np.ndarray  # (modes, 3, n): one standard deviation of shape or expression each
    depth_mm: np.ndarray  # (80, 64): z of the mean face at x = 2.5·(column − 31.5), y = 2.5·row − 88

    @classmethod
    def load(cls, folder: ModelFolder) -> "Reference":
        return cls(**folder.arrays(FILE))
