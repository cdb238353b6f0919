"""Turning the picture of a camera that is mounted on its side or upside down."""

import numpy as np

from kiosk.capture.frame import Camera, RangeImage


def upright(frame: RangeImage, clockwise_deg: int) -> RangeImage:
    depth_mm, camera = frame.depth_mm, frame.camera
    for _ in range(clockwise_deg // 90 % 4):
        camera = Camera(camera.fy, camera.fx, len(depth_mm) - 1 - camera.cy, camera.cx)
        depth_mm = np.rot90(depth_mm, -1)
    return RangeImage(np.ascontiguousarray(depth_mm), camera)
