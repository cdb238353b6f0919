"""`dct`: Ekenel, Gao and Stiefelhagen, "3-D face recognition using local appearance-based models", 2007."""

import numpy as np
from scipy.spatial.distance import cdist

from kiosk.graphs import ModelFolder
from kiosk.matching.papers.mapping import Mapping, closest_point, ray_casting, thin_plate_spline
from kiosk.matching.papers.matcher import PaperMatcher
from kiosk.matching.papers.relief import Grid, Relief

GRAPH, BASE = "dct.onnx", "dct-base.npz"
MAPPINGS: dict[str, Mapping] = {"dct": ray_casting, "dct-closest": closest_point}
IMAGE = Grid((64, 64), 1.7, -54.4, -80)  # the base mesh: from the forehead to the upper lip
SMOOTHING_MM = 2.0
WARPED = slice(10)  # the paper's best set of landmarks leaves out the middle of the mouth


class Ekenel(PaperMatcher):
    def __init__(self, name: str, folder: ModelFolder) -> None:
        super().__init__(name, folder, GRAPH, BASE)
        base = folder.arrays(BASE)
        self.mean_landmarks_mm, self.base_mm = base["landmarks_mm"], IMAGE.points(base["depth_mm"])
        self._graph = folder.graph(GRAPH)

    def image(self, relief: Relief) -> np.ndarray:
        warp = thin_plate_spline(relief.landmarks_mm[WARPED], self.mean_landmarks_mm[WARPED])
        return MAPPINGS[self.name](relief.smoothed(SMOOTHING_MM), warp, self.base_mm)

    def features(self, image: np.ndarray) -> np.ndarray:
        return self._graph(image[None, None])[0][0]

    def scores(self, probes: np.ndarray, references: np.ndarray) -> np.ndarray:
        """Minus the L1 distance."""
        return -cdist(probes, references, "cityblock").astype(np.float32)
