"""The head, cut out of a frame, with spikes removed and small holes filled."""

from dataclasses import dataclass

import cv2
import numpy as np

from kiosk.capture.frame import Camera, RangeImage
from kiosk.face.pose import Pose

HALF_SIZE_MM = np.array([115, 135])
NEAR_MM, FAR_MM = -75, 165  # the depths kept, from the nose tip
SPIKE_MM = 10
HOLE_MM = 22  # wider gaps stay open
_CENTRE_MM = np.array([0, 5, 45], np.float32)


@dataclass(frozen=True, eq=False)
class Patch:
    depth_mm: np.ndarray  # `far_mm` wherever there is no head
    trust: np.ndarray  # 0 where filled in or empty, else the cosine at which the sensor saw the surface
    camera: Camera
    far_mm: float
    pixel_mm: float  # the sensor's own pixel, at the face

    @property
    def image(self) -> RangeImage:
        return RangeImage(np.where(self.depth_mm < self.far_mm, self.depth_mm, np.float32(0)), self.camera)


def cut_patch(frame: RangeImage, pose: Pose) -> Patch:
    """Its pixels cover at least 1.15 mm, so the work does not grow with the sensor's resolution."""
    centre = pose.to_camera(_CENTRE_MM)
    pixel_mm = float(centre[2] / min(frame.camera.fx, frame.camera.fy))
    stride = max(1, int(1 / pixel_mm))
    binning = 2 if stride * pixel_mm < 1.15 else 1
    step = stride * binning
    size = np.maximum(HALF_SIZE_MM * [frame.camera.fx, frame.camera.fy] / centre[2] / step / 2, 2).astype(int) * 4
    left, top = (np.array(frame.camera.project(centre)) - size * step / 2).astype(int).tolist()
    depth = crop(frame.depth_mm, left, top, size * binning, stride)
    near_mm, far_mm = float(max(pose.origin_mm[2] + NEAR_MM, 1)), float(pose.origin_mm[2] + FAR_MM)

    depth = np.where((depth > near_mm) & (depth < far_mm), depth, np.float32(far_mm))
    measured = ((depth < far_mm) & (cv2.absdiff(depth, cv2.medianBlur(depth, 3)) < SPIKE_MM)).astype(np.float32)
    depth *= measured
    if binning > 1:
        depth, measured = shrink(depth, 2), shrink(measured, 2)
    seen = measured > 0
    depth = _fill(depth, measured, seen, int(HOLE_MM / (pixel_mm * step)) | 1, far_mm)

    soft = cv2.blur(depth, (3, 3))
    slope = cv2.magnitude(cv2.Sobel(soft, -1, 1, 0), cv2.Sobel(soft, -1, 0, 1)) / np.float32(8 * pixel_mm * step)
    camera = frame.camera.window(left - (stride - 1) / 2, top - (stride - 1) / 2, step, step)
    return Patch(depth, measured / np.sqrt(1 + slope * slope), camera, far_mm, pixel_mm)


def crop(image: np.ndarray, left: int, top: int, size: np.ndarray, stride: float) -> np.ndarray:
    """`size` (columns, rows) pixels from that corner, a stride apart, with zeros beyond the image's edge."""
    mapping = np.array([[stride, 0, left], [0, stride, top]], float)
    return cv2.warpAffine(image, mapping, size.tolist(), flags=cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP)


def shrink(image: np.ndarray, factor: int) -> np.ndarray:
    return cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def _fill(weighted: np.ndarray, weights: np.ndarray, seen: np.ndarray, hole_px: int, far_mm: float) -> np.ndarray:
    """Each hole takes the mean of what was measured around it."""
    around, support = (cv2.GaussianBlur(shrink(image, 4), (7, 7), 0.7) for image in (weighted, weights))
    guess = cv2.resize((around + 1e-9 * far_mm) / (support + 1e-9), weights.shape[::-1])
    enclosed = cv2.morphologyEx(seen.view(np.uint8), cv2.MORPH_CLOSE, np.ones((hole_px, hole_px), np.uint8))
    guess[enclosed == 0] = far_mm
    return np.divide(weighted, weights, out=guess, where=seen)
