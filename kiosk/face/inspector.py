"""A network that looks at a registered surface: is it a live face, how noisy is it, and where are its landmarks?"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from kiosk.face.surface import Surface
from kiosk.graphs import Graph

FILE = "inspector.onnx"


class Kind(IntEnum):
    LIVE = 0
    NOT_A_FACE = 1  # also a face on which registration has failed
    FAKE = 2  # made to look like one
    COVERED = 3


@dataclass(frozen=True, eq=False)
class Finding:
    chances: np.ndarray  # of each kind
    noise_mm: float  # σ of the sensor at the face
    landmarks_mm: np.ndarray  # (11, 3) in face space


class Inspector:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def __call__(self, surface: Surface) -> Finding:
        chances, noise_mm, landmarks_mm = self._graph(surface.image()[None], surface.conditions()[None])
        return Finding(chances[0], float(noise_mm[0]), landmarks_mm[0])
