"""Against the real SDK: its software device, its recorder, its player and its PLY writer."""

import os
import subprocess
import sys

import numpy as np
import pytest

from kiosk.capture.frame import Camera
from kiosk.capture.limits import CaptureError
from kiosk.capture.read import read_capture
from kiosk.capture.realsense import live, sdk
from kiosk.capture.sources import open_source
from kiosk.capture.state import SensorError, SensorState
from kiosk.capture.supervisor import sample
from tests.capture import scenes

rs = pytest.importorskip("pyrealsense2", exc_type=ImportError)
from tests.capture.software_camera import SoftwareCamera, camera_of, intrinsics  # noqa: E402

USB3 = [(1280, 720, 30), (1280, 720, 15), (848, 480, 90), (848, 480, 30), (848, 480, 6), (640, 480, 30)]
USB2 = [(1280, 720, 6), (848, 480, 10), (640, 480, 30), (640, 480, 15), (480, 270, 60)]


@pytest.fixture
def plug(monkeypatch):
    monkeypatch.setenv("HOME", os.environ.get("HOME", "/"))  # loading the SDK changes it

    def plug(*cameras, spec="realsense"):
        monkeypatch.setattr(live, "connected", lambda: [camera.device for camera in cameras])
        source = open_source(spec)
        return source, next(source).detail

    return plug


@pytest.mark.parametrize(
    ("model", "modes", "usb", "words"),
    [
        ("D435", USB3, "3.2", "848×480 at 30 Hz, USB 3.2"),
        ("D415", USB3, "3.2", "1280×720 at 30 Hz, USB 3.2"),
        ("SR305", USB3, "3.2", "640×480 at 30 Hz, USB 3.2"),
        ("D435", USB2, "2.1", "640×480 at 30 Hz, USB 2.1: too slow for its best mode; use a USB 3 port and cable"),
    ],
)
def test_the_best_offered_mode_is_chosen(plug, model, modes, usb, words):
    _, detail = plug(SoftwareCamera(f"Intel RealSense {model}", modes=modes, usb=usb))
    assert detail == f"RealSense {model} serial 111, {words}"


def test_a_camera_is_chosen_by_serial_number_and_never_guessed(plug):
    cameras = SoftwareCamera(serial="111"), SoftwareCamera(serial="222")
    assert "serial 222" in plug(*cameras, spec="realsense:222")[1]
    with pytest.raises(SensorError, match="333 is not connected; found 111, 222"):
        plug(*cameras, spec="realsense:333")
    with pytest.raises(SensorError, match="realsense:SERIAL"):
        plug(*cameras)


def test_units_come_from_each_frame_and_only_the_newest_is_given(plug):
    camera = SoftwareCamera()
    source, _ = plug(camera)
    assert camera.sensor.get_option(rs.option.depth_units) == pytest.approx(0.0001)
    for unit_m, depth_mm in ((0.001, 4000), (0.000125, 500)):
        camera.send(1, unit_m)
        camera.send(4000, unit_m)
        frame = next(source)
        assert (frame.depth_mm == depth_mm).all()
    assert frame.camera == Camera(60, 61, 32, 24)
    camera.send(4000, unit_m=1.0)
    with pytest.raises(SensorError, match="wrong depth scale"):
        next(source)


@pytest.mark.parametrize("model", [rs.distortion.inverse_brown_conrady, rs.distortion.brown_conrady])
def test_a_slanted_wall_seen_through_a_distorting_lens_comes_out_flat(plug, model):
    optics = intrinsics(160, 120, 118, 118, 79, 61, model, (0.14, 0.06, 0.004, 0.003, 0.07))
    rays = np.array([[rs.rs2_deproject_pixel_to_point(optics, [u, v], 1) for u in range(160)] for v in range(120)])
    normal = np.array([0.5, 0.3, 1.0])
    camera = SoftwareCamera(modes=[(160, 120, 30)], optics=optics)
    source, _ = plug(camera)
    camera.send(np.rint(500 / (rays @ normal) * 8), unit_m=0.000125)
    frame = next(source)
    assert frame.valid[20:-20, 20:-20].all()
    assert np.abs(frame.points()[20:-20, 20:-20] @ normal - 500).max() < 0.3  # uncorrected, it is over 8 mm


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("recording") / "made.db3"
    SoftwareCamera().record(path, range(5000, 5050), unit_m=0.0001)
    return path.rename(path.with_name("Zoë.DB3"))


