"""A command on a real pseudo-terminal."""

import fcntl
import os
import re
import select
import struct
import subprocess
import termios
import time

from tests.appliance import PATIENCE_S

CODES = re.compile(r"\x1b\[[0-9;?<>=$]*[a-zA-Z]")


class PtyProcess:
    def __init__(self, command, env, size=(80, 24)):
        self.terminal, inner = os.openpty()
        fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("4H", size[1], size[0], 0, 0))
        env = {name: value for name, value in env.items() if name not in ("COLUMNS", "LINES", "COLORTERM")}
        self.process = subprocess.Popen(
            command,
            env=env,
            stdin=inner,
            stdout=inner,
            stderr=inner,
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(inner)
        self.output = bytearray()
        self._seen = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.terminal)

    def hang_up(self):
        """As when its window is closed."""
        os.close(self.terminal)
        self.terminal = os.open(os.devnull, os.O_RDWR)

    def send(self, keys):
        self._seen = len(self.output)
        os.write(self.terminal, keys)

    def read(self, timeout_s=0.05):
        if select.select([self.terminal], [], [], timeout_s)[0]:
            try:
                self.output += os.read(self.terminal, 1 << 16)
            except OSError:  # the other end has closed
                time.sleep(timeout_s)

    def expect(self, words):
        """Waits for them to be drawn, after the last keys that were sent."""
        deadline = time.monotonic() + PATIENCE_S
        while words not in (text := CODES.sub("", self.output[self._seen :].decode(errors="replace"))):
            assert time.monotonic() < deadline and self.process.poll() is None, " ".join(text.split())[-2000:]
            self.read()

    def status(self):
        deadline = time.monotonic() + PATIENCE_S
        while self.process.poll() is None and time.monotonic() < deadline:
            self.read()
        self.read()
        return self.process.returncode
