"""Fits what the two papers learn from a training set, and sets their thresholds."""

import json
import math
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from kiosk.capture.frame import Capture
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
from kiosk.matching.recognizer import Recognizer
from kiosk.training.export import write_arrays, write_model
from kiosk.training.papers.graphs import dct_graph, lgt_graph
from kiosk.training.papers.subspaces import fit_subspaces, magnitudes

BASE_FACES = 200  # their mean hardly moves with more
FMR = 1e-3  # where Cook, and FRGC, quote their results


_registration = cache(lambda folder: Registration(ModelFolder(folder)))


def read_relief(folder: Path, recognizer: Recognizer, capture: Capture) -> Relief:
    return _registration(folder).relief(recognizer.faces(capture))


def procrustes_mean(shapes_mm: np.ndarray) -> np.ndarray:
    """Generalised Procrustes analysis of (shapes, landmarks, 3), at true size and about where the shapes lie."""
    mean = shapes_mm.mean(axis=0)
    for _ in range(3):
        mean = np.mean([Pose.between(mean, shape).to_face(shape) for shape in shapes_mm], axis=0)
    return mean


def base_face(reliefs: Sequence[Relief]) -> tuple[np.ndarray, np.ndarray]:
    """The mean landmarks, and the mean depth image of faces warped onto them."""
    mean = procrustes_mean(np.array([relief.landmarks_mm for relief in reliefs]))
    depths = []
    for relief in reliefs[:: len(reliefs) // BASE_FACES + 1]:
        warp = thin_plate_spline(relief.landmarks_mm[ekenel.WARPED], mean[ekenel.WARPED])
        depths.append(cast_rays(relief, warp, ekenel.IMAGE.places_mm)[0])
    return mean, np.mean(depths, axis=0)


def fit_matchers(folder: Path, reliefs: Sequence[Relief], components: int) -> None:
    landmarks_mm, depth_mm = base_face(reliefs)
    write_arrays(folder, ekenel.BASE, landmarks_mm=landmarks_mm, depth_mm=depth_mm)
    write_model(folder, ekenel.GRAPH, dct_graph())
    base_mm = Registration(ModelFolder(folder)).skin.mean_mm
    responses = [magnitudes(cook.range_image(relief, base_mm)) for relief in reliefs]
    write_model(folder, cook.GRAPH, lgt_graph(fit_subspaces(responses, components)))


def find_thresholds(folder: Path, reliefs: Sequence[Relief], people: rates.Labels) -> dict[str, float]:
    """From people on whom the folder's models were not fitted."""
    thresholds = {}
    for name in papers.NAMES:
        matcher = papers.load(name, ModelFolder(folder))
        matrix = score_matrix([matcher.features(matcher.image(relief)) for relief in reliefs], matcher.scores)
        thresholds[name] = math.ceil(100 * rates.threshold_at(rates.split_pairs(matrix, people)[1], FMR)) / 100
    return thresholds


def write_strictest(folder: Path, candidates: Sequence[dict[str, float]]) -> dict[str, float]:
    thresholds = {name: max(candidate[name] for candidate in candidates) for name in papers.NAMES}
    write_model(folder, THRESHOLDS, f"{json.dumps(thresholds, indent=2)}\n".encode())
    return thresholds
