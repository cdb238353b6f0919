"""A real daemon in a process of its own, on the simulated stage, with throw-away state.

with Appliance(tmp_path) as appliance:
    appliance.enrol("1001", "ada")
    appliance.place("ada")
    assert appliance.attempt("1001").outcome == "granted"
"""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

from kiosk.config.paths import Paths, Socket
from kiosk.daemon.client import Client, Unavailable
from kiosk.daemon.frames import pack_capture
from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.admin import SetUp, SignIn
from kiosk.daemon.protocol.public import AwaitVerdict, GetStatus, Start

ADMIN, PASSPHRASE = "olive", "correct horse battery staple"
PATIENCE_S = 60
KIOSK = [sys.executable, "-m", "kiosk"]


def wait_for(condition, timeout_s=PATIENCE_S):
    """The condition's first true value."""
    deadline = time.monotonic() + timeout_s
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return value


class Served:
    """Throw-away state, and clients of whatever daemon runs on it."""

    def __init__(self, folder, config):
        self.paths, self._clients = Paths.under(Path(folder) / "state"), ExitStack()
        self.paths.state.mkdir(0o700, parents=True, exist_ok=True)
        self.paths.config_file.write_text(config)

    def client(self, kind=Socket.PUBLIC):
        """Closed when the daemon is stopped, if not before."""
        return self._clients.enter_context(Client(kind, self.paths, silence_s=PATIENCE_S))

    def admin(self, name=ADMIN, passphrase=PASSPHRASE):
        client = self.client(Socket.ADMIN)
        client.call(SignIn(name, passphrase))
        return client


class Appliance(Served):
    """`source=None` is the simulated stage; "none" starts quicker where no live face is needed."""

    def __init__(self, folder, config="", set_up=True, source=None, env=None):
        super().__init__(folder, config)
        self.stage = Path(folder) / "stage"
        self.log = Path(folder) / "daemon.log"
        self.source = source or f"simulated:{self.stage}"
        self.env = os.environ | {"KIOSK_STATE": str(self.paths.state), "KIOSK_ADMIN": ADMIN}
        self.env |= {"KIOSK_PASSPHRASE": PASSPHRASE, **(env or {})}
        self.process = self.recovery_phrase = self._enroller = None
        self._set_up = set_up

    def __enter__(self):
        try:
            self.start()
            if self._set_up:
                with Client(Socket.ADMIN, self.paths) as client:
                    self.recovery_phrase = client.call(SetUp(ADMIN, PASSPHRASE))
        except BaseException:
            self.kill()
            raise
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        """Returns once the daemon answers and its sensor has settled."""
        with self.log.open("a") as log:
            self.process = subprocess.Popen([*KIOSK, "daemon", "--source", self.source], env=self.env, stderr=log)
        wait_for(self._ready)

    def stop(self):
        self.process.terminate()
        return self._ended()

    def kill(self):
        self.process.kill()
        return self._ended()

    def kiosk(self, *arguments, **env):
        command = [*KIOSK, *map(str, arguments)]
        return subprocess.run(command, env=self.env | env, stdin=subprocess.DEVNULL, capture_output=True, text=True)

    def place(self, who, turning=False):
        from kiosk.simulation import stage

        stage.place(self.stage, who, turning)

    def enrol(self, id, who=None, name=None, **details):
        """From a rendered capture, which is quicker than a scan. With nobody, give a card and a PIN."""
        client = self._enroller = self._enroller or self.admin()
        client.call(people.BeginEnrolment(id, name or (who or id).title(), **details))
        client.call(people.RecordConsent("written"))
        if who:
            from kiosk.simulation import stage

            client.call(people.AddCapture(pack_capture(stage.capture(who, seed=1, frames=8, turning=True))))
        return client.call(people.CommitEnrolment())

    def attempt(self, id=None):
        with Client(Socket.PUBLIC, self.paths, silence_s=PATIENCE_S) as client:
            return client.call(AwaitVerdict(client.call(Start(id))))

    def _ready(self):
        assert self.process.poll() is None, self.log.read_text()
        try:
            with Client(Socket.PUBLIC, self.paths) as client:
                return client.call(GetStatus()).sensor != "starting"
        except Unavailable:
            return False

    def _ended(self):
        try:
            return self.process.wait(PATIENCE_S)
        finally:
            self.process.kill()
            self._clients.close()
            self._enroller = None
