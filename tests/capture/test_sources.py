"""The `command:` and replay sources, and the adapters for Kinect and Orbbec cameras."""

import io
import json
import os
import re
import shlex
import sys
from contextlib import closing
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import MagicMock

import cv2
import numpy as np
import pytest

from kiosk.capture.adapters import orbbec
from kiosk.capture.frame import Camera, RangeImage
from kiosk.capture.native import write_frame
from kiosk.capture.sources import kinect, open_source, parse_source
from kiosk.capture.state import SensorError, SensorState, Status
from kiosk.capture.stream import read_messages
from kiosk.capture.supervisor import sample
from tests.capture.waiting import until

HEADER = {"width": 4, "height": 2, "fx": 400, "fy": 401, "cx": 2, "cy": 1, "depth_unit_mm": 0.5}


def message(body=b"", **fields):
    return json.dumps(fields).encode() + b"\n" + body


@pytest.fixture
def program(tmp_path):
    """A source whose program writes those bytes, leaves a mark, and then does as it is told."""

    def program(data, then="exec sleep 600"):
        (tmp_path / "the stream").write_bytes(data)
        script = f"cd {shlex.quote(str(tmp_path))}; cat 'the stream'; touch written; {then}"
        source = open_source(f"command:sh -c {shlex.quote(script)}")
        assert next(source) == (SensorState.OK, "program sh")
        return closing(source)

    return program


@pytest.mark.parametrize(("spec", "words"), [("kinnect", "use one of realsense, kinect"), ("folder:", "folder:DIR")])
def test_a_wrong_source_is_named_with_the_choices(spec, words):
    with pytest.raises(SensorError, match=words):
        parse_source(spec)
    assert parse_source(" RealSense: 123 ") == ("realsense", "123")


def test_the_documented_program_works(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "sensors.md").read_text()
    (tmp_path / "wall.py").write_text(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1])
    (frame,), detail = sample(f"command:{sys.executable} {tmp_path / 'wall.py'}", 1, rotation_deg=90)
    assert detail == "example wall"
    assert frame.depth_mm.shape == (640, 480)
    assert (frame.depth_mm == 800).all()


def test_a_slow_reader_gets_only_the_newest_frame(program, tmp_path):
    large = HEADER | {"width": 400, "height": 400}  # more than a pipe holds
    frames = [message(np.full((400, 400), count, "<u2").tobytes(), **large) for count in range(1000, 1020)]
    with program(b"".join(frames)) as source:
        until((tmp_path / "written").exists)
        frame = next(source)
    assert frame.depth_mm[0, 0] in (509, 509.5)
    assert frame.camera == Camera(400, 401, 2, 1)


def test_float_pixels_lose_what_is_not_a_distance(program):
    pixels = np.array([np.nan, np.inf, -1, 1e30, 0, 1000, 1001, 1002], "<f4").tobytes()
    with program(message(pixels, pixels="float32", **HEADER)) as source:
        assert next(source).depth_mm.ravel().tolist() == [0, 0, 0, 0, 0, 500, 500.5, 501]


def test_a_declared_lens_is_taken_out(program):
    lens, matrix, normal = [0.2, 0.05, 0.004, 0.003], np.array([[120.0, 0, 80], [0, 120, 60], [0, 0, 1]]), [0.5, 0.3, 1]
    pixels = np.indices((160, 120), np.float32).T.reshape(-1, 1, 2)
    rays = cv2.convertPointsToHomogeneous(cv2.undistortPoints(pixels, matrix, np.array(lens)))
    counts = np.rint(500 / (rays @ normal) * 10).astype("<u2")
    header = {"width": 160, "height": 120, "fx": 120, "fy": 120, "cx": 80, "cy": 60, "depth_unit_mm": 0.1}
    with program(message(counts.tobytes(), **header, distortion=lens)) as source:
        assert np.abs(next(source).points()[20:-20, 20:-20] @ normal - 500).max() < 0.3


@pytest.mark.parametrize(
    ("data", "state", "words"),
    [
        (b"Usage: sensor [options]\n", SensorState.FAILED, "not a frame stream"),
        (b"\0" * 10_000, SensorState.FAILED, "at most 8192 bytes"),
        (message(**HEADER | {"width": 10**9}), SensorState.FAILED, "declared size"),
        (message(**HEADER | {"depth_unit_mm": 0}), SensorState.FAILED, "depth_unit_mm"),
        (message(**HEADER, version=2), SensorState.FAILED, "version"),
        (message(b"half", **HEADER), SensorState.FAILED, "ended with status 3"),
        (message(state="busy", detail="in\x1b[2Juse"), SensorState.BUSY, r"^in \[2Juse$"),
    ],
    ids=range(7),
)
def test_a_program_that_goes_wrong_is_named_and_gives_no_frame(program, data, state, words):
    with program(data, then="exit 3") as source, pytest.raises(SensorError, match=words) as raised:
        while True:
            assert isinstance(next(source), Status)
    assert raised.value.status.state is state


