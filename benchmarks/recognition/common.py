"""The reference data, both cores, and tables."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binomtest

from kiosk import Recognizer, Unusable
from kiosk.capture.frame import Capture
from kiosk.simulation.sensors import PROFILES
from kiosk.simulation.sessions import Setting, Studio, Visit

DATA = Path(os.environ.get("KIOSK_TEST_DATA", "../shared"))
HEAD_MODEL = Path(os.environ.get("KIOSK_HEAD_MODEL", DATA / "faces" / "ict_face_model.npz"))
recognizer = cache(Recognizer)
_studio = cache(Studio)


def visit(sensor: str, setting: Setting, person: int, number: int = 0) -> Visit:
    return _studio(HEAD_MODEL).visit(person, number, PROFILES[sensor], setting)


def encode(capture: Capture, matcher: str = "default") -> np.ndarray | None:
    try:
        return recognizer(matcher).encode(capture)
    except Unusable:
        return None


def score_matrix(templates: list[np.ndarray | None], matcher: str = "default") -> np.ndarray:
    """All against all, with NaN where a capture was unusable."""
    good = [index for index, template in enumerate(templates) if template is not None]
    stacked = np.array([templates[index] for index in good])
    matrix = np.full((len(templates),) * 2, np.nan)
    matrix[np.ix_(good, good)] = recognizer(matcher).scores(stacked, stacked)
    return matrix


@cache
def _pool() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(mp_context=get_context("spawn"))


def each(work: Callable[[int], Any], count: float) -> list[Any]:
    return list(_pool().map(work, range(round(count)), chunksize=8))


def share_of(hits: np.ndarray) -> str:
    """With its count and its exact 95% interval, for independent trials."""
    low, high = binomtest(int(np.sum(hits)), len(hits)).proportion_ci()
    return f"{np.sum(hits):,} of {len(hits):,} ({low:.1%}–{high:.1%})"


def heading(*columns: str) -> None:
    print()
    row(columns)
    row("---" for _ in columns)


def row(cells: Iterable[object]) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)
