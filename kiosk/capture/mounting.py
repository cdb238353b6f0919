"""Turning the picture of a camera that is mounted on its side or upside down."""

import numpy as np

from kiosk.capture.frame import Camera, RangeImage


def upright(frame: RangeImage, clockwise_deg: int) -> RangeImage:
    depth_mm, camera = frame.depth_mm, frame.camera
    for _ in range(clockwise_deg // 90 % 4):
        camera = Camera(camera.fy, camera.fx, len(depth_mm) - 1 - camera.cy, camera.cx)
        depth_mm = np.rot90(depth_mm, -1)
    return RangeImage(np.ascontiguousarray(depth_mm), camera)


def flipped(frame: RangeImage, across: bool, down: bool) -> RangeImage:
    depth_mm, camera = frame.depth_mm, frame.camera
    rows, columns = depth_mm.shape
    cx, cy = columns - 1 - camera.cx if across else camera.cx, rows - 1 - camera.cy if down else camera.cy
    depth_mm = depth_mm[:: -1 if down else 1, :: -1 if across else 1]
    return RangeImage(np.ascontiguousarray(depth_mm), Camera(camera.fx, camera.fy, cx, cy))
