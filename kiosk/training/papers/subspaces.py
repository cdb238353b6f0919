"""Cook's principal components: one set for each of 7 × 7 windows and 3 scales."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from kiosk.training.papers.bases import log_gabor_bank

COMPONENTS = 100
DECIMATION = 4  # magnitudes vary slowly, so every fourth pixel each way holds nearly all of them
WINDOW, STRIDE = 32 // DECIMATION, 16 // DECIMATION


@dataclass(frozen=True, eq=False)
class Subspaces:
    """Each has one row per subregion. `(values - means) @ directions * gains` has unit variance."""

    means: np.ndarray
    directions: np.ndarray  # int8, which makes the file a quarter of the size
    gains: np.ndarray


@cache
def _bank() -> np.ndarray:
    return log_gabor_bank((128, 128)).astype(np.float32)


def magnitudes(image: np.ndarray) -> np.ndarray:
    """(scales, orientations, 32, 32) of a 128 × 128 range image."""
    side = 128 // DECIMATION
    tiles = (fft.fft2(image) * _bank()).reshape(*_bank().shape[:2], DECIMATION, side, DECIMATION, side)
    return np.abs(fft.ifft2(tiles.mean(axis=(2, 4))))


def window_indices() -> np.ndarray:
    """(147, 384): where each subregion lies in the flattened magnitudes; by window row, window column and scale."""
    places = np.arange(18 * 32 * 32).reshape(3, 6, 32, 32)
    windows = sliding_window_view(places, (WINDOW, WINDOW), axis=(2, 3))[:, :, ::STRIDE, ::STRIDE]
    return windows.transpose(2, 3, 0, 1, 4, 5).reshape(7 * 7 * 3, -1)


def _principal_axes(centred: np.ndarray) -> np.ndarray:
    """As columns, by falling variance. Each way is the quicker for its shape."""
    if len(centred) < centred.shape[1]:
        return np.linalg.svd(centred, full_matrices=False)[2].T
    return np.linalg.eigh(centred.T @ centred)[1][:, ::-1]


def fit_subspaces(responses: Sequence[np.ndarray], components: int) -> Subspaces:
    flat = np.reshape(responses, (len(responses), -1))
    means, directions, gains = [], [], []
    for indices in window_indices():
        values = flat[:, indices].astype(np.float64)
        means.append(values.mean(axis=0))
        values -= means[-1]
        axes = _principal_axes(values)[:, :components]
        directions.append(np.rint(127 * axes / np.abs(axes).max(axis=0)))
        gains.append(1 / (values @ directions[-1]).std(axis=0).clip(1e-6))  # after rounding, so that it holds
    return Subspaces(np.array(means, np.float32), np.array(directions, np.int8), np.array(gains, np.float32))
