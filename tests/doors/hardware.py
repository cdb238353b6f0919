"""Stand-ins for what needs a kernel driver. `in_vm.py` puts the same code through gpio-sim and uinput."""

import os
import pty
import select
import socket
import struct
import time
import tty
from contextlib import suppress
from types import SimpleNamespace

import gpiod
import osdp
from evdev import InputEvent, ecodes
from evdev.eventio import EventIO
from gpiod.line import Direction, Value

KEYS = {"\n": "ENTER", "\b": "BACKSPACE", "*": "KPASTERISK", "-": "MINUS", "/": "SLASH"}


def presses(text):
    """The (code, value) pairs of typing it on a US keyboard."""
    for letter in text:
        codes = [ecodes.KEY_LEFTSHIFT] * letter.isupper() + [ecodes.ecodes[f"KEY_{KEYS.get(letter, letter.upper())}"]]
        yield from [(code, 1) for code in codes] + [(code, 0) for code in reversed(codes)]


def key_events(text):
    return [InputEvent(0, 0, ecodes.EV_KEY, code, value) for code, value in presses(text)]


class Keyboard(EventIO):
    """evdev's own reading code, on a pipe."""

    def __init__(self):
        self.fd, self._keys = os.pipe2(os.O_NONBLOCK)
        self.grabbed = self.unplugged = False

    def type(self, text):
        events = (struct.pack("llHHi", 0, 0, ecodes.EV_KEY, code, value) for code, value in presses(text))
        os.write(self._keys, b"".join(events))

    def unplug(self):
        self.unplugged = True
        self.type("0")

    def read(self):
        if self.unplugged:
            raise OSError(19, "No such device")
        return super().read()

    def grab(self):
        self.grabbed = True

    def close(self):
        self.grabbed = False
        os.close(self.fd)
        os.close(self._keys)


class Chip:
    """A GPIO chip seen from its pins. Like a Raspberry Pi's, it goes on driving a line that was given up."""

    def __init__(self):
        self.high = {}
        self.driven = []  # (time.monotonic_ns(), level) at each write to the output
        self.claimed = False
        self._edges = []

    def request(self, _path, config, consumer):
        self._config = config
        self._wake, self._woken = socket.socketpair()
        self.fd = self._woken.fileno()
        for line, wanted in config.items():
            if wanted.direction == Direction.OUTPUT:
                self.set_value(line, wanted.output_value)
        self.claimed = True
        return self

    @property
    def levels(self):
        return [level for _, level in self.driven]

    def switch(self, line, closed):
        self.high[line] = not closed
        if self.claimed:
            kind = gpiod.EdgeEvent.Type["RISING_EDGE" if self.get_value(line) == Value.ACTIVE else "FALLING_EDGE"]
            self._edges.append(SimpleNamespace(line_offset=line, event_type=kind))
            self._wake.send(b".")

    def get_value(self, line):
        return Value(int(self.high.get(line, True) != self._config[line].active_low))

    def set_value(self, line, value):
        self.high[line] = (value == Value.ACTIVE) != self._config[line].active_low
        self.driven.append((time.monotonic_ns(), self.high[line]))

    def wait_edge_events(self, timeout):
        return bool(select.select([self.fd], [], [], timeout)[0])

    def read_edge_events(self):
        return [self._edges.pop(0) for _ in self._woken.recv(64)]

    def release(self):
        self.claimed = False
        self._wake.close()
        self._woken.close()


class Wire(osdp.Channel):
    """The controller's end of the cable. It keeps what the reader sent, as someone tapping it could."""

    def __init__(self):
        self._near, self._far = pty.openpty()
        tty.setraw(self._far)
        os.set_blocking(self._near, False)
        self.port, self.tapped = os.ttyname(self._far), b""

    def read(self, max_bytes):
        with suppress(BlockingIOError):
            received = os.read(self._near, max_bytes)
            self.tapped += received
            return received
        return b""

    def write(self, buf):
        return os.write(self._near, buf)

    def flush(self):
        self.read(4096)

    def close(self):
        os.close(self._near)
        os.close(self._far)
