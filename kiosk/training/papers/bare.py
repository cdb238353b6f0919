"""Learns from the head model what bare faces look like, and where their landmarks lie."""

from pathlib import Path

import cv2
import numpy as np

from kiosk.capture.frame import Camera
from kiosk.face.pose import Pose, rotation
from kiosk.matching.papers import landmarks, skin
from kiosk.matching.papers.relief import BACKGROUND_MM, GRID, Relief
from kiosk.simulation.expressions import draw_expression, draw_strength
from kiosk.simulation.fields import smooth_noise
from kiosk.simulation.head_model import HeadModel
from kiosk.simulation.mesh import Mesh
from kiosk.simulation.people import draw_head
from kiosk.simulation.raster import render
from kiosk.training.export import write_arrays

HEADS, MODES = 1200, 80
SENSOR_SPREAD_MM = 0.4  # the least error that a scanner and ray casting leave
START_ERROR_MM, STARTS = 1.5, 3
RIDGE = 0.1
_FAR_MM = 20_000  # from here, rays are parallel to within a quarter of a pixel


def bare_relief(model: HeadModel, population: str, rng: np.random.Generator) -> Relief:
    """With true landmarks, and about as far out of place as registration leaves a face."""
    head = draw_head(model, rng, population) + draw_expression(model, rng, draw_strength(rng))
    head = Pose(rotation(rng.normal(0, 0.02, 3)), rng.normal(0, 1, 3)).to_face(head)
    focal = (_FAR_MM + 30) / GRID.pitch_mm
    camera = Camera(focal, focal, -GRID.left_mm / GRID.pitch_mm - 0.5, -GRID.top_mm / GRID.pitch_mm - 0.5)
    mesh = Mesh((head + np.array([0, 0, _FAR_MM])).astype("f4"), model.triangles, np.zeros(len(head), np.uint8))
    seen = render([mesh], camera, GRID.shape)[0]
    depth = np.where(seen > 0, np.minimum(seen - _FAR_MM, BACKGROUND_MM), BACKGROUND_MM).astype(np.float32)
    return Relief(cv2.GaussianBlur(depth, (0, 0), 0.7), model.landmarks(head))


def fit_skin(reliefs: list[Relief]) -> dict[str, np.ndarray]:
    depths = np.array([relief.depth_mm for relief in reliefs])
    marks = np.array([relief.landmarks_mm for relief in reliefs])
    mean, count = depths.mean(axis=0), len(reliefs)
    offsets = np.array([skin.halve(depth - mean) for depth in depths])
    # An open mouth and the steep rim vary most, and would take all the modes from where glasses sit.
    x, y = np.moveaxis(GRID.places_mm, -1, 0)
    importance = skin.halve(skin.FACE * np.where(y > 22, 0.35, 1) * np.where(np.abs(x) > 50, 0.4, 1))
    weighted = (offsets * importance).reshape(count, -1)
    weights = np.linalg.eigh(weighted @ weighted.T)[1][:, : -MODES - 1 : -1] * np.sqrt(count)
    modes = np.tensordot(weights.T, offsets, 1) / count
    left = depths - mean - np.tensordot(weights, [skin.double(mode) for mode in modes], 1)
    return {
        "mean_mm": mean,
        "modes_mm": modes.astype(np.float16),
        "spread_mm": np.hypot(left.std(axis=0), SENSOR_SPREAD_MM).astype(np.float32),
        "landmarks_mm": marks.mean(axis=0),
        "landmark_modes_mm": np.tensordot(weights.T, marks - marks.mean(axis=0), 1) / count,
    }


def fit_steps(reliefs: list[Relief], rng: np.random.Generator) -> np.ndarray:
    """Ridge regression from the cues about a misplaced landmark to its way back, under noise of varied strength."""
    described, misses = [], []
    for relief in reliefs:
        noise = smooth_noise(rng, GRID.shape, rng.uniform(1, 3)) * np.float32(rng.exponential(0.4))
        cues = landmarks.shape_cues(Relief(relief.depth_mm + noise, relief.landmarks_mm).smoothed(skin.SMOOTHING_MM))
        for miss in rng.normal(0, START_ERROR_MM, (STARTS, *relief.landmarks_mm.shape)):
            described.append(landmarks.describe(cues, relief.landmarks_mm - miss))
            misses.append(miss[:, :2])
    features, targets = np.swapaxes(described, 0, 1), np.swapaxes(misses, 0, 1)
    penalty = RIDGE * len(described) * features.var(axis=1)[:, :, None] * np.eye(features.shape[2])
    return np.linalg.solve(features.mT @ features + penalty, features.mT @ targets).astype(np.float32)


def fit_bare_models(folder: Path, model: HeadModel, rng: np.random.Generator) -> None:
    reliefs = [bare_relief(model, ("ict", "wide")[at % 2], rng) for at in range(HEADS)]
    write_arrays(folder, skin.FILE, **fit_skin(reliefs))
    write_arrays(folder, landmarks.FILE, steps=fit_steps(reliefs, rng))