def test_a_program_that_is_not_there_is_named():
    with pytest.raises(SensorError, match="/no/such: cannot run"):
        next(open_source("command:/no/such --fast"))


def test_a_replay_goes_round(tmp_path):
    for depth_mm in (500, 600):
        write_frame(tmp_path / f"{depth_mm}.png", RangeImage(np.full((2, 2), depth_mm, "f4"), Camera(400, 400, 1, 1)))
    _, *frames = islice(open_source(f"replay:{tmp_path}"), 6)
    assert [frame.depth_mm[0, 0] for frame in frames] == [500, 600, 500, 600, 500]


def test_a_kinect_under_fakenect(tmp_path, monkeypatch):
    if (library := next(Path("/usr/lib").glob("*/fakenect"), None)) is None:
        pytest.skip("needs Debian's libfreenect0.5")
    raw = np.full((480, 640), 2047, "<u2")
    raw[100, 200:203] = 500, 700, 900
    (tmp_path / "frame").write_bytes(b"P5 640 480 65535\n" + raw.tobytes())
    names = [f"d-{1 + number / 30:.6f}-{number}.pgm" for number in range(600)]
    for name in names:
        os.link(tmp_path / "frame", tmp_path / name)
    (tmp_path / "INDEX.txt").write_text("\n".join(names) + "\n")
    monkeypatch.setenv("LD_LIBRARY_PATH", str(library), prepend=os.pathsep)
    monkeypatch.setenv("FAKENECT_PATH", str(tmp_path))
    frames, detail = sample("kinect", 3, timeout_s=60)
    assert "Kinect v1" in detail
    # Burrus's fit to a real Kinect, which owes nothing to the factory's calibration.
    wanted_mm = 1000 / (raw[100, 200:203] * -0.0030711016 + 3.3309495161)
    assert frames[-1].depth_mm[frames[-1].valid] == pytest.approx(wanted_mm, rel=0.06)
    assert frames[-1].camera.fx == pytest.approx(580, rel=0.02)


def test_a_kinect_without_its_library_says_what_to_install(monkeypatch):
    monkeypatch.setattr(kinect, "LIBRARIES", ["libnothing.so"])
    with pytest.raises(SensorError, match="apt install libfreenect"):
        next(open_source("kinect"))


def test_an_orbbec_without_its_sdk_says_what_to_install():
    with pytest.raises(SensorError, match="pip install pyorbbecsdk2"):
        list(open_source(f"orbbec:{sys.executable}"))


def test_the_orbbec_adapter_writes_the_frame_stream():
    """The SDK has no software device, so this one is a mock. Its names are those of pyorbbecsdk2 2.1.2."""
    sdk, depth, output = MagicMock(), MagicMock(), io.BytesIO()
    devices = sdk.Context().query_devices()
    devices.get_count.return_value, devices.get_device_serial_number_by_index = 2, ["A", "B"].__getitem__
    depth.get_data.return_value = np.arange(1000, 1008, dtype="<u2").view(np.uint8)
    depth.get_width.return_value, depth.get_height.return_value, depth.get_depth_scale.return_value = 4, 2, 0.5
    mode = depth.get_stream_profile().as_video_stream_profile()
    mode.get_intrinsic.return_value = Camera(400, 401, 2, 1)
    lens = dict.fromkeys(["k1", "k2", "k3", "k4", "k5", "k6", "p1", "p2"], 0) | {"p1": 0.01, "k3": 0.02}
    mode.get_distortion.return_value = SimpleNamespace(**lens, model=SimpleNamespace(name="BROWN_CONRADY"))
    sdk.Pipeline().wait_for_frames.side_effect = [None, SimpleNamespace(get_depth_frame=lambda: depth), EOFError]
    for serial in ("", "C"):
        orbbec.stream(sdk, serial, output)
    with pytest.raises(EOFError):
        orbbec.stream(sdk, "B", output)

    *statuses, (header, counts) = read_messages(io.BytesIO(output.getvalue()))
    assert [status.state for status in statuses] == [SensorState.FAILED, SensorState.MISSING, SensorState.OK]
    devices.get_device_by_index.assert_called_once_with(1)
    assert (header.fy, header.depth_unit_mm, header.distortion) == (401, 0.5, (0, 0, 0.01, 0, 0.02, 0, 0, 0))
    assert counts.ravel().tolist() == list(range(1000, 1008))
