"""Finds likely faces, and guesses the pose of each, with a small fully convolutional network."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from kiosk.capture.frame import RangeImage
from kiosk.face.pose import Pose
from kiosk.face.slabs import REACH, STRIDE, Slab, slabs
from kiosk.graphs import Graph

FILE = "scout.onnx"
LEAST_LOGIT = -1.5  # low: the inspector has the last word
MOST_PER_SLAB = 4
RELIEF_MM = 20  # the unit of the network's guess at how far the nose tip stands before its surroundings


@dataclass(frozen=True, eq=False)
class Candidate:
    pose: Pose
    logit: float


def surroundings_mm(slab: Slab, column: float, row: float) -> float:
    """The median depth within 35 mm of a pixel, or 0."""
    left, top = round(column) - 3, round(row) - 3
    window = slab.depth_mm[max(top, 0) : max(top + 7, 0), max(left, 0) : max(left + 7, 0)]
    depths = np.sort(window[window > 0])
    return float(depths[len(depths) // 2]) if len(depths) > 8 else 0


class Scout:
    """Each output cell holds a logit, the offset to the nose tip in cells, its relief, and the head's turn."""

    def __init__(self, graph: Graph, least_logit: float = LEAST_LOGIT) -> None:
        self._graph, self._least_logit = graph, least_logit

    def candidates(self, frame: RangeImage) -> Iterator[list[Candidate]]:
        """Those of each slab, nearest first."""
        for slab in slabs(frame):
            cells = self._graph(slab.features()[None])[0][0]
            logits = cells[0]
            peaks = logits >= cv2.dilate(logits, np.ones((5, 5), "u1"))
            rows, columns = np.nonzero(peaks & (logits > self._least_logit))
            best = np.argsort(-logits[rows, columns])[: 2 * MOST_PER_SLAB]
            found = [_candidate(slab, cells[:, rows[at], columns[at]], columns[at], rows[at]) for at in best]
            yield sorted([one for one in found if one][:MOST_PER_SLAB], key=lambda one: one.pose.origin_mm[2])


def _candidate(slab: Slab, cell: np.ndarray, column: int, row: int) -> Candidate | None:
    column, row = (column + cell[1]) * STRIDE, (row + cell[2]) * STRIDE
    around_mm = surroundings_mm(slab, column, row)
    if not slab.distance_mm / REACH / 1.03 < around_mm < slab.distance_mm * REACH * 1.03:
        return None
    nose_mm = slab.camera.unproject(*np.array([column, row, around_mm - RELIEF_MM * cell[3]]))
    return Candidate(Pose.facing(nose_mm, cell[4:7]), float(cell[0]))
