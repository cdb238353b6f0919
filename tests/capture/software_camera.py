"""The SDK's software device, dressed as a camera. Run as a program, it is the capture process with that camera.

Its first argument names a file that holds one word, which says what is wrong with the camera just now.
"""

import ctypes
import os
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pyrealsense2 as rs


class SoftwareCamera:
    def __init__(self, name="Intel RealSense D435", serial="111", modes=((64, 48, 30),), usb="3.2", optics=None):
        self.device = rs.software_device()
        self.device.register_info(rs.camera_info.name, name)
        self.device.register_info(rs.camera_info.serial_number, serial)
        self.device.register_info(rs.camera_info.usb_type_descriptor, usb)
        self.device.register_info(rs.camera_info.product_line, "D400")
        self.sensor = self.device.add_sensor("Stereo Module")
        self.sensor.add_option(rs.option.depth_units, rs.option_range(min=0, max=0.01, step=0, default=0.001))
        for uid, (width, height, fps) in enumerate(modes):
            stream = rs.video_stream()
            stream.type, stream.fmt, stream.bpp, stream.uid = rs.stream.depth, rs.format.z16, 2, uid
            stream.width, stream.height, stream.fps = width, height, fps
            stream.intrinsics = optics or intrinsics(width, height, 60, 61, width / 2, height / 2)
            self.sensor.add_video_stream(stream)
        self.number = 0

    def send(self, counts, unit_m=0.001):
        """`counts` is an image, or one value for every pixel."""
        for profile in self.sensor.get_active_streams():
            mode = profile.as_video_stream_profile()
            self.number += 1
            frame = rs.software_video_frame()
            frame.pixels = np.full((mode.height(), mode.width()), counts, np.uint16)
            frame.bpp, frame.stride, frame.profile, frame.depth_units = 2, 2 * mode.width(), mode, unit_m
            frame.frame_number, frame.timestamp = self.number, self.number * 33.0
            frame.domain = rs.timestamp_domain.hardware_clock
            self.sensor.on_video_frame(frame)

    def record(self, path, images, unit_m=0.001):
        self.sensor.set_option(rs.option.depth_units, unit_m)
        recorder = rs.recorder(str(path), self.device)
        sensor = recorder.query_sensors()[0]
        sensor.open(sensor.get_stream_profiles()[0])
        sensor.start(rs.frame_queue(1))
        for image in images:
            self.send(image, unit_m)
            time.sleep(0.01)  # the recorder drops what it cannot keep up with
        sensor.stop()
        sensor.close()


def intrinsics(width, height, fx, fy, cx, cy, model=rs.distortion.none, coefficients=(0,) * 5):
    optics = rs.intrinsics()
    optics.width, optics.height, optics.fx, optics.fy, optics.ppx, optics.ppy = width, height, fx, fy, cx, cy
    optics.model, optics.coeffs = model, list(coefficients)
    return optics


def camera_of(frame):
    height, width = frame.depth_mm.shape
    optics = intrinsics(width, height, frame.camera.fx, frame.camera.fy, frame.camera.cx, frame.camera.cy)
    return SoftwareCamera(modes=[(width, height, 30)], optics=optics)


def main():
    from kiosk.capture import child
    from kiosk.capture.realsense import live

    file = Path(sys.argv.pop(1))
    camera = SoftwareCamera()

    def note(event):
        with file.with_suffix(".log").open("a") as log:
            print(event, file=log)

    def connected():
        note("listed")
        if file.read_text() == "denied":
            raise RuntimeError("Cannot open '/dev/video0' Last Error: Permission denied")
        return [] if file.read_text() == "unplugged" else [camera.device]

    def tune(device, sensor):
        note("opened")
        if file.read_text() == "busy":
            raise RuntimeError("xioctl(VIDIOC_S_FMT) failed Last Error: Device or resource busy")

    def hardware_reset(device):  # which a software device cannot imitate
        note("reset")
        if file.read_text() == "silent until reset":
            file.write_text("well")

    def run():
        while True:
            time.sleep(1 / 30)
            condition = file.read_text()
            if condition in ("well", "zero scale"):
                camera.sensor.set_option(rs.option.depth_units, unit_m := 0.001 * (condition == "well"))
                camera.send(500 + camera.number % 1000, unit_m)
            elif condition == "crash":
                ctypes.string_at(0)
            elif condition == "hang":
                ctypes.PyDLL(None).sleep(600)  # holds the GIL, as the SDK does
            elif condition == "stop hangs":
                rs.sensor.stop = lambda sensor: time.sleep(600)

    live.connected, live._tune = connected, tune
    rs.device.hardware_reset = hardware_reset
    threading.Thread(target=run, daemon=True).start()
    child.main()
    os._exit(0)


if __name__ == "__main__":
    main()
