"""Ekenel's fine tuning of landmarks by normals, curvatures and the plane of symmetry (II-D).

The paper gives no rule. Here each landmark moves by a linear function of the normals and curvatures around it.
"""

import numpy as np

from kiosk.face.landmarks import NAMES
from kiosk.matching.papers.relief import GRID, Relief

FILE = "dct-landmarks.npz"
CURVATURE_SCALE_MM = 1.5
MAX_STEP_MM, MAX_LIFT_MM = 5, 1
SYMMETRY = 0.5  # the share of the way to their mirror images' mean that landmarks move: no face is quite symmetric

_SIDES = {"left": "right", "right": "left"}
MIRRORED = [NAMES.index("_".join(_SIDES.get(word, word) for word in name.split("_"))) for name in NAMES]
_AROUND_MM = 3.0 * (np.indices((7, 7)).reshape(2, -1).T - 3)


def shape_cues(relief: Relief) -> np.ndarray:
    """(4, rows, columns): the normal's x and y, mean curvature, and the signed root of Gaussian curvature, in 1/mm."""
    down, across = np.gradient(relief.smoothed(CURVATURE_SCALE_MM).depth_mm, GRID.pitch_mm)
    (yy, xy), xx = np.gradient(down, GRID.pitch_mm), np.gradient(across, GRID.pitch_mm, axis=1)
    length = np.sqrt(1 + across**2 + down**2)
    mean = ((1 + down**2) * xx - 2 * across * down * xy + (1 + across**2) * yy) / (2 * length**3)
    gaussian = (xx * yy - xy**2) / length**4
    return np.stack([across / length, down / length, mean, np.sign(gaussian) * np.sqrt(np.abs(gaussian))])


def describe(cues: np.ndarray, landmarks_mm: np.ndarray) -> np.ndarray:
    """(landmarks, features): the cues on a square about each, and a constant."""
    places = landmarks_mm[:, None, :2] + _AROUND_MM
    return np.hstack([*(GRID.sample(cue, places) for cue in cues), np.ones((len(landmarks_mm), 1))])


def symmetrised(landmarks_mm: np.ndarray) -> np.ndarray:
    """The plane of symmetry passes through their centre, square to the lines between left and right."""
    between = landmarks_mm - landmarks_mm[MIRRORED]
    normal = np.linalg.svd(between, full_matrices=False)[2][0]
    reflected = landmarks_mm - 2 * np.outer((landmarks_mm - landmarks_mm.mean(axis=0)) @ normal, normal)
    return landmarks_mm + SYMMETRY * (reflected[MIRRORED] - landmarks_mm) / 2


def fine_tune(relief: Relief, steps: np.ndarray) -> np.ndarray:
    """`steps` (landmarks, features, 2) gives each its move in x and y. Then it is set on the surface."""
    moves = np.einsum("lf,lfc->lc", describe(shape_cues(relief), relief.landmarks_mm), steps)
    moved = GRID.lift(relief.depth_mm, relief.landmarks_mm[:, :2] + moves.clip(-MAX_STEP_MM, MAX_STEP_MM))
    # Within an open mouth, or past the edge of the chin, the surface is not where the landmark is.
    start = relief.landmarks_mm[:, 2]
    moved[:, 2] = moved[:, 2].clip(start - MAX_LIFT_MM, start + MAX_LIFT_MM)
    return symmetrised(moved)
