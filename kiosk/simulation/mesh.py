"""Triangle meshes in millimetres, and the simple solids from which props are built."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from kiosk.face.pose import Pose, looking_along
from kiosk.simulation.sensors import Material


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: np.ndarray  # (n, 3) float32
    triangles: np.ndarray  # (m, 3) int32
    materials: np.ndarray  # (n,) uint8

    def placed(self, pose: Pose) -> "Mesh":
        return Mesh(pose.to_camera(self.vertices).astype(np.float32, copy=False), self.triangles, self.materials)


@cache
def _lattice(rows: int, columns: int) -> np.ndarray:
    corner = (np.arange(rows - 1)[:, None] * columns + np.arange(columns - 1)).reshape(-1, 1)
    return np.concatenate(
        [corner + np.array([0, 1, columns]), corner + np.array([1, columns + 1, columns])], dtype="i4"
    )


def sheet(points: np.ndarray, material: Material = Material.PLAIN) -> Mesh:
    """The surface through a (rows, columns, 3) lattice of points."""
    vertices = points.reshape(-1, 3).astype(np.float32)
    return Mesh(vertices, _lattice(*points.shape[:2]), np.full(len(vertices), material, np.uint8))


@cache
def globe(steps: int) -> np.ndarray:
    """A lattice on the unit sphere, with its poles on the z axis."""
    down, around = np.meshgrid(np.linspace(0, np.pi, steps), np.linspace(0, 2 * np.pi, 2 * steps), indexing="ij")
    return np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)


def ellipsoid(centre: object, radii: object, squareness: float = 0, steps: int = 16) -> Mesh:
    """A ball that becomes a box as `squareness` nears 1."""
    unit = globe(steps).round(6)
    return sheet(np.sign(unit) * np.abs(unit) ** (1 - squareness) * np.asarray(radii) + np.asarray(centre))


def rod(start: object, end: object, radius: float) -> Mesh:
    """A round-ended cylinder."""
    first, last = np.asarray(start, float), np.asarray(end, float)
    unit = globe(6)
    ends = np.where(unit[..., 2:] > 0, last, first)
    return sheet(radius * unit @ looking_along(last - first + 1e-3).T + ends)
