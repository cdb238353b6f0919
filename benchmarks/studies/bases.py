"""Ekenel's representations (IV-A, B). Each takes depth images (n, 64, 64) to (n, blocks, coefficients)."""

import numpy as np
import pywt
from scipy import fft, linalg
from skimage.util import view_as_blocks
from sklearn.decomposition import PCA

from kiosk.training.papers.bases import zigzag
from kiosk.training.papers.graphs import DROPPED, KEPT

KLT_COMPONENTS = 20


def blocks(images: np.ndarray) -> np.ndarray:
    return view_as_blocks(images, (1, 8, 8)).reshape(len(images), -1, 8, 8)


def _flat(squares: np.ndarray) -> np.ndarray:
    return squares.reshape(*squares.shape[:2], -1)


def _select(coefficients: np.ndarray, dropped: int, kept: int) -> np.ndarray:
    return _flat(coefficients)[..., zigzag(coefficients.shape[2:])[dropped : dropped + kept]]


def unit(features: np.ndarray) -> np.ndarray:
    return features / np.linalg.norm(features, axis=-1, keepdims=True).clip(1e-9)


def dct(images: np.ndarray, dropped: int = DROPPED, kept: int = KEPT) -> np.ndarray:
    return _select(fft.dctn(blocks(images), axes=(2, 3), norm="ortho"), dropped, kept)


def holistic_dct(images: np.ndarray) -> np.ndarray:
    return _select(fft.dctn(images[:, None], axes=(2, 3), norm="ortho"), DROPPED, 64 * KEPT)


def walsh_hadamard(images: np.ndarray) -> np.ndarray:
    natural = linalg.hadamard(8)
    by_sequency = natural[np.argsort(np.count_nonzero(np.diff(natural), axis=1))]
    return _select(by_sequency @ blocks(images) @ by_sequency.T, DROPPED, KEPT)


def fourier(images: np.ndarray) -> np.ndarray:
    return _flat(np.abs(fft.fft2(blocks(images))))


def wavelet(images: np.ndarray) -> np.ndarray:
    return _flat(pywt.dwt2(blocks(images), "db4", "periodization")[0])


def klt(images: np.ndarray, training: np.ndarray) -> np.ndarray:
    """Each block has its own basis, learned from the images that `training` picks."""
    pca = PCA(min(KLT_COMPONENTS, np.count_nonzero(training)))
    return np.stack([pca.fit(block[training]).transform(block) for block in _flat(blocks(images)).swapaxes(0, 1)], 1)
