"""Fits what the two papers learn from a training set, and sets their thresholds."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kiosk.evaluation import rates
from kiosk.evaluation.scores import score_matrix
from kiosk.face.pose import Pose
from kiosk.graphs import ModelFolder
from kiosk.matching import papers
from kiosk.matching.papers import cook, ekenel
from kiosk.matching.papers.mapping import cast_rays, thin_plate_spline
from kiosk.matching.papers.matcher import THRESHOLDS
from kiosk.matching.papers.registration import Registration
from kiosk.matching.papers.relief import Relief
from kiosk.training.export import write_arrays, write_model
from kiosk.training.papers.graphs import dct_graph, lgt_graph
from kiosk.training.papers.subspaces import COMPONENTS, fit_subspaces, magnitudes

BASE_FACES = 200  # their mean hardly moves with more
IMPOSTOR_SPREADS = 2  # the threshold's margin over the best impostor seen


def procrustes_mean(shapes_mm: np.ndarray) -> np.ndarray:
    """Generalised Procrustes analysis of (shapes, landmarks, 3), at true size and about where the shapes lie."""
    mean = shapes_mm.mean(axis=0)
    for _ in range(3):
        mean = np.mean([Pose.between(mean, shape).to_face(shape) for shape in shapes_mm], axis=0)
    return mean


def fit_ekenel(folder: Path, reliefs: Sequence[Relief]) -> None:
    mean = procrustes_mean(np.array([relief.landmarks_mm for relief in reliefs]))
    depths = []
    for relief in reliefs[:: len(reliefs) // BASE_FACES + 1]:
        warp = thin_plate_spline(relief.landmarks_mm[ekenel.WARPED], mean[ekenel.WARPED])
        depths.append(cast_rays(relief, warp, ekenel.IMAGE.places_mm)[0])
    write_arrays(folder, ekenel.BASE, landmarks_mm=mean, depth_mm=np.mean(depths, axis=0))
    write_model(folder, ekenel.GRAPH, dct_graph())


def fit_cook(folder: Path, reliefs: Sequence[Relief]) -> int:
    """Returns the components kept: the paper's 100, or half as many as a small set has captures."""
    base = Registration(ModelFolder(folder)).skin.mean_mm
    components = min(COMPONENTS, len(reliefs) // 2)
    responses = [magnitudes(cook.range_image(relief, base)) for relief in reliefs]
    write_model(folder, cook.GRAPH, lgt_graph(fit_subspaces(responses, components)))
    return components


def strict_threshold(impostor: np.ndarray) -> float:
    """Well above every impostor seen: people outside a training set look more alike to it than those within."""
    return float(impostor.max() + IMPOSTOR_SPREADS * impostor.std())


def set_thresholds(folder: Path, reliefs: Sequence[Relief], people: rates.Labels) -> dict[str, float]:
    """From people on whom the folder's models were not fitted."""
    thresholds = {}
    for name in papers.NAMES:
        matcher = papers.load(name, ModelFolder(folder))
        matrix = score_matrix([matcher.features(matcher.image(relief)) for relief in reliefs], matcher.scores)
        thresholds[name] = round(strict_threshold(rates.split_pairs(matrix, people)[1]), 2)
    write_model(folder, THRESHOLDS, f"{json.dumps(thresholds, indent=2)}\n".encode())
    return thresholds
