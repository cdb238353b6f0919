import os
import shutil
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from kiosk.config.paths import Paths
from kiosk.doctor import host, recognition, storage, usb
from kiosk.doctor.finding import Level
from kiosk.doctor.permissions import allows, permissions

NOW = datetime(2027, 3, 1, tzinfo=UTC)
D435 = "Intel(R) RealSense(TM) Depth Camera 435 "


def plug(root, port, product, speed, vendor="8086", product_id="0b07"):
    device = root / "sys/bus/usb/devices" / port
    (device / f"{port}:1.0/video4linux/video2").mkdir(parents=True)
    facts = {"product": product, "speed": speed, "idVendor": vendor, "idProduct": product_id, "busnum": 2, "devnum": 14}
    for name, value in facts.items():
        (device / name).write_text(f"{value}\n")


def test_a_camera_is_found_among_other_devices_with_its_nodes(tmp_path):
    plug(tmp_path, "1-1", "Keyboard", 1.5)
    plug(tmp_path, "2-3", D435, 5000)
    (camera,) = usb.cameras(tmp_path)
    assert camera.nodes == [tmp_path / "dev/bus/usb/002/014", tmp_path / "dev/video2"]
    assert usb.link("realsense", [camera]).level is Level.OK
    assert "sensor.source" in usb.link("kinect", [camera]).fix
    assert usb.link("realsense", []).level is Level.FAILED
    assert usb.link("replay", []).level is Level.SKIPPED


def test_usb_2_is_a_warning_for_a_realsense_only(tmp_path):
    plug(tmp_path, "1-1.4", D435, 480)
    plug(tmp_path, "1-2", "Xbox NUI Camera", 480, "045e", "02ae")
    finding = usb.link("realsense", usb.cameras(tmp_path))
    assert finding.level is Level.WARNING and "hub" in finding.detail and "USB 3" in finding.fix
    assert usb.link("kinect", usb.cameras(tmp_path)).level is Level.OK


@pytest.mark.parametrize(
    ("now", "newest", "has_battery", "level"),
    [
        (NOW, NOW + timedelta(seconds=30), True, Level.OK),
        (NOW, None, False, Level.WARNING),
        (NOW, NOW + timedelta(days=1), True, Level.FAILED),
        (datetime(1970, 1, 2, tzinfo=UTC), None, True, Level.FAILED),
    ],
)
def test_clock(now, newest, has_battery, level):
    assert host.clock(now, newest, False, has_battery).level is level


@pytest.mark.parametrize(
    ("free_mb", "gallery_mb", "level"),
    [(9000, 200, Level.OK), (3000, 200, Level.WARNING), (300, 200, Level.FAILED), (50, 0, Level.FAILED)],
)
def test_the_disk_needs_room_for_this_gallery(free_mb, gallery_mb, level, tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=free_mb * 10**6))
    assert host.disk(tmp_path / "not/made/yet", gallery_mb * 10**6).level is level


def test_a_service_that_keeps_restarting_is_named():
    well = "kiosk.service loaded active running Kiosk\nkiosk-backup.timer loaded active waiting Nightly\n"
    assert host.services(well).level is Level.OK
    assert host.services(well.splitlines()[0]).level is Level.WARNING
    finding = host.services(f"{well}kiosk-door-relay.service loaded activating auto-restart Relay")
    assert finding.level is Level.FAILED and "-u kiosk-door-relay.service" in finding.fix


def test_speed_key_and_backup_grades():
    assert [recognition.speed(ms).level for ms in (8, 100, 400)] == [Level.OK, Level.WARNING, Level.FAILED]
    assert [storage.key(kind, "", True).level for kind in ("tpm", "host")] == [Level.OK, Level.WARNING]
    backups = [storage.backup(last, NOW).level for last in (NOW - timedelta(1), NOW - timedelta(9), None)]
    assert backups == [Level.OK, Level.WARNING, Level.WARNING]


@pytest.mark.parametrize(
    ("name", "mode", "fix"),
    [
        ("gallery.db", 0o644, "chmod 600"),
        ("kiosk.toml", 0o666, "chmod o-w"),
        ("run/admin.sock", 0o666, "chmod o="),
        ("video0", 0o666, "udev"),
    ],
)
def test_each_open_file_is_named_with_its_fix(tmp_path, name, mode, fix):
    (tmp_path / "run").mkdir()
    (tmp_path / name).touch(0o600)
    assert permissions(Paths.under(tmp_path), [tmp_path / "video0"]).level is Level.OK
    (tmp_path / name).chmod(mode)
    finding = permissions(Paths.under(tmp_path), [tmp_path / "video0"])
    assert finding.level is Level.FAILED and name in finding.detail and fix in finding.fix


def test_access_is_judged_for_the_daemons_user(tmp_path):
    (node := tmp_path / "video0").touch()
    node.chmod(0o664)
    assert allows(node, os.getuid(), os.W_OK)
    assert allows(node, 54321, os.R_OK) and not allows(node, 54321, os.R_OK | os.W_OK)
