"""The real other ends: libosdp's control panel on a pseudo-terminal, and mosquitto on loopback."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import osdp
from osdp import commands, events
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from tests.appliance import wait_for

MOSQUITTO = shutil.which("mosquitto", path=f"{os.environ['PATH']}:/usr/sbin")
KEY = bytes.fromhex("8f1e2d3c4b5a69788796a5b4c3d2e1f0")
ADDRESS = 5


def flash(colour):
    light = commands.TemporaryLEDParams(on_color=osdp.LEDColor[colour], on_count=5, timer_count=30)
    return commands.LED(temporary=light)


class Panel:
    """An access controller that answers each card with the next colour in `answers`, if there is one."""

    def __init__(self, wire, key=KEY, flags=(osdp.LibFlag.EnforceSecure,)):
        self.cards, self.heard_ns, self.answers, self.settled = [], [], [], []
        info = osdp.PDInfo(ADDRESS, wire, scbk=key, flags=list(flags))
        self.library = osdp.ControlPanel([info], osdp.LogLevel.Emergency, self._hear)
        self.library.set_command_completion_handler(lambda _address, _command, status: self.settled.append(status))
        self.library.start()

    @property
    def secure(self):
        return self.library.is_sc_active(ADDRESS)

    def ask(self, command):
        """Whether the reader accepted it."""
        before = len(self.settled)
        assert self.library.submit_command(ADDRESS, command)
        wait_for(lambda: len(self.settled) > before)
        return self.settled[-1] == osdp.CompletionStatus.Ok

    def close(self):
        if self.library.thread:
            self.library.teardown()

    def _hear(self, _address, event):
        if isinstance(event, events.CardRead):
            self.cards.append("".join(f"{byte:08b}" for byte in event.data)[: event.bits])
            self.heard_ns.append(time.monotonic_ns())
            if self.answers:
                self.library.submit_command(ADDRESS, flash(self.answers.pop(0)))
        return 0


def certificate(folder, name):
    """Self-signed, for the host name localhost."""
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
    options = f"-addext subjectAltName=DNS:localhost -keyout {name}.key -out {name}.pem"
    subprocess.run(f"{command} {options}".split(), cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem"


class Mosquitto:
    """With TLS and a password, and a lasting subscriber to everything, whose messages gather in `heard`."""

    def __init__(self):
        self._temporary = tempfile.TemporaryDirectory()
        folder = self.folder = Path(self._temporary.name)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.ca = certificate(folder, "broker")
        subprocess.run(["mosquitto_passwd", "-b", "-c", folder / "users", "kiosk", "sesame"], check=True)
        (folder / "conf").write_text(
            f"user root\nlistener {self.port} 127.0.0.1\ncertfile broker.pem\nkeyfile broker.key\n"
            "password_file users\npersistence true\nset_tcp_nodelay true\nmax_queued_messages 0\n"
            "log_type all\nlog_dest file log\n"
        )
        self.heard = []  # (topic, payload, time.monotonic_ns())
        self.start()
        self.listener = Client(CallbackAPIVersion.VERSION2, "listener", clean_session=False)
        self.listener.on_message = lambda _c, _d, m: self.heard.append(
            (m.topic, m.payload.decode(), time.monotonic_ns())
        )
        self.listener.tls_set(str(self.ca))
        self.listener.username_pw_set("kiosk", "sesame")
        self.listener.reconnect_delay_set(0.1, 0.1)
        self.listener.connect("localhost", self.port)
        self.listener.subscribe("#", qos=1)
        self.listener.loop_start()
        wait_for(lambda: "SUBACK to listener" in self.log)

    def start(self):
        (self.folder / "log").write_text("")
        self.process = subprocess.Popen([MOSQUITTO, "-c", "conf"], cwd=self.folder, stderr=subprocess.DEVNULL)
        wait_for(lambda: " running" in self.log)

    def stop(self):
        self.process.terminate()
        self.process.wait()

    def close(self):
        self.listener.disconnect()
        self.listener.loop_stop()
        self.process.kill()
        self.process.wait()
        self._temporary.cleanup()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def settings(self, **changes):
        values = {"host": "localhost", "port": self.port, "ca_file": str(self.ca), "name": "front"}
        return values | {"username": "kiosk", "password": "sesame"} | changes

    def payloads(self, leaf):
        return [payload for topic, payload, _ in self.heard if topic == f"kiosk/front/{leaf}"]

    def records(self, leaf="events"):
        return [json.loads(payload) for payload in self.payloads(leaf)]
