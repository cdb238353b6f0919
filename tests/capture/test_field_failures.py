"""How RealSense services fail in the field, played by the SDK's software device inside the real capture process."""

import pytest

from kiosk.capture.state import SensorState
from kiosk.capture.supervisor import Patience
from tests.capture.bench import Bench
from tests.capture.waiting import until

pytest.importorskip("pyrealsense2", exc_type=ImportError)


@pytest.fixture
def bench(tmp_path):
    sensor = Bench(tmp_path / "condition", Patience(last_retry_s=0.1)).be("well")
    yield sensor
    sensor.close()


@pytest.mark.parametrize(
    ("condition", "state", "words"),
    [
        ("stop hangs", SensorState.SILENT, "no frames"),
        ("hang", SensorState.SILENT, "no frames"),
        ("crash", SensorState.FAILED, "crashed (Segmentation fault)"),
        ("unplugged", SensorState.MISSING, "no RealSense camera"),
        ("zero scale", SensorState.FAILED, "wrong depth scale"),
    ],
)
def test_a_fault_in_mid_stream_is_named_and_outlived(bench, condition, state, words):
    bench.start().recovers()
    bench.be(condition).reaches(state, words)
    assert bench.take(0) is None
    bench.recovers()


@pytest.mark.parametrize(
    ("condition", "state", "words"),
    [
        ("unplugged", SensorState.MISSING, "plug one in"),
        ("busy", SensorState.BUSY, "another program"),
        ("denied", SensorState.FAILED, "udev rule"),
    ],
)
def test_a_camera_that_will_not_open_at_boot_is_polled_without_any_hot_plug_event(bench, condition, state, words):
    bench.be(condition).start().reaches(state, words)
    until(lambda: bench.events("listed") >= 2)
    assert len(bench.seen) == 1  # not one log line for each try
    bench.recovers()


def test_a_listed_but_silent_camera_is_reset(bench):
    bench.be("silent until reset").start().reaches(SensorState.SILENT)
    assert bench.take(60) is not None
    assert bench.events("reset") == 1


def test_a_reset_that_does_not_help_is_not_repeated(bench):
    bench.be("silent").start().reaches(SensorState.SILENT)
    until(lambda: bench.events("opened") >= 5)
    assert bench.events("reset") == 1
    bench.recovers()


def test_the_camera_streams_on_while_few_frames_are_wanted_and_old_ones_are_dropped(bench):
    bench.start().recovers()
    opened = bench.events("opened")
    bench.set_rate(1)

    def frames_skipped():
        first, second = (bench.take(60).depth_mm[0, 0] for _ in range(2))
        return second - first > 5

    until(frames_skipped)
    bench.set_rate(30)
    assert all(bench.take(60) is not None for _ in range(40))  # more than the SDK has buffers
    assert bench.events("opened") == opened
