"""What the two published matchers share."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from kiosk.graphs import ModelFolder
from kiosk.matching.papers import registration
from kiosk.matching.papers.relief import Relief

if TYPE_CHECKING:
    from kiosk.face.face import Face

THRESHOLDS = "papers-thresholds.json"


def read_thresholds(folder: ModelFolder) -> dict[str, float]:
    return dict(json.loads(folder.read(THRESHOLDS)))


class PaperMatcher(ABC):
    """Scores are in the paper's own units, with higher meaning more alike."""

    def __init__(self, name: str, folder: ModelFolder, *files: str) -> None:
        self.name, self._folder = name, folder
        self.registration = registration.Registration(folder)
        self.model_id = f"{name}-{folder.identity(*files, *registration.FILES)}"

    @cached_property
    def threshold(self) -> float:
        return read_thresholds(self._folder)[self.name]

    def encode(self, faces: Sequence["Face"]) -> np.ndarray:
        return self.features(self.image(self.registration.relief(faces)))

    @abstractmethod
    def image(self, relief: Relief) -> np.ndarray:
        """The registered depth image."""

    @abstractmethod
    def features(self, image: np.ndarray) -> np.ndarray:
        """The template: a float32 vector."""

    @abstractmethod
    def scores(self, probes: np.ndarray, references: np.ndarray) -> np.ndarray:
        """(probes, references)."""
