"""The default matcher.

Its graph gives each of a surface's traits a value m, a trust p and a slack c. Two surfaces score

    Σ pa·pb·(ca + cb − (ma − mb)²),

trained as a likelihood ratio. Only differences of traits count, so an offset that a population or a sensor shares
earns nothing, and trust and slack account for the quality of both. A template is [p, √2·p·m, p·(c − m²)], which
makes the score one dot product.
"""

import json

import numpy as np

from kiosk.face.surface import Surface
from kiosk.graphs import Graph, ModelFolder

GRAPH, CALIBRATION = "default.onnx", "default.json"
THRESHOLD = 4.0  # scores are scaled so that a look-alike reaches s with a chance of at most 10⁻ˢ
# The network overrates its best captures, and close strangers then score high too. So a template's score against
# itself is capped. The cap and a gain go by the size of the pixels, so that each size nears the same false-match rate.
_PIXELS_MM, _MOST_NATS, _GAINS = (1.5, 1.7), (20, 17.1), (1, 1.07)


def counterpart(size: int) -> np.ndarray:
    """For each entry of a template, the entry of the other template by which it is multiplied."""
    return np.arange(size).reshape(3, -1)[::-1].ravel()


def nats(probes: np.ndarray, references: np.ndarray) -> np.ndarray:
    """The score before it is scaled: of two templates, or of each row against each row."""
    return probes[..., counterpart(probes.shape[-1])] @ references.T


def embed(graph: Graph, surface: Surface) -> np.ndarray:
    template: np.ndarray = graph(surface.image()[None], surface.conditions()[None])[0][0]
    most, gain = (np.interp(surface.pixel_mm, _PIXELS_MM, ends) for ends in (_MOST_NATS, _GAINS))
    template *= min(gain, most / max(float(nats(template, template)), 1)) ** 0.5
    return template


class DefaultMatcher:
    threshold = THRESHOLD

    def __init__(self, folder: ModelFolder) -> None:
        self._graph = folder.graph(GRAPH)
        calibration = json.loads(folder.read(CALIBRATION))
        self._at_threshold, self._per_decade = calibration["nats_at_threshold"], calibration["nats_per_decade"]
        self.model_id = folder.identity(GRAPH)

    def template(self, surface: Surface) -> np.ndarray:
        return embed(self._graph, surface)

    def scores(self, probes: np.ndarray, references: np.ndarray) -> np.ndarray:
        scores = nats(probes / np.float32(self._per_decade), references)
        scores += THRESHOLD - self._at_threshold / self._per_decade
        return scores
