"""The watched folder, with a clock that the test turns."""

import pytest

from kiosk.capture.sources import open_source
from kiosk.capture.sources.folder import Watcher
from kiosk.capture.state import SensorError, SensorState
from kiosk.capture.supervisor import Sensor
from tests.capture import samples
from tests.capture.waiting import until

SCAN = samples.FILES["a.abs"]


class Watch:
    def __init__(self, folder):
        self.watcher, self.now = Watcher(folder), 0.0

    def scans_in(self, seconds):
        found = []
        for _ in range(round(seconds * 4)):
            self.now += 0.25
            found += self.watcher.poll(self.now)
        return found


def test_each_new_scan_is_taken_once_and_old_ones_never(tmp_path):
    (tmp_path / "yesterday.abs").write_bytes(SCAN)
    watch = Watch(tmp_path)
    (tmp_path / "new.ABS.tmp").write_bytes(SCAN)
    assert not watch.scans_in(10)
    (tmp_path / "new.ABS.tmp").rename(tmp_path / "new.ABS")
    (frame,) = watch.scans_in(10)
    assert frame.depth_mm == pytest.approx(samples.FRAME.depth_mm)
    (tmp_path / "new.ABS").write_bytes(SCAN + b"\n")  # some scanners write one name over and over
    assert len(watch.scans_in(10)) == 1
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("name", ["a.abs", "a.abs.gz", "a.ply", "text.pcd"])
def test_half_a_scan_is_never_taken_however_long_it_rests(tmp_path, name):
    watch, data = Watch(tmp_path), samples.FILES[name]
    (tmp_path / name).write_bytes(data[: len(data) * 9 // 10])
    assert not watch.scans_in(10)
    (tmp_path / name).write_bytes(data)
    assert len(watch.scans_in(3)) == 1
    assert not watch.watcher.problem


def test_a_scan_that_looks_whole_is_left_while_its_writer_has_it_open(tmp_path):
    watch = Watch(tmp_path)
    with (tmp_path / "a.obj").open("wb", buffering=0) as file:
        file.write(samples.FILES["cloud.obj"])
        assert not watch.scans_in(6)
    assert len(watch.scans_in(3)) == 1


def test_a_picture_waits_for_its_sidecar(tmp_path):
    watch = Watch(tmp_path)
    (tmp_path / "a.png").write_bytes(samples.FILES["a.png"])
    assert not watch.scans_in(3)
    samples.write_sidecars(tmp_path)
    assert len(watch.scans_in(1)) == 1


def test_an_unreadable_scan_is_reported_without_its_name(tmp_path):
    watch = Watch(tmp_path)
    (tmp_path / "Ada Lovelace.png").write_bytes(samples.FILES["a.png"])
    assert not watch.scans_in(10)
    assert "sidecar is missing" in watch.watcher.problem
    assert "Ada" not in watch.watcher.problem


def test_a_folder_that_goes_away_is_a_missing_sensor(tmp_path):
    (tmp_path / "scans").mkdir()
    source = open_source(f"folder:{tmp_path / 'scans'}")
    next(source)
    (tmp_path / "scans").rmdir()
    with pytest.raises(SensorError, match="scans: cannot watch") as raised:
        list(source)
    assert raised.value.status.state is SensorState.MISSING


def test_a_supervised_folder_is_well_while_empty_and_gives_single_shots(tmp_path):
    with Sensor(f"folder:{tmp_path}") as sensor:
        until(lambda: sensor.status == (SensorState.OK, f"watching {tmp_path}"))
        (tmp_path / "a.abs").write_bytes(SCAN)
        assert sensor.take(60).depth_mm.shape == (16, 16)
        assert sensor.single_shot
        assert sensor.take(0) is None
