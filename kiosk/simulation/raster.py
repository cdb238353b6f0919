"""A depth buffer for meshes in camera space."""

from collections.abc import Iterable

import numba
import numpy as np

from kiosk.capture.frame import Camera
from kiosk.simulation.mesh import Mesh

NEAREST_MM = 50.0


@numba.njit(cache=True, fastmath=True)
def _draw(
    vertices: np.ndarray,
    triangles: np.ndarray,
    materials: np.ndarray,
    lens: tuple[float, float, float, float],
    nearness: np.ndarray,
    seen: np.ndarray,
) -> None:
    """Nearness is 1/z, which is linear across a triangle's image."""
    w = 1 / np.maximum(vertices[:, 2], 1e-3)
    u, v = vertices[:, 0] * w * lens[0] + lens[2], vertices[:, 1] * w * lens[1] + lens[3]
    for index in range(len(triangles)):
        a, b, c = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        if max(w[a], w[b], w[c]) > 1 / NEAREST_MM:
            continue
        left = max(int(np.ceil(min(u[a], u[b], u[c]))), 0)
        right = min(int(np.floor(max(u[a], u[b], u[c]))), nearness.shape[1] - 1)
        top = max(int(np.ceil(min(v[a], v[b], v[c]))), 0)
        bottom = min(int(np.floor(max(v[a], v[b], v[c]))), nearness.shape[0] - 1)
        area = (u[b] - u[a]) * (v[c] - v[a]) - (u[c] - u[a]) * (v[b] - v[a])
        if left > right or abs(area) < 1e-9:
            continue
        for row in range(top, bottom + 1):
            for column in range(left, right + 1):
                of_b = ((column - u[a]) * (v[c] - v[a]) - (u[c] - u[a]) * (row - v[a])) / area
                of_c = ((u[b] - u[a]) * (row - v[a]) - (column - u[a]) * (v[b] - v[a])) / area
                if of_b < -1e-5 or of_c < -1e-5 or of_b + of_c > 1 + 1e-5:
                    continue
                here = w[a] + of_b * (w[b] - w[a]) + of_c * (w[c] - w[a])
                if here > nearness[row, column]:
                    nearness[row, column] = here
                    seen[row, column] = materials[a]


def render(meshes: Iterable[Mesh], camera: Camera, shape: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """Exact depth, 0 where there is nothing, and the material at each pixel."""
    nearness, seen = np.zeros(shape, np.float32), np.zeros(shape, np.uint8)
    lens = float(camera.fx), float(camera.fy), float(camera.cx), float(camera.cy)
    for mesh in meshes:
        _draw(mesh.vertices, mesh.triangles, mesh.materials, lens, nearness, seen)
    return np.divide(1, nearness, out=nearness, where=nearness > 0), seen
