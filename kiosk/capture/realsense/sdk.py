"""Loading pyrealsense2, and turning its frames into ours."""

import os
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

import cv2
import numpy as np

from kiosk.capture.calibration import Calibration
from kiosk.capture.frame import RangeImage
from kiosk.capture.lens import Lens
from kiosk.capture.state import SensorError

LENS_GRID_PX = 8
NO_NETWORK = '{"dds": {"enabled": false}}'


@cache
def load() -> Any:
    # Without a home, the SDK neither reads settings that could turn on its uploads nor writes its usage report.
    os.environ.update(HOME=os.devnull, RS2_RUM_CLOUD_ENABLED="0")
    try:
        return import_module("pyrealsense2")
    except ModuleNotFoundError:
        raise SensorError(
            "RealSense needs pyrealsense2: run `pip install pyrealsense2` (on Arm, under Python 3.12)"
        ) from None
    except ImportError as error:
        fix = "run `sudo apt install libusb-1.0-0`" if "libusb" in str(error) else "install it again"
        raise SensorError(f"pyrealsense2 does not load ({error}): {fix}") from None


def context() -> Any:
    return load().context(NO_NETWORK)


def depth_modes(device: Any) -> list[tuple[Any, Any]]:
    """Each sensor and video profile that gives plain 16-bit depth."""
    rs = load()
    return [
        (sensor, profile.as_video_stream_profile())
        for sensor in device.query_sensors()
        for profile in sensor.get_stream_profiles()
        if profile.stream_type() == rs.stream.depth and profile.format() == rs.format.z16
    ]


def convert(frame: Any) -> RangeImage:
    """Copies the pixels, since the SDK stalls once it runs out of buffers. Raises Malformed for wrong units."""
    depth = frame.as_depth_frame()
    optics = depth.profile.as_video_stream_profile().get_intrinsics()
    unit_mm = round(depth.get_units() * 1000, 6)
    calibration = Calibration.parse(
        {"fx": optics.fx, "fy": optics.fy, "cx": optics.ppx, "cy": optics.ppy, "depth_unit_mm": unit_mm}
    )
    image = calibration.frame(np.asarray(depth.get_data()))
    if optics.model == load().distortion.none or not any(optics.coeffs):
        return image
    return _lens(calibration, image.depth_mm.shape, optics.model, tuple(optics.coeffs)).correct(image)


@lru_cache(1)
def _lens(calibration: Calibration, shape: tuple[int, int], model: Any, coefficients: tuple[float, ...]) -> Lens:
    """Asks the SDK where rays land, on a coarse grid, so that each of its lens models means what it says."""
    rs = load()
    optics = rs.intrinsics()
    optics.height, optics.width = shape
    optics.fx, optics.fy, optics.ppx, optics.ppy = calibration.fx, calibration.fy, calibration.cx, calibration.cy
    optics.model, optics.coeffs = model, list(coefficients)
    rows, columns = (range(0, size + LENS_GRID_PX, LENS_GRID_PX) for size in shape)
    xs = [(column - calibration.cx) / calibration.fx for column in columns]
    ys = [(row - calibration.cy) / calibration.fy for row in rows]
    coarse = np.array([[rs.rs2_project_point_to_pixel(optics, [x, y, 1.0]) for x in xs] for y in ys], np.float32)
    down, across = np.indices(shape, np.float32) / np.float32(LENS_GRID_PX)
    return Lens(cv2.remap(coarse, across, down, cv2.INTER_LINEAR))
