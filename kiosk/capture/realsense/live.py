"""A live camera. It is driven through its sensor, since `pipeline.start` can block for 15 s."""

import math
import time
from contextlib import suppress
from typing import Any

from kiosk.capture.limits import Malformed
from kiosk.capture.realsense import sdk
from kiosk.capture.sources import FULL_RATE, Source
from kiosk.capture.state import NO_FRAMES, SensorError, SensorState, Status

BEST_SIZES = {"D405": (1280, 720), "D415": (1280, 720), "SR3": (640, 480), "L515": (640, 480)}
USUAL_BEST_SIZE = (848, 480)
LEAST_RATE = 15
FIRST_FRAME_MS, NEXT_FRAME_MS = 2500, 1500
FINE_UNIT_M = 0.0001
RESET_S = 2.0
UDEV = "install the udev rule, and put this user in the camera's group"


def frames(serial: str) -> Source:
    rs = sdk.load()
    try:
        device = _find(serial)
        sensor, mode = _best_mode(device)
        _tune(device, sensor)
        newest = rs.frame_queue(1)  # a new frame pushes out the old one
        sensor.open(mode)
        sensor.start(newest)
    except RuntimeError as error:
        raise _explain(error) from None
    try:
        yield Status(SensorState.OK, _describe(device, mode))
        timeout_ms = FIRST_FRAME_MS
        while True:
            came, frame = newest.try_wait_for_frame(timeout_ms)
            if not came:
                _find(serial)  # says so if it has been unplugged
                yield NO_FRAMES  # now, since stopping a silent camera can hang
                raise SensorError(NO_FRAMES.detail, NO_FRAMES.state)
            image, frame, timeout_ms = sdk.convert(frame), None, NEXT_FRAME_MS
            yield image
    except RuntimeError as error:
        raise _explain(error) from None
    except Malformed as error:
        raise SensorError(f"the camera reports a wrong depth scale or lens ({error}); replug it") from None
    finally:
        with suppress(RuntimeError):
            sensor.stop()
            sensor.close()


def reset(serial: str) -> None:
    """The last cure for a camera that is listed but silent. It drops off the bus, and must then be found again."""
    with suppress(RuntimeError, SensorError):
        _find(serial).hardware_reset()
        time.sleep(RESET_S)


def connected() -> list[Any]:
    """Asks a new context each time, since an old one can miss a hot-plug event."""
    return list(sdk.context().query_devices(int(sdk.load().product_line.any_intel)))


def _find(serial: str) -> Any:
    devices = {_info(device, "serial_number"): device for device in connected()}
    others = ", ".join(sorted(devices))
    if not devices:
        raise SensorError(f"no RealSense camera is connected; plug one in, or {UDEV}", SensorState.MISSING)
    if serial and serial not in devices:
        raise SensorError(f"RealSense {serial} is not connected; found {others}", SensorState.MISSING)
    if not serial and len(devices) > 1:  # guessing could watch the wrong side of the door
        raise SensorError(f'several RealSense cameras are connected ({others}); set source = "realsense:SERIAL"')
    return devices[serial] if serial else devices.popitem()[1]


def _best_mode(device: Any) -> tuple[Any, Any]:
    name = _info(device, "name")
    best = math.prod(next((size for model, size in BEST_SIZES.items() if model in name), USUAL_BEST_SIZE))

    def shortfall(offer: tuple[Any, Any]) -> tuple[bool, float, int]:
        mode = offer[1]
        return mode.fps() < LEAST_RATE, abs(math.log(mode.width() * mode.height() / best)), abs(mode.fps() - FULL_RATE)

    if not (offers := sdk.depth_modes(device)):
        raise SensorError(f"{name} offers no depth stream; if it is in recovery mode, update its firmware")
    return min(offers, key=shortfall)


def _tune(device: Any, sensor: Any) -> None:
    """Dense depth in fine steps suits a face. Not every model takes each setting, and all work without."""
    rs = sdk.load()
    if _info(device, "product_line") != "D400":
        return
    preset = int(rs.rs400_visual_preset.medium_density)
    for option, value in (("visual_preset", preset), ("depth_units", FINE_UNIT_M), ("emitter_enabled", 1)):
        with suppress(RuntimeError):
            sensor.set_option(getattr(rs.option, option), value)


def _describe(device: Any, mode: Any) -> str:
    name, link = _info(device, "name").removeprefix("Intel "), _info(device, "usb_type_descriptor")
    words = f"{name} serial {_info(device, 'serial_number')}, {mode.width()}×{mode.height()} at {mode.fps()} Hz"
    advice = ": too slow for its best mode; use a USB 3 port and cable" if link.startswith("2") else ""
    return f"{words}, USB {link}{advice}" if link else words


def _info(device: Any, name: str) -> str:
    key = getattr(sdk.load().camera_info, name)
    return device.get_info(key) if device.supports(key) else ""


def _explain(error: RuntimeError) -> SensorError:
    """The SDK has one kind of error, so its words are all there is to go on."""
    text = str(error).lower()
    if any(words in text for words in ("busy", "already opened", "is streaming")):
        return SensorError("another program is using the RealSense camera; close it", SensorState.BUSY)
    if any(words in text for words in ("permission denied", "access denied", "status_access")):
        return SensorError(f"access to the RealSense camera is denied; {UDEV}")
    if "power state" in text:
        return SensorError(f"the RealSense camera is in use or closed to this user; close other programs, or {UDEV}")
    if any(words in text for words in ("no such device", "disconnected", "no device connected")):
        return SensorError("the RealSense camera was unplugged", SensorState.MISSING)
    return SensorError(f"the RealSense camera failed: {error}")
