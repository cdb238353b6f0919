"""Writes the frame stream from an Orbbec camera. Usage: PYTHON orbbec.py [SERIAL]

This runs under a Python of its own that has pyorbbecsdk2, whose pins clash with ours, so it imports nothing of kiosk.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any, BinaryIO

SETTINGS = Path(__file__).with_suffix(".xml")  # no search of the network, and no log files
WAIT_MS = 1000


def say(output: BinaryIO, **fields: object) -> None:
    output.write(json.dumps(fields).encode() + b"\n")
    output.flush()


def stream(ob: Any, serial: str, output: BinaryIO) -> None:
    context = ob.Context(str(SETTINGS))
    devices = context.query_devices()
    serials = [devices.get_device_serial_number_by_index(index) for index in range(devices.get_count())]
    if not serials or (serial and serial not in serials):
        return say(output, state="missing", detail=f"no Orbbec camera {serial}".strip() + " is connected")
    if not serial and len(serials) > 1:
        return say(output, state="failed", detail=f"several Orbbec cameras are connected; name one of {serials}")
    device = devices.get_device_by_index(serials.index(serial) if serial else 0)
    for mirror in (ob.OBPropertyID.OB_PROP_DEPTH_MIRROR_BOOL, ob.OBPropertyID.OB_PROP_DEPTH_FLIP_BOOL):
        if device.is_property_supported(mirror, ob.OBPermissionType.PERMISSION_WRITE):
            device.set_bool_property(mirror, False)

    pipeline, config = ob.Pipeline(device), ob.Config()
    mode = pipeline.get_stream_profile_list(ob.OBSensorType.DEPTH_SENSOR).get_default_video_stream_profile()
    config.enable_stream(mode)
    pipeline.start(config)
    try:
        name = f"{device.get_device_info().get_name()} serial {serial or serials[0]}"
        say(output, state="ok", detail=f"{name}, {mode.get_width()}×{mode.get_height()} at {mode.get_fps()} Hz")
        while True:
            frames = pipeline.wait_for_frames(WAIT_MS)
            if frames is not None and (depth := frames.get_depth_frame()) is not None:
                send(depth, output)
    finally:
        pipeline.stop()


def send(depth: Any, output: BinaryIO) -> None:
    pixels, width, height = depth.get_data().tobytes(), depth.get_width(), depth.get_height()
    if len(pixels) != 2 * width * height:
        raise RuntimeError(f"its frames are {depth.get_format()}, not 16-bit depth")
    mode = depth.get_stream_profile().as_video_stream_profile()
    optics, lens = mode.get_intrinsic(), mode.get_distortion()
    if "KANNALA" in lens.model.name:
        raise RuntimeError("its depth lens is a fisheye, which the frame stream cannot describe")
    say(
        output,
        width=width,
        height=height,
        depth_unit_mm=depth.get_depth_scale(),
        distortion=[getattr(lens, name) for name in ("k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6")],
        **{name: getattr(optics, name) for name in ("fx", "fy", "cx", "cy")},
    )
    output.write(pixels)
    output.flush()


def main() -> None:
    output = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # the SDK prints, which would break the stream
    try:
        import pyorbbecsdk as ob
    except ImportError as error:
        return say(output, state="failed", detail=f"{error}: run `{sys.executable} -m pip install pyorbbecsdk2`")
    try:
        stream(ob, "".join(sys.argv[1:]), output)
    except (ob.OBError, RuntimeError) as error:
        say(output, state="failed", detail=f"the Orbbec camera failed: {error}")


if __name__ == "__main__":
    main()
