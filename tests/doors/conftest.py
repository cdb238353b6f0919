import os
from contextlib import ExitStack, closing

import gpiod
import pytest

from kiosk.config.paths import Paths
from tests.doors.hardware import Chip
from tests.doors.peers import MOSQUITTO, Mosquitto
from tests.doors.scripted import ScriptedDaemon


@pytest.fixture
def stack():
    with ExitStack() as opened:
        yield opened


@pytest.fixture
def state(tmp_path, monkeypatch):
    monkeypatch.setenv("KIOSK_STATE", str(tmp_path))
    monkeypatch.delenv("STATE_DIRECTORY", raising=False)
    monkeypatch.delenv("NOTIFY_SOCKET", raising=False)
    return Paths.under(tmp_path)


@pytest.fixture
def daemon(state):
    with closing(ScriptedDaemon(state)) as scripted:
        yield scripted


@pytest.fixture
def chip(monkeypatch):
    stand_in = Chip()
    monkeypatch.setattr(gpiod, "request_lines", stand_in.request)
    return stand_in


@pytest.fixture
def broker():
    if not MOSQUITTO:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs a broker: apt install mosquitto")
    with closing(Mosquitto()) as running:
        yield running
