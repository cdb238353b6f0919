"""Depth cameras as the kernel sees them, which works while the daemon holds the camera or the SDK cannot open it."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from kiosk.doctor.finding import Finding, failed, ok, skipped, warning

USB_SOURCES = ("realsense", "kinect", "orbbec")
SUPERSPEED_MBIT = 5000


class UsbCamera(NamedTuple):
    source: str
    name: str
    speed_mbit: float
    behind_hub: bool
    nodes: list[Path]


def cameras(root: Path = Path("/")) -> list[UsbCamera]:
    found = []
    for vendor_file in sorted(root.glob("sys/bus/usb/devices/*/idVendor")):
        with suppress(OSError, ValueError):  # unplugged this moment, or a device with no name
            if camera := _camera(vendor_file.parent, root / "dev"):
                found.append(camera)
    return found


def _camera(device: Path, dev: Path) -> UsbCamera | None:
    def read(attribute: str) -> str:
        return (device / attribute).read_text(errors="replace").strip()

    name, vendor = read("product"), read("idVendor")
    if "RealSense" in name:
        source = "realsense"
    elif (vendor, read("idProduct")) == ("045e", "02ae"):
        source = "kinect"
    elif vendor == "2bc5":
        source = "orbbec"
    else:
        return None
    nodes = [dev / f"bus/usb/{int(read('busnum')):03}/{int(read('devnum')):03}"]
    nodes += sorted(dev / video.name for video in device.glob("*/video4linux/video*"))
    return UsbCamera(source, name, float(read("speed")), "." in device.name, nodes)


def link(source: str, found: list[UsbCamera]) -> Finding:
    if source not in USB_SOURCES:
        return skipped(f"the source is {source}, not a USB camera")
    wanted = [camera for camera in found if camera.source == source]
    if not wanted and found:
        return failed(f"no {source} camera, but there is a {found[0].name}", "set sensor.source in kiosk.toml for it")
    if not wanted:
        return failed(f"no {source} camera is on the USB bus", "plug it in; if it is in, try another cable and port")
    slowest = min(wanted, key=lambda camera: camera.speed_mbit)
    detail = f"{slowest.name} at {slowest.speed_mbit:g} Mbit/s" + (", through a hub" if slowest.behind_hub else "")
    if source == "realsense" and slowest.speed_mbit < SUPERSPEED_MBIT:
        fix = "use a USB 3 port and a short USB 3 cable, with no hub, and push the plug home in one quick movement"
        return warning(f"{detail}: USB 2, which offers poorer modes", fix)
    return ok(detail)
