"""A .bag or .db3, played by the SDK in a child process: a damaged one can crash it."""

import os
import queue
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from kiosk.capture.frame import RangeImage
from kiosk.capture.limits import Malformed
from kiosk.capture.realsense import sdk
from kiosk.capture.state import SensorError, SensorState, Status
from kiosk.capture.stream import read_messages, write_message
from kiosk.capture.worker import Worker, link_to_parent

SIGNATURES = {b"#ROSBAG V2.0": ".bag", b"SQLite format 3": ".db3"}
DAMAGED = "the recording is cut short or damaged"
PATIENCE_S = 30.0
POLL_S = 0.03


def read(path: Path) -> Iterator[RangeImage]:
    with path.open("rb") as file:
        start = file.read(16)
    if (ending := next((ending for mark, ending in SIGNATURES.items() if start.startswith(mark)), None)) is None:
        raise Malformed("it is not a RealSense recording")
    with tempfile.TemporaryDirectory() as folder:
        alias = Path(folder, f"recording{ending}")  # the SDK goes by the name, and knows only lower case
        alias.symlink_to(path.resolve())
        child = Worker(["-m", __name__, str(alias)], quiet=True)
        try:
            child.link.settimeout(PATIENCE_S)
            with child.link.makefile("rb") as stream, suppress(TimeoutError):
                for message in read_messages(stream):
                    if not isinstance(message, Status):
                        yield message[0].frame(message[1])
                    elif message.state is SensorState.OK:
                        return
                    else:
                        raise Malformed(message.detail)
            raise Malformed(DAMAGED)
        finally:
            child.end()


def _play(path: str) -> Iterator[RangeImage | Status]:
    """Ends with a status: OK, or what is wrong with the file."""
    rs = sdk.load()
    player = sdk.context().load_device(path)
    player.set_real_time(False)
    count = 0
    for sensor, mode in sdk.depth_modes(player)[:1]:
        waiting: queue.Queue[Any] = queue.Queue(2)  # when it is full the player waits, so no frame is lost
        sensor.open(mode)
        sensor.start(waiting.put)
        stopped = False
        while True:
            try:
                frame = waiting.get(timeout=POLL_S)
            except queue.Empty:
                if stopped:
                    break
                stopped = player.current_status() == rs.playback_status.stopped
            else:
                count += 1
                yield sdk.convert(frame)
    yield Status(SensorState.OK) if count else Status(SensorState.FAILED, "the recording holds no depth frames")


def main() -> None:
    with suppress(ConnectionError), link_to_parent().makefile("wb") as output:
        try:
            for message in _play(sys.argv[1]):
                write_message(output, message)
        except SensorError as error:
            write_message(output, error.status)
        except Malformed as error:
            write_message(output, Status(SensorState.FAILED, f"its depth scale or lens is wrong: {error}"))
        except RuntimeError:
            write_message(output, Status(SensorState.FAILED, DAMAGED))
    os._exit(0)  # the player's thread may be waiting for room in the queue


if __name__ == "__main__":
    main()
