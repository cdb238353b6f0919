"""The fixed linear parts of both papers, as functions of image shape."""

from collections.abc import Sequence

import numpy as np

CENTRE_FREQUENCIES = (3 / 128, 6 / 128, 12 / 128)  # cycles per pixel: Cook's 0.023, 0.047 and 0.094
ORIENTATIONS = 6
BANDWIDTH = 0.55  # σ/k for two octaves
ANGULAR_OVERLAP = 1.2  # spacing of the orientations over their σ, which covers all directions about evenly


def zigzag(shape: tuple[int, int]) -> np.ndarray:
    """Flat indices of a block's coefficients from low to high frequency, in JPEG's order."""
    rows, columns = np.indices(shape).reshape(2, -1)
    diagonal = rows + columns
    return np.lexsort((np.where(diagonal % 2, rows, columns), diagonal))


def dct_matrix(size: int) -> np.ndarray:
    """The orthonormal DCT-II, one frequency a row."""
    frequency, position = np.ogrid[:size, :size]
    return np.sqrt(np.where(frequency, 2, 1) / size) * np.cos(np.pi * frequency * (position + 0.5) / size)


def block_dct_basis(shape: tuple[int, int] = (8, 8)) -> np.ndarray:
    """(rows × columns, rows, columns): the DCT's basis images in zig-zag order. Ekenel keeps `[4:14]`."""
    down, across = np.unravel_index(zigzag(shape), shape)
    return dct_matrix(shape[0])[down, :, None] * dct_matrix(shape[1])[across, None, :]


def log_gabor_bank(
    shape: tuple[int, int], frequencies: Sequence[float] = CENTRE_FREQUENCIES, orientations: int = ORIENTATIONS
) -> np.ndarray:
    """(scales, orientations, rows, columns): real gains in FFT order.

    Each filter is one-sided, so `ifft2(fft2(image) * bank)` is complex: the even response and the odd one.
    """
    down, across = np.fft.fftfreq(shape[0])[:, None], np.fft.fftfreq(shape[1])
    radius = np.hypot(down, across)
    with np.errstate(divide="ignore"):  # ln 0 makes the gain at DC exactly 0
        log_ratio = np.log(radius / np.reshape(frequencies, (-1, 1, 1)))
    radial = np.exp(-(log_ratio**2) / (2 * np.log(BANDWIDTH) ** 2))  # Cook's equation 2, with its squares restored
    spacing = np.pi / orientations
    turn = np.arctan2(down, across) - spacing * np.arange(orientations)[:, None, None]
    angular = np.exp(-(((turn + np.pi) % (2 * np.pi) - np.pi) ** 2) / (2 * (spacing / ANGULAR_OVERLAP) ** 2))
    return radial[:, None] * angular
