"""The daemon as a process: under systemd's protocols, through its commands, and when things are wrong."""

import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import kiosk
from kiosk.capture.native import write_frame
from kiosk.config.paths import Socket
from kiosk.daemon.client import Client
from kiosk.daemon.protocol import wire
from kiosk.daemon.protocol.admin import GetHealth
from kiosk.daemon.protocol.public import GetStatus
from kiosk.simulation import stage
from tests.appliance import KIOSK, PATIENCE_S, Appliance, wait_for

# Does what systemd does for a socket unit, and becomes the daemon.
ACTIVATE = (
    "import os, sys; os.dup2(0, 3); os.environ['LISTEN_PID'] = str(os.getpid()); os.execv(sys.argv[1], sys.argv[1:])"
)


@pytest.fixture(scope="module")
def appliance(tmp_path_factory):
    folder = tmp_path_factory.mktemp("appliance")
    elsewhere = {name: str(folder / "elsewhere") for name in ("HOME", "TMPDIR", "XDG_CACHE_HOME", "XDG_CONFIG_HOME")}
    (folder / "elsewhere").mkdir()
    running = Appliance(folder, "[access]\nattempt_s = 60", env=elsewhere)
    running.env.pop("CI", None)  # which would silence a library's telemetry
    with running:
        running.enrol("1", "ada", name="Ada Lovelace", card="4711", pin="918273")
        yield running


def one_error(result, words):
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1), result.stderr
    assert words in result.stderr


def test_a_person_is_enrolled_at_the_sensor_and_verified_and_a_stranger_is_not(appliance):
    appliance.place("ben", turning=True)
    last_day = "--expires", "31.12.2099"
    enrolled = appliance.kiosk("enroll", "2", "--name", "Ben", "--consent", "verbal", *last_day, "--json")
    assert (json.loads(enrolled.stdout)["looks"], json.loads(enrolled.stdout)["duplicates"]) == (1, []), enrolled.stderr
    assert json.loads(enrolled.stdout)["expires"] == "2099-12-31"
    appliance.place("ben")
    right, wrong = appliance.kiosk("verify", "2"), appliance.kiosk("verify", "1")
    assert (right.returncode, right.stdout, wrong.returncode, wrong.stdout) == (0, "accepted: Ben\n", 1, "refused\n")


@pytest.mark.parametrize("kind", ["png", "abs"])
def test_a_recording_is_private_and_can_be_tested_from(appliance, tmp_path, kind):
    appliance.place("ada")
    assert appliance.attempt("1").outcome == "granted"
    assert appliance.kiosk("record", tmp_path / "r", "--format", kind, "--frames", 3).returncode == 0
    assert [path.stat().st_mode & 0o077 for path in (tmp_path / "r").glob(f"*.{kind}")] == [0] * 3
    found = appliance.kiosk("identify", "--from", tmp_path / "r", "--json")
    assert (found.returncode, json.loads(found.stdout)["person"]) == (0, "1")


def test_files_that_cannot_be_used_say_why_and_store_nothing(appliance, tmp_path):
    (tmp_path / "junk.png").write_text("junk")
    write_frame(tmp_path / "room.png", stage.capture(stage.NOBODY, 0, 1).frames[0])
    enrol = "enroll", "3", "--name", "Cal", "--consent", "written", "--from"
    one_error(appliance.kiosk(*enrol, tmp_path / "junk.png"), "junk.png")
    empty = appliance.kiosk(*enrol, tmp_path / "room.png")
    assert empty.returncode == 1 and "room.png: not used: no face" in empty.stderr
    one_error(appliance.kiosk("verify", "3", "--from", tmp_path / "room.png"), "nobody has the ID '3'")


def test_a_bad_reload_keeps_the_old_settings_and_a_good_one_applies(appliance):
    owner, good = appliance.admin(), appliance.paths.config_file.read_text()
    for line, mode, warned in [("mdoe = 'face'", "id+face", 1), ("mode = 'face'", "face", 0), ("", "id+face", 0)]:
        appliance.paths.config_file.write_text(f"{good}\n{line}")
        appliance.process.send_signal(signal.SIGHUP)
        expected = mode, warned
        wait_for(lambda: ((now := owner.call(GetHealth())).status.mode, len(now.warnings)) == expected)  # noqa: B023
    assert "did you mean access.mode?" in appliance.log.read_text()


