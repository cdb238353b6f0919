"""Smooth random fields."""

import cv2
import numpy as np


def smooth_noise(rng: np.random.Generator, shape: tuple[int, ...], sigma_px: float) -> np.ndarray:
    """Unit-variance noise of (rows, columns[, channels]), as white noise is after a Gaussian blur of that σ."""
    if sigma_px < 0.3:
        return rng.standard_normal(shape, np.float32)
    step = max(1, int(sigma_px / 0.9))  # a smooth field needs few samples
    kernel = cv2.getGaussianKernel(2 * int(3 * sigma_px / step + 0.5) + 1, sigma_px / step, cv2.CV_32F)
    kernel /= np.linalg.norm(kernel)
    edge = len(kernel) // 2
    white = rng.standard_normal((*(size // step + 2 * edge + 1 for size in shape[:2]), *shape[2:]), np.float32)
    field = cv2.sepFilter2D(white, -1, kernel, kernel)[edge:-edge, edge:-edge]
    if step > 1:
        field = cv2.resize(field, None, fx=step, fy=step, interpolation=cv2.INTER_CUBIC)
    return field[: shape[0], : shape[1]]


def ramp(values: np.ndarray, start: float | np.ndarray, width: float) -> np.ndarray:
    """A smooth step from 0 at `start` to 1 at `start + width`."""
    share = np.clip((values - start) / width, 0, 1)
    return share * share * (3 - 2 * share)
