"""Taking a lens's distortion out of a frame, so that all later stages can assume a pinhole."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from kiosk.capture.frame import Camera, RangeImage

STEP_MM = 25.0  # neighbours that differ by more lie on different surfaces, and are not blended


@dataclass(frozen=True, eq=False)
class Lens:
    sources: np.ndarray  # (rows, columns, 2) float32: the column and row at which the lens puts each pinhole pixel

    def correct(self, frame: RangeImage) -> RangeImage:
        depth_mm = frame.depth_mm
        steps_mm = cv2.morphologyEx(depth_mm, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        smooth = cv2.remap(steps_mm, self.sources, None, cv2.INTER_NEAREST, borderValue=np.inf) < STEP_MM
        blended = cv2.remap(depth_mm, self.sources, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        nearest = cv2.remap(depth_mm, self.sources, None, cv2.INTER_NEAREST)
        return RangeImage(np.where(smooth, blended, nearest), frame.camera)


@lru_cache(1)
def brown_lens(camera: Camera, shape: tuple[int, int], coefficients: tuple[float, ...]) -> Lens:
    """`coefficients` are k1, k2, p1, p2, k3, k4, k5 and k6, or the first few."""
    matrix = np.array([[camera.fx, 0, camera.cx], [0, camera.fy, camera.cy], [0, 0, 1]])
    padded = np.pad(coefficients, (0, 8 - len(coefficients)))
    return Lens(cv2.initUndistortRectifyMap(matrix, padded, None, matrix, shape[::-1], cv2.CV_32FC2)[0])
