"""`lgt`: Cook, Chandran and Fookes, "3D face recognition using Log-Gabor Templates", 2006."""

import numpy as np

from kiosk.graphs import ModelFolder
from kiosk.matching.papers.mapping import cast_rays
from kiosk.matching.papers.matcher import PaperMatcher
from kiosk.matching.papers.relief import Grid, Relief
from kiosk.matching.papers.rigid import align

GRAPH = "lgt.onnx"
IMAGE = Grid((128, 128), 1.1, -70.4, -75)
WINDOWS = 7  # a side: 32 pixels each, overlapping by half
# The rows and columns of windows in each set of regions. The paper's best result uses the central 25.
REGIONS = {"lgt": np.s_[1:6, 1:6], "lgt-all": np.s_[:, :], "lgt-nose-eye": np.s_[1:4, 2:5]}


def range_image(relief: Relief, base_depth_mm: np.ndarray) -> np.ndarray:
    return cast_rays(relief, align(relief, base_depth_mm).to_face, IMAGE.places_mm)[0]


class Cook(PaperMatcher):
    def __init__(self, name: str, folder: ModelFolder) -> None:
        super().__init__(name, folder, GRAPH)
        self._graph = folder.graph(GRAPH)

    def image(self, relief: Relief) -> np.ndarray:
        return range_image(relief, self.registration.skin.mean_mm)

    def features(self, image: np.ndarray) -> np.ndarray:
        """The graph gives (windows down, windows across, scales, components): whitened, and each of unit length."""
        return self._graph(image)[0][REGIONS[self.name]].flatten()

    def scores(self, probes: np.ndarray, references: np.ndarray) -> np.ndarray:
        """The sum of the subregions' Mahalanobis cosines, which for unit vectors is one dot product."""
        return probes @ references.T
