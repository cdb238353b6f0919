"""A folder into which a scanner's own software writes one file for each scan."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kiosk.capture.frame import RangeImage
from kiosk.capture.limits import CaptureError
from kiosk.capture.read import is_depth_file, read_capture
from kiosk.capture.sources import Source
from kiosk.capture.state import SensorError, SensorState, Status

POLL_S = 0.1
# A cut in these formats shows when they are read, so a short rest is enough to try. A cut OBJ, or text that stops
# within its last number, can look whole.
REST_S = 0.3
SILENT_CUT_REST_S = {".obj": 2.0, ".ply": 1.0, ".pcd": 1.0}
SIDECAR_S = 5.0  # how long a scan that cannot be read is tried again, in case its sidecar is still to come
RELIST_S = 1.0


@dataclass
class Pending:
    stamp: tuple[int, int]  # size and time of modification
    changed: float
    tried: float = 0.0


class Watcher:
    """Scans that are there at the start are of people who have left, and are passed over. Nothing is deleted."""

    def __init__(self, folder: Path) -> None:
        self.problem = ""
        self._folder = folder
        self._done = self._listing()
        self._pending: dict[str, Pending] = {}
        self._next_listing = 0.0

    def poll(self, now: float) -> Iterator[RangeImage]:
        if self._pending or now >= self._next_listing:
            self._notice(now)
        for name, scan in list(self._pending.items()):
            path = self._folder / name
            if now - max(scan.changed, scan.tried) < SILENT_CUT_REST_S.get(path.suffix.lower(), REST_S):
                continue
            scan.tried = now
            try:
                if _is_being_written(path):
                    continue
                frame = read_capture(path).frames[0]
                if _stamp(path.stat()) != scan.stamp:
                    continue
                self.problem = ""
                yield frame
            except (CaptureError, OSError) as error:
                if now - scan.changed < SIDECAR_S:
                    continue
                # A scan's name is often a person's, and this line reaches the log.
                cause = str(error).removeprefix(f"{path}: ").replace(path.stem, "NAME")
                self.problem = f"the last scan was unreadable: {cause}"
            self._done[name] = self._pending.pop(name).stamp

    def _notice(self, now: float) -> None:
        started = time.process_time()
        listing = self._listing()
        # A folder of many thousand old scans is listed less often, so that watching it stays cheap.
        self._next_listing = now + min(50 * (time.process_time() - started), RELIST_S)
        self._done = {name: stamp for name, stamp in self._done.items() if listing.get(name) == stamp}
        self._pending = {name: scan for name, scan in self._pending.items() if listing.get(name) == scan.stamp}
        for name in sorted(listing.keys() - self._done.keys() - self._pending.keys()):
            if is_depth_file(self._folder / name):
                self._pending[name] = Pending(listing[name], now)
            else:
                self._done[name] = listing[name]

    def _listing(self) -> dict[str, tuple[int, int]]:
        listing = {}
        try:
            with os.scandir(self._folder) as entries:
                for entry in entries:
                    with suppress(FileNotFoundError):
                        if entry.is_file():
                            listing[entry.name] = _stamp(entry.stat())
        except OSError as error:
            state = SensorState.MISSING if isinstance(error, FileNotFoundError) else SensorState.FAILED
            raise SensorError(f"{self._folder}: cannot watch the folder: {error.strerror}", state) from None
        return listing


def frames(folder: str) -> Source:
    watcher = Watcher(Path(folder))
    while True:
        yield Status(SensorState.OK, "; ".join(filter(None, [f"watching {folder}", watcher.problem])))
        yield from watcher.poll(time.monotonic())
        time.sleep(POLL_S)


def _stamp(stat: os.stat_result) -> tuple[int, int]:
    return stat.st_size, stat.st_mtime_ns


def _is_being_written(path: Path) -> bool:
    """Whether a process that we may look into has the file open for writing."""
    target = str(path.resolve())
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            for link in (process / "fd").iterdir():
                with suppress(OSError):  # a descriptor's link has the mode that it was opened in
                    if str(link.readlink()) == target and link.lstat().st_mode & 0o200:
                        return True
    return False
