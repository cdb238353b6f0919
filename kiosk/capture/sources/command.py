"""Any program that writes the frame stream on its standard output."""

import io
import shlex
import subprocess
import threading
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias, cast

import numpy as np

from kiosk.capture.limits import Malformed
from kiosk.capture.sources import Source
from kiosk.capture.sources.mailbox import Mailbox
from kiosk.capture.state import SensorError, SensorState, Status, how_it_ended
from kiosk.capture.stream import FrameHeader, read_messages

Letters: TypeAlias = Mailbox[tuple[FrameHeader, np.ndarray]]

START_S = 15.0
ORBBEC = Path(__file__).parents[1] / "adapters" / "orbbec.py"


def frames(command: str) -> Source:
    """The command is split as a shell would split it, but no shell runs."""
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise SensorError(f"command {command!r}: {str(error).lower()}") from None
    return _run(words)


def orbbec(python_and_serial: str) -> Source:
    python, _, serial = python_and_serial.partition(" ")
    return _run([python, "-I", str(ORBBEC), *serial.split()])


def _run(words: list[str]) -> Source:
    try:
        program = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE)
    except OSError as error:
        raise SensorError(f"{words[0]}: cannot run the sensor's program: {error.strerror}") from None
    mailbox: Letters = Mailbox()
    threading.Thread(target=_drain, args=(program, words[0], mailbox), daemon=True).start()
    try:
        yield Status(SensorState.OK, f"program {Path(words[0]).name}")
        while True:
            message = mailbox.take(START_S)
            yield message if isinstance(message, Status) else message[0].frame(message[1])
    finally:
        program.terminate()
        with suppress(subprocess.TimeoutExpired):
            program.wait(0.3)
        program.kill()
        program.wait()


def _drain(program: subprocess.Popen[bytes], name: str, mailbox: Letters) -> None:
    """Reads all the time, or old frames would queue in the pipe."""
    last: object = None
    with cast(io.BufferedReader, program.stdout) as stream:
        try:
            for last in read_messages(stream):
                mailbox.put(last)
        except Malformed as error:
            mailbox.put(SensorError(f"{name}: its output is not a frame stream: {error}"))
            return
    if isinstance(last, Status) and last.state not in (SensorState.OK, SensorState.STARTING):
        mailbox.put(SensorError(last.detail, last.state))
    else:
        mailbox.put(SensorError(f"{name}: the sensor's program {how_it_ended(program.wait())}"))
