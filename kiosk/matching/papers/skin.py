"""Ekenel's preprocessing (II-A): holes filled linearly, a median filter, and a Gaussian one.

FRGC's subjects wore no glasses, and the paper's base mesh leaves out the hair. To give the papers faces as bare as
theirs, whatever stands out from a robust fit of bare faces counts as a hole. Holes are interpolated in the difference
from that fit, which keeps the shape of a nose whose side the sensor did not see.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from kiosk.matching.papers.relief import GRID, Relief

FILE = "papers-skin.npz"
SMOOTHING_MM = 1.0
COVERED_SPREADS = 3  # how far in front of the fit hair and glasses begin
# Each round's outlier distance in spreads, and the stiffness of the modes. Neighbouring errors are far from
# independent, so the last stiffness is well above 1.
ROUNDS = ((10, 600), (6, 200), (4, 80), (3, 40), (2, 20), (2, 20))

_X, _Y = np.moveaxis(GRID.places_mm, -1, 0)
_REACH = np.abs(_X / 62) ** 3 + np.abs((_Y + 10) / 78) ** 3
FACE = _REACH < 1  # without the ears, the neck and the hairline
_COVERABLE = (_Y < 5) & ((np.abs(_X) > 20) | (_Y < -15))  # above the nose tip, and not the nose
_TAPER = np.clip((1.4 - _REACH) / 0.4, 0, 1)


def halve(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image.astype(np.float32), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)


def double(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image.astype(np.float32), GRID.shape[::-1], interpolation=cv2.INTER_CUBIC)


_FITTED = halve(FACE) == 1


@dataclass(frozen=True, eq=False)
class Skin:
    """Bare faces on `GRID`, as a mean and modes of one standard deviation each."""

    mean_mm: np.ndarray
    modes_mm: np.ndarray  # (modes, rows / 2, columns / 2)
    spread_mm: np.ndarray  # what the modes leave unexplained
    landmarks_mm: np.ndarray
    landmark_modes_mm: np.ndarray  # (modes, 11, 3)

    @cached_property
    def _modes(self) -> np.ndarray:
        return self.modes_mm.astype(np.float32)

    def bare(self, depth_mm: np.ndarray, measured: np.ndarray) -> Relief:
        """Its landmarks are those of the fit."""
        weights = self._fit(depth_mm, measured)
        fitted = self.mean_mm + double(np.tensordot(weights, self._modes, 1))
        error = np.where(measured, depth_mm - fitted, 0) / self.spread_mm
        noise = 1.5 * np.median(np.abs(error[measured & FACE & ~_COVERABLE]))  # σ, from the median deviation
        covered = _COVERABLE & (error < -COVERED_SPREADS * max(noise, 1))
        known = (measured & (cv2.dilate(covered.view(np.uint8), np.ones((5, 5), np.uint8)) == 0)) | (_TAPER == 0)
        filled = fitted + fill_holes(error * self.spread_mm * _TAPER, known)
        landmarks = self.landmarks_mm + np.tensordot(weights, self.landmark_modes_mm, 1)
        return Relief(cv2.medianBlur(filled.astype(np.float32), 3), landmarks).smoothed(SMOOTHING_MM)

    def _fit(self, depth_mm: np.ndarray, measured: np.ndarray) -> np.ndarray:
        used = _FITTED & (halve(measured) == 1)
        spread, coverable = halve(self.spread_mm)[used], halve(_COVERABLE)[used] > 0
        modes, target = self._modes[:, used] / spread, halve(depth_mm - self.mean_mm)[used] / spread
        trust = np.where(halve(_Y)[used] < -50, np.float32(0.3), np.float32(1))  # a fringe is common
        error = target - np.median((target * spread)[~coverable]) / spread
        for outlier, stiffness in ROUNDS:
            size = (error / outlier) ** 2
            weighted = modes * trust * np.where(coverable & (error < 0), (1 + size) ** -3, (1 + size / 4) ** -0.5)
            system = weighted @ modes.T + stiffness * np.eye(len(modes), dtype=np.float32)
            weights = np.linalg.solve(system, weighted @ target)
            error = target - weights @ modes
        return weights


def fill_holes(image: np.ndarray, known: np.ndarray) -> np.ndarray:
    """The mean of the linear interpolations along the row and down the column, each of which needs a known pixel."""

    def along_rows(values: np.ndarray, given: np.ndarray) -> np.ndarray:
        columns = np.arange(values.shape[1])
        return np.array([np.interp(columns, columns[use], row[use]) for row, use in zip(values, given, strict=True)])

    return (along_rows(image, known) + along_rows(image.T, known.T).T) / 2
