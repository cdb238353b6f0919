"""Time and memory of `kiosk evaluate` on a large data set: `python -m benchmarks.evaluate`.

The set is 25 simulated people, linked again and again under new names. Every capture is still read and matched, so
the cost is real and the error rates mean nothing.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from benchmarks.recognition.common import HEAD_MODEL, heading, row
from kiosk.cli.datasets import positive
from kiosk.matching import MATCHERS
from kiosk.simulation.datasets import write_dataset
from kiosk.simulation.sensors import PROFILES
from kiosk.simulation.sessions import Setting, Studio

PEOPLE, VISITS = 25, 8


def lay_out(folder: Path, captures: int) -> Path:
    write_dataset(folder / "drawn", Studio(HEAD_MODEL), PROFILES["scanner"], Setting(window_mm=None), PEOPLE, VISITS)
    drawn, linked = sorted((folder / "drawn").glob("person-*")), folder / "linked"
    linked.mkdir()
    for person in range(captures // VISITS):
        (linked / str(person)).symlink_to(drawn[person % PEOPLE])
    return linked


def resident_mb(pid: int) -> float:
    """Of a process and all its descendants. Pages that they share count once for each."""
    with suppress(OSError):  # it has just ended
        own = int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6
        children = [
            child for listed in Path(f"/proc/{pid}/task").glob("*/children") for child in listed.read_text().split()
        ]
        return own + sum(resident_mb(int(child)) for child in children)
    return 0


def measure(dataset: Path, matcher: str) -> list[str]:
    outputs = "--scores", dataset.with_name("scores.csv"), "--report", dataset.with_name("report.html")
    command = [sys.executable, "-m", "kiosk", "evaluate", dataset, "--matcher", matcher, *outputs]
    before, peak_mb = os.times(), 0.0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak_mb = max(peak_mb, resident_mb(process.pid))
            time.sleep(0.05)
    if process.returncode:
        raise SystemExit(process.returncode)
    _, _, user_s, system_s, wall_s = (now - then for now, then in zip(os.times(), before, strict=True))
    return [f"{wall_s:.0f} s", f"{(user_s + system_s) / wall_s:.1f}", f"{peak_mb:,.0f} MB"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evaluate", description=__doc__)
    parser.add_argument("--captures", type=positive, default=5000)
    parser.add_argument("--matchers", nargs="+", choices=MATCHERS, default=MATCHERS)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        dataset = lay_out(Path(scratch), arguments.captures)
        title = f"{arguments.captures // VISITS * VISITS:,} captures of 640×480, with CSV and report"
        heading(title, "Time", "Cores busy", "Peak memory, all processes")
        for matcher in arguments.matchers:
            row([matcher, *measure(dataset, matcher)])


if __name__ == "__main__":
    main()
