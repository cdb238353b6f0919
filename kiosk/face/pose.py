"""Where a head is. Face space is in millimetres, with the mean face's nose tip at 0 and a frontal camera's axes."""

from dataclasses import dataclass

import cv2
import numpy as np


def rotation(vector: np.ndarray) -> np.ndarray:
    """The matrix of a turn about `vector`, by its length in radians."""
    return cv2.Rodrigues(np.asarray(vector, np.float32))[0]


def looking_along(point_mm: np.ndarray) -> np.ndarray:
    """The least rotation that takes the z axis to the line of sight through that point."""
    x, y, z = point_mm
    off_axis = np.hypot(x, y)
    return rotation(np.array([-y, x, 0]) * np.arctan2(off_axis, z) / max(off_axis, 1e-9))


@dataclass(frozen=True, eq=False)
class Pose:
    rotation: np.ndarray
    origin_mm: np.ndarray

    @classmethod
    def facing(cls, origin_mm: np.ndarray, turn: np.ndarray) -> "Pose":
        """A head at that place, turned away from the camera's gaze by a rotation vector."""
        return cls(looking_along(origin_mm) @ rotation(turn), np.asarray(origin_mm, np.float32))

    @classmethod
    def between(cls, face_mm: np.ndarray, camera_mm: np.ndarray) -> "Pose":
        """The least-squares rigid motion from one point set to another (Kabsch)."""
        start, end = face_mm.mean(axis=0), camera_mm.mean(axis=0)
        left, _, right = np.linalg.svd((camera_mm - end).T @ (face_mm - start))
        left[:, 2] *= np.sign(np.linalg.det(left @ right))
        return cls(left @ right, end - left @ right @ start)

    @property
    def turn(self) -> np.ndarray:
        """The rotation vector that `facing` takes: pitch, yaw and roll, for small turns."""
        return cv2.Rodrigues(looking_along(self.origin_mm).T @ self.rotation)[0].ravel()

    def to_camera(self, points_mm: np.ndarray) -> np.ndarray:
        return points_mm @ self.rotation.T + self.origin_mm

    def to_face(self, points_mm: np.ndarray) -> np.ndarray:
        return (points_mm - self.origin_mm) @ self.rotation

    def moved(self, turn: np.ndarray, shift_mm: np.ndarray) -> "Pose":
        """After a further motion, given in face space."""
        return Pose(self.rotation @ rotation(turn), self.to_camera(np.asarray(shift_mm, np.float32)))
