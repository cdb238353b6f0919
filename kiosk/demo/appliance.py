"""A real daemon in a folder of its own. Neither outlives the demo."""

import ctypes
import os
import secrets
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from kiosk.daemon.client import Client, Paths, Socket, Unavailable
from kiosk.daemon.protocol.admin import SetUp, SignIn
from kiosk.daemon.protocol.public import GetStatus, SensorState
from kiosk.errors import KioskError

PATIENCE_S = 90
PR_SET_PDEATHSIG = 1  # prctl(2)
CONFIG = """
[access]
attempt_s = 5
[screen]
site_name = "Demo · simulated sensor and people"
verdict_s = 5
[admin]
idle_lock_s = 86400
"""


class Appliance(NamedTuple):
    paths: Paths
    stage_file: Path
    sign_in: SignIn


@contextmanager
def running() -> Iterator[Appliance]:
    with tempfile.TemporaryDirectory(prefix="kiosk-demo-") as folder:
        appliance = Appliance(Paths.under(folder), Path(folder, "stage"), SignIn("demo", secrets.token_urlsafe()))
        appliance.paths.config_file.write_text(CONFIG, encoding="utf-8")
        log = Path(folder, "daemon.log")
        with log.open("w") as errors:
            daemon = subprocess.Popen(
                [sys.executable, "-P", "-m", "kiosk", "daemon", "--source", f"simulated:{appliance.stage_file}"],
                env=os.environ | {"KIOSK_STATE": folder},
                stdin=subprocess.DEVNULL,
                stdout=errors,
                stderr=errors,
                start_new_session=True,
                preexec_fn=_end_with_parent,
            )
        try:
            _set_up(appliance, daemon, log)
            yield appliance
        finally:
            daemon.terminate()
            with suppress(subprocess.TimeoutExpired):
                daemon.wait(10)
            daemon.kill()
            daemon.wait()


def _end_with_parent() -> None:
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def _set_up(appliance: Appliance, daemon: "subprocess.Popen[bytes]", log: Path) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while daemon.poll() is None and time.monotonic() < deadline:
        with suppress(Unavailable), Client(Socket.ADMIN, appliance.paths) as client:
            if not client.welcome.set_up:
                client.call(SetUp(appliance.sign_in.name, appliance.sign_in.passphrase))
            status = client.call(GetStatus())
            if status.sensor is SensorState.OK:
                return
            if status.sensor is SensorState.FAILED:
                raise KioskError(f"the simulated sensor failed: {status.sensor_detail}")
        time.sleep(0.05)
    last_line = log.read_text(encoding="utf-8").strip().rpartition("\n")[2]
    raise KioskError(f"the demo's daemon did not start: {last_line or 'it gave no reason'}")
