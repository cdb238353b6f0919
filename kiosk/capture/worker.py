"""A Python child process that runs a camera's SDK, joined to its parent by a socket on its standard input."""

import ctypes
import os
import resource
import select
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

SECRETS = ("KIOSK_", "CREDENTIALS_DIRECTORY", "NOTIFY_SOCKET", "LISTEN_", "WATCHDOG_")
EXIT_GRACE_S = 0.5
KILL_WAIT_S = 3.0
PR_SET_DUMPABLE = 4


class Worker:
    def __init__(self, arguments: Sequence[str], quiet: bool = False) -> None:
        environment = {name: value for name, value in os.environ.items() if not name.startswith(SECRETS)}
        self.link, theirs = socket.socketpair()
        with theirs:
            try:
                self._process = subprocess.Popen(
                    [sys.executable, "-P", *arguments],
                    stdin=theirs.fileno(),
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL if quiet else None,
                    env=environment | {"OPENBLAS_NUM_THREADS": "1"},
                    start_new_session=True,
                )
            except OSError:
                self.link.close()
                raise

    def end(self, hung: bool = False) -> int | None:
        """Gives the child a moment to stop the camera, then kills it and all that it started. Gives its return code."""
        self.link.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0 if hung else EXIT_GRACE_S)
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        with suppress(subprocess.TimeoutExpired):  # one that is stuck in a USB driver cannot even be killed
            self._process.wait(KILL_WAIT_S)
        return self._process.returncode


def link_to_parent() -> socket.socket:
    """A worker's first call."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold faces
    if sys.platform == "linux":  # a dump that is piped to a collector ignores that limit
        ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    link = socket.socket(fileno=os.dup(sys.stdin.fileno()))
    threading.Thread(target=_end_with, args=(link,), daemon=True).start()
    return link


def _end_with(link: socket.socket) -> None:
    """If the parent is killed, neither this process nor a source's program may go on holding the camera."""
    poller = select.poll()
    poller.register(link, select.POLLHUP)
    poller.poll()
    time.sleep(2 * EXIT_GRACE_S)
    os.killpg(os.getpid(), signal.SIGKILL)
