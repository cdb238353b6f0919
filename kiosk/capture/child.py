"""The capture process: runs one source, and sends its frames up the socket on standard input.

The supervisor sends single bytes back, each the number of frames a second that it now wants.
"""

import ctypes
import os
import resource
import select
import signal
import socket
import sys
import threading
import time
from contextlib import closing, suppress
from typing import IO

from kiosk.capture.mounting import upright
from kiosk.capture.sources import FULL_RATE, open_source
from kiosk.capture.state import SensorError, SensorState, Status
from kiosk.capture.stream import write_message
from kiosk.errors import KioskError

ORPHAN_GRACE_S = 1.0
PR_SET_DUMPABLE = 4


class Pace:
    def __init__(self, link: socket.socket) -> None:
        self._link = link
        self._rate = FULL_RATE

    def wait(self, since: float) -> None:
        """Returns when the next frame is wanted, which a new rate can bring forward."""
        while True:
            left_s = 0.0 if self._rate >= FULL_RATE else since + 1 / self._rate - time.monotonic()
            if not select.select([self._link], [], [], max(left_s, 0))[0]:
                return
            if not (rates := self._link.recv(4096)):
                raise BrokenPipeError
            self._rate = rates[-1]


def serve(spec: str, rotation_deg: int, pace: Pace, output: IO[bytes]) -> None:
    try:
        with closing(open_source(spec)) as source:
            for message in source:
                if isinstance(message, Status):
                    write_message(output, message)
                else:
                    since = time.monotonic()
                    write_message(output, upright(message, rotation_deg))
                    pace.wait(since)
    except SensorError as error:
        write_message(output, error.status)
    except KioskError as error:
        write_message(output, Status(SensorState.FAILED, str(error)))


def _end_with(link: socket.socket) -> None:
    """If the daemon is killed, neither this process nor a source's program may go on holding the camera."""
    poller = select.poll()
    poller.register(link, select.POLLHUP)
    poller.poll()
    time.sleep(ORPHAN_GRACE_S)
    os.killpg(os.getpid(), signal.SIGKILL)


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would hold faces
    if sys.platform == "linux":  # a dump that is piped to a collector ignores that limit
        ctypes.CDLL(None).prctl(PR_SET_DUMPABLE, 0, 0, 0, 0)
    link = socket.socket(fileno=sys.stdin.fileno())
    threading.Thread(target=_end_with, args=(link,), daemon=True).start()
    with suppress(ConnectionError), link.makefile("wb") as output:
        serve(sys.argv[1], int(sys.argv[2]), Pace(link), output)


if __name__ == "__main__":
    main()
