"""What the supervisor promises for any source. The camera's own failures are in test_field_failures.py."""

import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from kiosk.capture.state import SensorError, SensorState
from kiosk.capture.supervisor import Patience, Sensor, sample
from tests.capture.waiting import until

FRAME = '{"width":1,"height":1,"fx":400,"fy":400,"cx":0,"cy":0,"depth_unit_mm":1}\nAA'


def stubborn(folder):
    """A source whose program notes its process and its environment, sends one frame, and ignores requests to end."""
    script = f"cd {shlex.quote(str(folder))}; env >env; echo $$ >pid; trap '' TERM; printf %s '{FRAME}'; exec sleep 600"
    return f"command:sh -c {shlex.quote(script)}"


def has_ended(folder):
    try:
        return ") Z " in Path("/proc", (folder / "pid").read_text().strip(), "stat").read_text()
    except (FileNotFoundError, ProcessLookupError):
        return True


def test_a_frame_is_given_once_no_secret_reaches_the_source_and_closing_ends_it(tmp_path, monkeypatch):
    monkeypatch.setenv("KIOSK_PASSPHRASE", "open sesame")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", "/run/sesame")
    with Sensor(stubborn(tmp_path), patience=Patience(silence_s=600, fresh_s=600)) as sensor:
        assert sensor.take(60) is not None
        assert sensor.take(0) is None
        assert "sesame" not in (tmp_path / "env").read_text()
        assert not has_ended(tmp_path)
    until(lambda: has_ended(tmp_path))
    assert sensor.take(600) is None


def test_a_frame_from_before_the_request_or_long_ago_is_not_given(tmp_path):
    with Sensor(stubborn(tmp_path), patience=Patience(silence_s=600, fresh_s=600)) as sensor:
        until(lambda: sensor._newest)
        held = sensor._newest
        assert sensor.take(0, not_before=time.monotonic()) is None
        sensor._newest = (held[0] - 601, held[1])
        assert sensor.take(0) is None
        sensor._newest = held
        assert sensor.take(0) is not None


def test_nothing_keeps_the_camera_when_the_daemon_is_killed(tmp_path):
    script = (
        "import sys, time; from kiosk.capture.supervisor import Patience, Sensor; "
        "Sensor(sys.argv[1], patience=Patience(silence_s=600)).start().take(60); print(flush=True); time.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", script, stubborn(tmp_path)], stdout=subprocess.PIPE) as daemon:
        daemon.stdout.readline()
        running = not has_ended(tmp_path)
        daemon.send_signal(signal.SIGKILL)
    assert running
    until(lambda: has_ended(tmp_path))


def test_a_child_that_sends_junk_is_replaced_for_ever_with_back_off(monkeypatch):
    monkeypatch.setattr(Sensor, "program", ("-S", "-c", "import os; os.write(0, b'junk\\n'); os._exit(4)"))
    seen, waits = [], []
    sensor = Sensor("realsense", on_status=seen.append, patience=Patience(start_s=600, silence_s=600))
    monkeypatch.setattr(
        sensor._closed, "wait", lambda seconds: waits.append(seconds) or len(waits) < 7 or sensor._closed.set()
    )
    sensor._supervise()
    assert waits == [0.1, 0.2, 0.4, 0.8, 1, 1, 1]
    assert seen[0] == (SensorState.FAILED, "the capture process ended with status 4")


def test_a_child_that_hangs_before_its_first_word_is_given_up(monkeypatch):
    monkeypatch.setattr(Sensor, "program", ("-S", "-c", "import time; time.sleep(600)"))
    with Sensor("realsense", patience=Patience(start_s=0.1)) as sensor:
        until(lambda: sensor.status.state is SensorState.SILENT)


def test_a_source_that_has_started_quickly_before_is_not_waited_for_long(tmp_path, monkeypatch):
    """Its first child sends a frame, and its second hangs at the start."""
    script = (
        f"import os, time; count = len(os.listdir({str(tmp_path)!r})); os.mkdir({str(tmp_path)!r} + f'/{{count}}'); "
        f"count == 1 or os.write(0, {FRAME.encode()!r}); time.sleep(600)"
    )
    monkeypatch.setattr(Sensor, "program", ("-S", "-c", script))
    with Sensor("realsense", patience=Patience(start_s=600, silence_s=0.3)):
        until((tmp_path / "2").exists)


def test_without_a_source_no_process_starts():
    with pytest.raises(SensorError, match="there is no sensor") as raised:
        sample("none", 1)
    assert raised.value.status.state is SensorState.OFF
