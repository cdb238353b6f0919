"""The capture process: runs one source, and sends its messages to the supervisor.

The supervisor sends single bytes back, each the number of frames a second that it now wants.
"""

import select
import socket
import sys
import time
from contextlib import closing, suppress
from typing import IO

from kiosk.capture.mounting import upright
from kiosk.capture.sources import FULL_RATE, open_source, reset_source
from kiosk.capture.state import SensorError, SensorState, Status
from kiosk.capture.stream import write_message
from kiosk.capture.worker import link_to_parent
from kiosk.errors import KioskError

RETRY_S = 1.0
RETRIES = 60  # then a new process, in case it is the SDK that is stuck


class Child:
    def __init__(self, link: socket.socket, output: IO[bytes], rotation_deg: int) -> None:
        self._link = link
        self._output = output
        self._rotation_deg = rotation_deg
        self._rate = FULL_RATE
        self._streamed = False

    def serve(self, spec: str, reset: bool) -> None:
        """Tries again here while the source will not open, since starting Python each time would keep a core busy."""
        if reset:
            reset_source(spec)
        for _ in range(RETRIES):
            try:
                self._stream(spec)
            except KioskError as error:
                fault = error.status if isinstance(error, SensorError) else Status(SensorState.FAILED, str(error))
                write_message(self._output, fault)
                if self._streamed or fault.state is SensorState.SILENT:
                    return
            retry = time.monotonic() + RETRY_S
            while self._listen(retry):
                pass

    def _stream(self, spec: str) -> None:
        with closing(open_source(spec)) as source:
            for message in source:
                if isinstance(message, Status):
                    write_message(self._output, message)
                    self._listen(until=0)
                    continue
                self._streamed, since = True, time.monotonic()
                write_message(self._output, upright(message, self._rotation_deg))
                while self._listen(since + 1 / self._rate if self._rate < FULL_RATE else 0):
                    pass

    def _listen(self, until: float) -> bool:
        """Waits until then, or for a new rate. Says whether one came."""
        if not select.select([self._link], [], [], max(until - time.monotonic(), 0))[0]:
            return False
        if not (rates := self._link.recv(4096)):
            raise BrokenPipeError
        self._rate = rates[-1]
        return True


def main() -> None:
    spec, rotation_deg, reset = sys.argv[1:]
    link = link_to_parent()
    with suppress(ConnectionError), link.makefile("wb") as output:
        Child(link, output, int(rotation_deg)).serve(spec, reset == "reset")


if __name__ == "__main__":
    main()
