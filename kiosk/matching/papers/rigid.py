"""Rigid registration to the base face: a start from the nose tip, then ICP (Ekenel II-D)."""

import numpy as np

from kiosk.face.landmarks import NOSE_TIP
from kiosk.face.pose import Pose
from kiosk.matching.papers.relief import GRID, Relief

STEPS = 8
OUTLIER_MM = 2.0  # Cauchy's scale: hair, glasses and a moved mouth lie well beyond it
STRIDE = 3
WIDTH_MM, ABOVE_MM, BELOW_MM = 55, 60, 25  # about the nose tip: the part of a face that hair and the jaw leave alone


def align(relief: Relief, base_depth_mm: np.ndarray) -> Pose:
    """The pose whose `to_face` lays the relief on the base face, whose nose tip is at 0."""
    pose = Pose(np.eye(3), relief.landmarks_mm[NOSE_TIP])
    points = GRID.points(relief.depth_mm)[::STRIDE, ::STRIDE][relief.inside[::STRIDE, ::STRIDE]]
    x, y, _ = pose.to_face(points).T
    points = points[(np.abs(x) < WIDTH_MM) & (y > -ABOVE_MM) & (y < BELOW_MM)]
    down, across = np.gradient(base_depth_mm, GRID.pitch_mm)
    for _ in range(STEPS):
        moved = pose.to_face(points)
        # The base face's tangent plane under each point stands in for a search for the closest point.
        normals = np.column_stack([-GRID.sample(across, moved), -GRID.sample(down, moved), np.ones(len(moved))])
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        gap = (moved[:, 2] - GRID.sample(base_depth_mm, moved)) * normals[:, 2]
        weights = 1 / np.hypot(1, gap / OUTLIER_MM)
        slopes = np.hstack([np.cross(moved, normals), normals])
        step = np.linalg.lstsq(slopes * weights[:, None], gap * weights)[0]
        pose = pose.moved(step[:3], step[3:])
    return pose
