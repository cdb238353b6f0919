import configparser
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from kiosk.config.paths import Paths, Socket

PROJECT = Path(__file__).parents[2]
UNITS = sorted((PROJECT / "systemd").iterdir())
# kiosk-display runs for a moment, as root, to lock the console.
SANDBOXED = [path.stem for path in UNITS if path.suffix == ".service" and path.stem != "kiosk-display"]
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs Debian's systemd")


def unit(name):
    parser = configparser.ConfigParser(strict=False, interpolation=None)
    parser.read_string((PROJECT / "systemd" / name).read_text())
    return parser


def verify(folder, change=lambda text: text):
    """The programs are not installed here, so `true` stands in for each."""
    for path in UNITS:
        text = re.sub(r"^(Exec\w+=[-+!]*)\S+", r"\1true", path.read_text(), flags=re.MULTILINE)
        (folder / path.name).write_text(change(text))
    command = ["systemd-analyze", "verify", "--recursive-errors=no", "--man=no", *sorted(folder.iterdir())]
    return subprocess.run(command, capture_output=True, text=True)


@needs_systemd
def test_systemd_understands_every_line(tmp_path):
    result = verify(tmp_path)
    assert result.returncode == 0, result.stderr


@needs_systemd
def test_a_misspelt_key_would_be_caught(tmp_path):
    result = verify(tmp_path, lambda text: text.replace("WatchdogSec", "WatchdogSek"))
    assert result.returncode != 0 and "WatchdogSek" in result.stderr


@needs_systemd
@pytest.mark.parametrize("name", SANDBOXED)
def test_exposure_is_at_most_one_and_a_half(name):
    command = ["systemd-analyze", "security", "--offline=true", "--threshold=15", PROJECT / f"systemd/{name}.service"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout
    assert unit(f"{name}.service")["Service"]["LimitCORE"] == "0"


@pytest.mark.parametrize("kind", Socket)
def test_each_socket_is_where_clients_look_and_has_its_own_group(kind, monkeypatch):
    monkeypatch.delenv("KIOSK_STATE", raising=False)
    socket = unit(f"kiosk-{kind}.socket")["Socket"]
    assert socket["ListenStream"] == str(Paths.current().socket(kind))
    assert (socket["SocketGroup"], socket["SocketMode"]) == (f"kiosk-{kind}", "0660")
    assert f"kiosk-{kind}.socket" in unit("kiosk.service")["Service"]["Sockets"].split()


def test_every_account_that_a_unit_names_is_created():
    made = set(re.findall(r"^[ug] (\S+)", (PROJECT / "deploy/sysusers.conf").read_text(), re.MULTILINE))
    for path in UNITS:
        keys = "SupplementaryGroups|SocketGroup" + ("" if "DynamicUser=yes" in path.read_text() else "|User")
        named = " ".join(re.findall(rf"^(?:{keys})=(.*)", path.read_text(), re.MULTILINE)).split()
        assert set(named) <= made | {"video", "audio", "input", "dialout"}, path.name


@pytest.mark.parametrize("kind", ["cage", "console"])
def test_the_screen_is_another_user_with_only_the_public_socket(kind):
    service = unit(f"kiosk-screen-{kind}.service")["Service"]
    assert service["User"] != unit("kiosk.service")["Service"]["User"]
    assert re.findall(r"kiosk\S*", service["SupplementaryGroups"]) == ["kiosk-public"]
    assert "-s" not in service["ExecStart"].split()
