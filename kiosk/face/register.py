"""Point-to-plane ICP of the reference face to a patch, and the ray casting that follows it.

The reference bends by a few modes of shape and expression as it fits. A rigid one would settle differently on each
view of a face that differs from it.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from kiosk.face import grid
from kiosk.face.patch import Patch
from kiosk.face.pose import Pose
from kiosk.face.raycast import MISS_MM, look_up, trace
from kiosk.face.reference import Reference
from kiosk.face.surface import HEIGHT_LIMIT_MM, Surface

# Each round's outlier distance in mm, and the stiffness of the modes.
COLD = ((14, 400), (9, 80), (6, 30), (4, 15), (2.5, 15), (2.5, 15))
TRACKED = ((6, 15), (3, 15), (2.5, 15))


@dataclass(frozen=True, eq=False)
class Fit:
    pose: Pose
    modes: np.ndarray | None = None  # in standard deviations


def _planar(vectors: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(vectors.reshape(-1, 3).T)


class Registrar:
    def __init__(self, reference: Reference) -> None:
        self.reference = reference
        points, normals = reference.anchors_mm, reference.anchor_normals
        self._modes = reference.modes_mm.reshape(len(reference.modes_mm), -1)
        # In face space the Jacobian hardly changes, so it is computed once: turn, shift, modes.
        bending = (reference.modes_mm * normals).sum(axis=1)
        self._jacobian = np.concatenate([np.cross(points, normals, axis=0), normals, bending]).astype(np.float32)
        self._damping = np.array([500] * 3 + [0.2] * 3, np.float32)
        directions = grid.rays()[1]
        self._rays = np.stack([_planar(v) for v in (reference.points_mm, directions, reference.normals)])
        self._squareness = (directions * reference.normals).sum(axis=-1).clip(0.6).ravel()

    def fit(self, patch: Patch, start: Fit) -> Fit:
        reference, pose = self.reference, start.pose
        modes = np.zeros(len(self._modes), np.float32) if start.modes is None else start.modes
        for outlier_mm, stiffness in COLD if start.modes is None else TRACKED:
            shape = reference.anchors_mm + (modes @ self._modes).reshape(3, -1)
            points = pose.rotation @ shape + pose.origin_mm[:, None]
            facing = -((pose.rotation @ reference.anchor_normals) * points).sum(axis=0) / points[2]
            gap = points[2] - look_up(patch.depth_mm, patch.camera, points)
            residual = gap * facing
            weights = look_up(patch.trust, patch.camera, points) * reference.anchor_weights * (facing > 0.15)
            weights /= (1 + (residual * residual + 0.1 * gap * gap) / (2 * outlier_mm**2)) ** 2
            weighted = self._jacobian * weights
            system, target = weighted @ self._jacobian.T, weighted @ residual
            diagonal = system.reshape(-1)[:: len(system) + 1]
            diagonal[:6] += self._damping
            diagonal[6:] += stiffness
            target[6:] -= stiffness * modes
            step = cv2.solve(system, target[:, None], flags=cv2.DECOMP_CHOLESKY)[1].ravel()
            pose, modes = pose.moved(step[:3], step[3:6]), modes + step[6:]
        return Fit(pose, modes)

    def surface(self, patch: Patch, pose: Pose) -> Surface:
        origins, directions, normals = pose.rotation @ self._rays
        origins += pose.origin_mm[:, None]
        facing = -(normals * origins).sum(axis=0) / origins[2]
        gain = -np.maximum(facing, 0.3) / self._squareness
        heights, points, error = trace(patch.depth_mm, patch.camera, origins, directions, gain)
        weights = look_up(patch.trust, patch.camera, points) * np.clip(1.3 - error / MISS_MM, 0, 1)
        weights *= (facing > 0.08) & (np.abs(heights) < HEIGHT_LIMIT_MM) & self.reference.inside.ravel()
        weights[weights < 0.1] = 0
        heights[weights == 0] = 0
        return Surface(heights.reshape(grid.SHAPE), weights.reshape(grid.SHAPE), patch.pixel_mm)
