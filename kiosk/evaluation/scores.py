"""The matrix of scores, and its CSV form."""

import csv
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat
from typing import TextIO

import numpy as np

from kiosk.evaluation.protocols import Protocol

BLOCK_ROWS = 128


def score_matrix(
    templates: Sequence[np.ndarray | None], scores: Callable[[np.ndarray, np.ndarray], np.ndarray], threads: int = 1
) -> np.ndarray:
    """Symmetric float32, and NaN wherever a template is missing. The earlier capture of a pair is the probe."""
    matrix = np.full((len(templates),) * 2, np.nan, np.float32)
    usable = np.flatnonzero([template is not None for template in templates])
    stacked = np.array([template for template in templates if template is not None])

    def fill(start: int) -> None:
        block = scores(stacked[start : start + BLOCK_ROWS], stacked[start:])
        for offset, row in enumerate(block):
            at, later = usable[start + offset], usable[start + offset :]
            matrix[at, later] = matrix[later, at] = row[offset:]

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(fill, range(0, len(usable), BLOCK_ROWS)))
    return matrix


def write_scores(file: TextIO, protocol: Protocol, matrix: np.ndarray, threshold: float) -> None:
    """One row for each unordered pair of the protocol."""
    labels = protocol.dataset.labels
    # With "./" in front it is the same path, and a spreadsheet does not run it as a formula.
    names = np.array([f"./{name}" if name[0] in "=+-@\t\r" else name for name in protocol.dataset.names], object)
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(["a", "b", "genuine", "score", "accepted"])
    for at, name in enumerate(names):
        later = at + np.flatnonzero(protocol.pairs[at, at:])
        row = matrix[at, later]
        written = ["" if score != score else f"{score:.7g}" for score in row.tolist()]  # only NaN differs from itself
        genuine, accepted = (flags.astype(int).tolist() for flags in (labels[later] == labels[at], row >= threshold))
        writer.writerows(zip(repeat(name), names[later], genuine, written, accepted))
