"""A Kinect v1 (Xbox 360), through libfreenect's C interface."""

import ctypes as c
import threading
from typing import Any

import numpy as np

from kiosk.capture.frame import Camera, RangeImage
from kiosk.capture.sources import Source
from kiosk.capture.sources.mailbox import Mailbox
from kiosk.capture.state import SensorError, SensorState, Status

LIBRARIES = ("libfreenect.so.0.5", "libfreenect.so.0")
ROWS, COLUMNS = 480, 640
DEVICE_CAMERA, RESOLUTION_MEDIUM, DEPTH_11BIT = 2, 1, 0
NO_RETURN = 2047
FARTHEST_MM = 10_000
ERROR_BUSY = -6  # libusb's
SILENCE_S = 2.5
EVENT_WAIT = (c.c_long * 2)(0, 100_000)  # a timeval; without one, a silent camera blocks for a minute

OnDepth = c.CFUNCTYPE(None, c.c_void_p, c.POINTER(c.c_uint16), c.c_uint32)


class Mode(c.Structure):
    """freenect_frame_mode, which is only handed back."""

    _fields_ = [("words", c.c_uint32 * 6)]


class Registration(c.Structure):
    """freenect_registration: the factory's calibration."""

    _fields_ = [
        ("colour_mapping", c.c_int32 * 29),
        ("padding", c.c_uint16 * 3),
        ("baseline_cm", c.c_float),
        ("colour_baseline_cm", c.c_float),
        ("plane_distance_cm", c.c_float),
        ("plane_pixel_cm", c.c_float),
        ("shift", c.c_double),
        ("tables", c.c_void_p * 3),
    ]


TYPICAL = Registration(baseline_cm=7.5, plane_distance_cm=120, plane_pixel_cm=0.1042, shift=200)


def frames(serial: str) -> Source:
    library, context, device = _load(), c.c_void_p(), c.c_void_p()
    if library.freenect_init(c.byref(context), None) < 0:
        raise SensorError("libfreenect cannot reach USB")
    try:
        library.freenect_select_subdevices(context, DEVICE_CAMERA)
        _open(library, context, device, serial)
        yield from _stream(library, context, device)
    finally:
        library.freenect_shutdown(context)


def calibrate(registration: Registration) -> tuple[Camera, np.ndarray]:
    """The camera, and the depth in millimetres of each raw value, by triangulation against the reference plane."""
    distance_cm, pixel_cm = registration.plane_distance_cm, registration.plane_pixel_cm
    if not (distance_cm > 0 and pixel_cm > 0 and registration.baseline_cm > 0):
        raise SensorError("the Kinect reports no calibration; replug it")
    offset_cm = (np.arange(NO_RETURN + 1) / 4 - registration.shift - 0.375) * pixel_cm
    depth_mm = 10 * distance_cm * registration.baseline_cm / np.maximum(registration.baseline_cm - offset_cm, 1e-6)
    depth_mm[depth_mm > FARTHEST_MM] = 0
    focal = distance_cm / (2 * pixel_cm)  # the plane's pixel is that of the full 1280 × 1024 chip
    return Camera(focal, focal, COLUMNS / 2, ROWS / 2), depth_mm.astype(np.float32)


def _load() -> Any:
    for name in LIBRARIES:
        try:
            return c.CDLL(name)
        except OSError:
            continue
    raise SensorError("the Kinect needs libfreenect: run `sudo apt install libfreenect0.5`")


def _open(library: Any, context: c.c_void_p, device: c.c_void_p, serial: str) -> None:
    if library.freenect_num_devices(context) < 1:
        raise SensorError("no Kinect is connected; check its USB plug and its power supply", SensorState.MISSING)
    if serial:
        result = library.freenect_open_device_by_camera_serial(context, c.byref(device), serial.encode())
    else:
        result = library.freenect_open_device(context, c.byref(device), 0)
    if result == ERROR_BUSY:
        raise SensorError("another program is using the Kinect; close it", SensorState.BUSY)
    if result < 0:
        raise SensorError("the Kinect does not open; check its serial number and udev rule, and close other programs")


def _stream(library: Any, context: c.c_void_p, device: c.c_void_p) -> Source:
    mailbox: Mailbox[np.ndarray] = Mailbox()
    on_depth = OnDepth(lambda _, pixels, __: mailbox.put(np.ctypeslib.as_array(pixels, (ROWS, COLUMNS)).copy()))
    library.freenect_set_depth_callback(device, on_depth)
    library.freenect_find_depth_mode.restype = Mode
    mode = library.freenect_find_depth_mode(RESOLUTION_MEDIUM, DEPTH_11BIT)
    if library.freenect_set_depth_mode(device, mode) < 0 or library.freenect_start_depth(device) < 0:
        raise SensorError("the Kinect does not start; replug it")
    name, registration = "Kinect v1 replay with a typical calibration", TYPICAL
    if hasattr(library, "freenect_copy_registration"):  # fakenect lacks it
        library.freenect_copy_registration.restype = Registration
        name, registration = "Kinect v1", library.freenect_copy_registration(device)
    camera, depths_mm = calibrate(registration)
    stop = threading.Event()

    def pump() -> None:
        while not stop.is_set():
            if library.freenect_process_events_timeout(context, EVENT_WAIT) < 0:
                return mailbox.put(SensorError("the Kinect was unplugged", SensorState.MISSING))

    thread = threading.Thread(target=pump, daemon=True)
    thread.start()
    try:
        yield Status(SensorState.OK, f"{name}, {COLUMNS}×{ROWS} at 30 Hz")
        while True:
            raw = mailbox.take(SILENCE_S)
            yield raw if isinstance(raw, Status) else RangeImage(depths_mm.take(raw, mode="clip"), camera)
    finally:
        stop.set()
        thread.join()
