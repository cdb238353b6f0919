"""Makes the reference face from the head model."""

from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import KDTree

from kiosk.capture.frame import Camera
from kiosk.face import grid, reference
from kiosk.simulation.expressions import draw_expression
from kiosk.simulation.head_model import HeadModel
from kiosk.simulation.mesh import Mesh
from kiosk.simulation.people import draw_head
from kiosk.simulation.raster import render
from kiosk.training.export import write_arrays

SHAPE_MODES, EXPRESSION_MODES = 22, 8
_FAR_MM = 1000


def _outermost(model: HeadModel, columns: np.ndarray, rows: np.ndarray, out_mm: np.ndarray, shape: tuple) -> np.ndarray:
    """The greatest `out_mm` of the front of the head at each pixel, or 0."""
    depth = _FAR_MM - out_mm
    vertices = np.stack([columns * depth, rows * depth, depth * (np.abs(model.bearing_deg) < 110)], axis=-1)
    seen = render([Mesh(vertices.astype("f4"), model.triangles, np.zeros(len(depth), "u1"))], Camera(1, 1, 0, 0), shape)
    return np.where(seen[0] > 0, _FAR_MM - seen[0], 0)


def exact_distances(model: HeadModel, head: np.ndarray) -> np.ndarray:
    """How far along each ray of the grid the head lies, with no sensor and no registration."""
    x, y, z = head.T
    share = np.hypot(x, grid.AXIS_MM - z) / grid.RADIUS_MM
    level = 2 * y / (1 + share)

    def place(values: np.ndarray, ticks: np.ndarray) -> np.ndarray:
        return np.interp(values, [2 * ticks[0], *ticks, 2 * ticks[-1]], [-17, *range(len(ticks)), len(ticks) + 16])

    columns, rows = place(np.arctan2(x, grid.AXIS_MM - z), grid.BEARINGS), place(level, grid.LEVELS_MM)
    return _outermost(model, columns, rows, share * np.hypot(grid.RADIUS_MM, level / 2), grid.SHAPE)


def _modes(samples: np.ndarray, count: int) -> np.ndarray:
    _, spread, directions = np.linalg.svd(samples.reshape(len(samples), -1), full_matrices=False)
    modes = directions[:count] * spread[:count, None] / np.sqrt(len(samples))
    return modes.reshape(count, -1, 3).transpose(0, 2, 1)


def build_reference(model: HeadModel, folder: Path, seed: int) -> None:
    rng = np.random.default_rng([seed, 10])
    heads = np.array([draw_head(model, rng, "wide") for _ in range(500)])
    origins, directions = grid.rays()
    # The mean head alone, so that stored surfaces keep their meaning under any seed.
    distances = cv2.GaussianBlur(exact_distances(model, model.mean), (0, 0), 0.8)
    points = origins + distances[..., None] * directions
    soft = cv2.GaussianBlur(points, (0, 0), 0.8, borderType=cv2.BORDER_REPLICATE)
    normals = np.cross(*np.gradient(soft, axis=(0, 1)))
    normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
    x, y = points[..., 0], points[..., 1]
    jaw_mm = 88 - 36 * (np.abs(np.degrees(grid.BEARINGS)) / 68) ** 2
    inside = jaw_mm > grid.LEVELS_MM[:, None]

    chosen = (inside & (jaw_mm - 10 > grid.LEVELS_MM[:, None]) & (y > -88) & (np.abs(x) < 66))[::2, ::2]
    skin = np.flatnonzero((model.part == 0) | (model.part == 3))
    nearest = skin[KDTree(model.mean[skin]).query(points[::2, ::2][chosen])[1]]
    strengths = rng.choice(["neutral", "mild", "severe"], 300)
    expressions = np.array([draw_expression(model, rng, strength)[nearest] for strength in strengths])
    modes = [_modes(heads[:, nearest] - model.mean[nearest], SHAPE_MODES), _modes(expressions, EXPRESSION_MODES)]
    hair = np.interp(y, [-80, -45], [0.08, 1]) * np.interp(np.abs(x), [50, 66], [1, 0.5])

    front = _outermost(
        model, model.mean[:, 0] / 2.5 + 31.5, (model.mean[:, 1] + 88) / 2.5, 130 - model.mean[:, 2], (80, 64)
    )
    arrays = {
        "points_mm": points,
        "normals": normals,
        "landmarks_mm": model.landmarks(model.mean),
        "anchors_mm": model.mean[nearest].T,
        "anchor_normals": normals[::2, ::2][chosen].T,
        "anchor_weights": hair[::2, ::2][chosen],
        "modes_mm": np.concatenate(modes),
        "depth_mm": 130 - front.clip(0),
    }
    floats = {name: np.ascontiguousarray(array, np.float32) for name, array in arrays.items()}
    write_arrays(folder, reference.FILE, inside=inside, **floats)