def test_a_second_daemon_is_refused_and_harms_nothing(appliance):
    one_error(appliance.kiosk("daemon", "--source", "none"), "another daemon")
    assert "sensor        ok" in appliance.kiosk("status").stdout


def test_it_uses_no_network_writes_nowhere_else_and_logs_nothing_personal(appliance):
    appliance.place("ada")
    assert appliance.attempt("1").outcome == "granted"
    pid = appliance.process.pid
    children = " ".join(path.read_text() for path in Path(f"/proc/{pid}/task").glob("*/children")).split()
    opened = {str(link.readlink()) for each in [pid, *children] for link in Path(f"/proc/{each}/fd").iterdir()}
    tables = (Path("/proc/net", table) for table in ("tcp", "tcp6", "udp", "udp6"))
    rows = [row for table in tables if table.exists() for row in table.read_text().splitlines()[1:]]
    assert not opened & {f"socket:[{row.split()[9]}]" for row in rows}
    assert not list(Path(appliance.env["HOME"]).iterdir())
    assert not [word for word in ("Ada", "4711", "918273", "olive") if word in appliance.log.read_text()]
    assert all(path.stat().st_mode & 0o077 == 0 for path in appliance.paths.run.iterdir())


def test_a_missing_sensor_a_stopped_daemon_and_a_wrong_key_each_give_one_line_and_lose_nothing(tmp_path):
    with Appliance(tmp_path, source=f"replay:{tmp_path / 'unplugged'}") as appliance:
        appliance.enrol("1", "ada")
        one_error(appliance.kiosk("verify", "1"), "unplugged")
        one_error(appliance.kiosk("enroll", "2", "--name", "Ben", "--consent", "written"), "unplugged")
        assert appliance.stop() == 0 and not list(appliance.paths.run.iterdir())
        one_error(appliance.kiosk("verify", "1"), "the daemon is not running")

        [key] = appliance.paths.state.glob("*key")
        right = key.read_bytes()
        key.chmod(0o600)
        key.write_bytes(os.urandom(len(right)))
        one_error(appliance.kiosk("daemon", "--source", "none"), str(key))
        key.write_bytes(right)
        appliance.start()
        assert appliance.admin().call(GetHealth()).people == 1


def test_socket_activation_readiness_the_watchdog_and_shutdown(tmp_path):
    appliance = Appliance(tmp_path)
    public, manager = socket.socket(socket.AF_UNIX), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    appliance.paths.run.mkdir()
    with public, manager, wire.address(appliance.paths.socket(Socket.PUBLIC)) as name:
        public.bind(name)
        public.listen()
        manager.bind(f"\0kiosk-test-{os.getpid()}")
        manager.settimeout(PATIENCE_S)
        env = {"LISTEN_FDS": "1", "NOTIFY_SOCKET": f"@kiosk-test-{os.getpid()}", "WATCHDOG_USEC": "400000"}
        command = [sys.executable, "-c", ACTIVATE, *KIOSK, "daemon", "--source", "none"]
        with subprocess.Popen(command, env=appliance.env | env, stdin=public) as daemon:
            try:
                with Client(Socket.PUBLIC, appliance.paths, silence_s=PATIENCE_S) as early:  # queued before the start
                    assert early.call(GetStatus()).sensor == "off"
                messages = iter(lambda: manager.recv(100), None)
                assert all(word in messages for word in (b"READY=1", b"WATCHDOG=1", b"WATCHDOG=1"))
            finally:
                daemon.terminate()
            assert b"STOPPING=1" in messages
    assert daemon.returncode == 0 and appliance.paths.socket(Socket.PUBLIC).exists()


def test_the_daemon_imports_no_training_code_jit_or_screen():
    script = "import sys, kiosk.daemon.service as s; s.server.handlers.load(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, cwd=Path(kiosk.__file__).parents[1])
    assert not {"numba", "torch", "textual", "kiosk.training", "kiosk.simulation"} & set(loaded.split())
