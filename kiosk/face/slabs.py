"""A frame as the scout sees it: in slabs of depth, each resampled so that a face in it has about the same size."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from kiosk.capture.frame import Camera, RangeImage
from kiosk.face.patch import crop, shrink

PIXEL_MM = 10
STRIDE = 4  # of the scout's output, in a slab's pixels
REACH = 1.16  # a slab holds the faces within this factor of its distance
DISTANCES_MM = 215 * REACH ** (2 * np.arange(9))  # 0.19 to 2.7 m in all
_LEAST_AREA_MM2 = 2500
_MARGIN_MM = 70
_WIDEST_MM = 6000  # bounds the work, whatever lens a file declares


@dataclass(frozen=True, eq=False)
class Slab:
    depth_mm: np.ndarray  # 0 where there is nothing near the slab
    camera: Camera
    distance_mm: float

    def features(self) -> np.ndarray:
        """(3, rows, columns): presence and the two slopes. None depends on how far away the face is."""
        depth, present = self.depth_mm, self.depth_mm > 0
        features = np.zeros((3, *depth.shape), np.float32)
        features[0] = present
        features[1, :, 1:] = (depth[:, 1:] - depth[:, :-1]) * (present[:, 1:] & present[:, :-1])
        features[2, 1:] = (depth[1:] - depth[:-1]) * (present[1:] & present[:-1])
        features[1:] /= np.abs(features[1:]) + 12
        return features


def cut_slab(frame: RangeImage, distance_mm: float, corner_px: np.ndarray, size: np.ndarray) -> Slab:
    """`size` (columns, rows) of the slab's pixels, from that corner of the frame."""
    step = PIXEL_MM * frame.camera.fx / distance_mm
    left, top = corner_px.astype(int).tolist()
    depth = crop(frame.depth_mm, left, top, 2 * size, step / 2)
    near = (depth > max(distance_mm / REACH - 120, 0)) & (depth < distance_mm * REACH + 170)
    coarse = shrink(depth * near, 2) / (shrink(near.astype(np.float32), 2) + 1e-9)
    shift = step / 4 - 0.5
    return Slab(coarse, frame.camera.window(left - shift, top - shift, step, step), distance_mm)


def slabs(frame: RangeImage) -> Iterator[Slab]:
    """Nearest first, cropped to what is in each; those too empty to hold a face are left out."""
    fx = frame.camera.fx
    skip = max(1, int(fx / 70))
    coarse = np.ascontiguousarray(frame.depth_mm[::skip, ::skip])
    for distance_mm in DISTANCES_MM.tolist():
        inside = cv2.inRange(coarse, distance_mm / REACH, distance_mm * REACH)
        if cv2.countNonZero(inside) * (skip * distance_mm / fx) ** 2 < _LEAST_AREA_MM2:
            continue
        box = np.array(cv2.boundingRect(inside)) * skip
        size_mm = np.minimum(box[2:] * distance_mm / fx + 2 * _MARGIN_MM, _WIDEST_MM)
        size = np.ceil(size_mm / PIXEL_MM / STRIDE).astype(int) * STRIDE
        yield cut_slab(frame, distance_mm, box[:2] + (box[2:] - size_mm * fx / distance_mm) / 2, size)