def test_a_recording_gives_every_frame_in_order_and_leaves_nothing_behind(recording, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    before = set(recording.parent.iterdir())
    frames = read_capture(recording).frames
    assert [frame.depth_mm[0, 0] for frame in frames] == pytest.approx(np.arange(5000, 5050) / 10)
    assert frames[0].camera == Camera(60, 61, 32, 24)
    assert set(recording.parent.iterdir()) == before
    assert not list(tmp_path.iterdir())


def test_a_cut_recording_is_refused_quietly(recording, tmp_path, capfd):
    data = recording.read_bytes()
    (tmp_path / "cut.db3").write_bytes(data[: len(data) // 2])
    with pytest.raises(CaptureError, match=r"cut\.db3: .*cut short"):
        read_capture(tmp_path / "cut.db3")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("binary", [True, False])
def test_both_forms_of_the_sdks_own_ply_give_back_the_frame(plug, tmp_path, binary):
    truth = scenes.head()
    counts = np.rint(truth.depth_mm)
    counts[::60, 3] = 65000  # strays
    camera, queue = camera_of(truth), rs.frame_queue(1)
    camera.sensor.open(camera.sensor.get_stream_profiles()[0])
    camera.sensor.start(queue)
    camera.send(counts)
    writer = rs.save_to_ply(str(tmp_path / "face.ply"))
    writer.set_option(rs.save_to_ply.option_ply_binary, binary)
    writer.set_option(rs.save_to_ply.option_ply_normals, True)
    writer.process(queue.wait_for_frame())
    frame = read_capture(tmp_path / "face.ply").frames[0]
    assert scenes.cloud(frame) == pytest.approx(scenes.cloud(type(truth)(counts, truth.camera)), rel=1e-4, abs=0.05)


def test_without_a_camera_the_answer_comes_at_once():
    with pytest.raises(SensorError, match=r"RealSense.* connected") as raised:
        sample("realsense:no-such-serial", 1)
    assert raised.value.status.state is SensorState.MISSING


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("ModuleNotFoundError('pyrealsense2')", "pip install pyrealsense2"),
        ("ImportError('libusb-1.0.so.0: cannot open shared object file')", "apt install libusb-1.0-0"),
    ],
)
def test_without_the_sdk_or_libusb_it_says_what_to_install(recording, tmp_path, monkeypatch, error, advice):
    (tmp_path / "pyrealsense2.py").write_text(f"raise {error}")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    with pytest.raises(SensorError, match=advice):
        sample("realsense", 1)
    with pytest.raises(CaptureError, match=advice):
        read_capture(recording)


def test_the_supervisor_and_the_readers_never_load_the_sdk(recording):
    script = (
        "import sys, kiosk.capture.supervisor; kiosk.read_capture(sys.argv[1]); print('pyrealsense2' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, recording], text=True) == "False\n"


def test_a_real_bag_gives_what_the_sdks_pipeline_plays_and_is_refused_when_cut(plug, shared, tmp_path):
    path, config, pipeline = shared / "real/no-face/d435-room.bag", rs.config(), rs.pipeline(sdk.context())
    config.enable_device_from_file(str(path), repeat_playback=False)
    config.resolve(rs.pipeline_wrapper(pipeline)).get_device().as_playback().set_real_time(False)
    pipeline.start(config)
    played = np.array(pipeline.wait_for_frames(60_000).get_depth_frame().get_data())
    pipeline.stop()
    assert any(np.array_equal(frame.depth_mm, played) for frame in read_capture(path).frames)
    (tmp_path / "cut.bag").write_bytes(path.read_bytes()[:500_000])
    with pytest.raises(CaptureError, match=r"cut\.bag: .*cut short"):
        read_capture(tmp_path / "cut.bag")
