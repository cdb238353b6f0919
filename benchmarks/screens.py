"""Processor time, frame rate and key latency of the screens, as real commands on a pseudo-terminal.

    python -m benchmarks.screens [--seconds S] [--people N ...]

Latency runs from writing a key to reading the changed cells, so it leaves out the terminal's own drawing. The preview
is that of a simulated person's enrolment scan, as an attempt would be over too soon to measure.
"""

import argparse
import re
import statistics
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import suppress

from benchmarks.processes import processor_s
from kiosk.daemon.protocol.people import BeginEnrolment, ImportRoster, RecordConsent, Scan
from kiosk.daemon.protocol.wire import Refusal
from kiosk.simulation import stage
from tests.appliance import ADMIN, KIOSK, PASSPHRASE, Appliance
from tests.tui.pty_process import PtyProcess

TERMINALS = [("xterm-direct", (80, 24)), ("xterm-direct", (160, 50)), ("linux", (80, 25))]
FIRST = ("Zoë", "José", "Ana", "Björn", "Chidi", "Dana", "Émile", "Farah", "Goro", "Hana")
Row = tuple[str, str, str]


def observe(program: PtyProcess, seconds: float) -> tuple[float, float]:
    """The share of a core that it uses, and how often in a second it draws the middle of the screen."""
    start_s, used_s, seen = time.monotonic(), processor_s(program.process.pid), len(program.output)
    while (passed_s := time.monotonic() - start_s) < seconds:
        program.read()
    frames = len(re.findall(rb"\x1b\[12;1H", program.output[seen:]))
    return (processor_s(program.process.pid) - used_s) / passed_s, frames / passed_s


def latency_ms(program: PtyProcess, key: bytes, shown: str) -> float:
    observe(program, 0.15)
    start_s = time.monotonic()
    program.send(key)
    program.expect(shown)
    return 1000 * (time.monotonic() - start_s)


def typing(appliance: Appliance, program: PtyProcess, keys: list[tuple[bytes, str]]) -> str:
    """Each key comes with what it makes appear. The processor time is the screen's and the daemon's together."""
    pids = program.process.pid, appliance.process.pid
    used_s = sum(map(processor_s, pids))
    times_ms = [latency_ms(program, key, shown) for key, shown in keys]
    used_ms = 1000 * (sum(map(processor_s, pids)) - used_s) / len(keys)
    return f"median {statistics.median(times_ms):.0f} ms, worst {max(times_ms):.0f} ms; {used_ms:.0f} ms of processor"


def scan(appliance: Appliance) -> None:
    admin = appliance.admin()
    admin.call(BeginEnrolment("1", "Ada"))
    admin.call(RecordConsent("written"))
    with suppress(Refusal):  # it is cancelled at the screen
        while True:
            for _ in admin.stream(Scan()):
                pass


def public_screen(appliance: Appliance, term: str, size: tuple[int, int], seconds: float) -> Iterator[Row]:
    name = f"Public screen, {size[0]}×{size[1]}{', 16 colours' * (term == 'linux')}"
    colours = {} if term == "linux" else {"TEXTUAL_COLOR_SYSTEM": "truecolor"}
    with PtyProcess([*KIOSK, "screen"], appliance.env | {"TERM": term} | colours, size) as screen:
        screen.expect("Your ID")
        observe(screen, 1)
        yield f"{name}: at rest", f"{observe(screen, seconds)[0]:.1%} of a core", "≤ 3%"
        yield f"{name}: a key", typing(appliance, screen, [(b"7", f"{'7' * n}_") for n in range(1, 21)]), "≤ 50 ms"
        scanning = threading.Thread(target=scan, args=[appliance], daemon=True)
        scanning.start()
        screen.expect("Move your head")
        observe(screen, 1)
        share, rate = observe(screen, seconds)
        yield f"{name}: preview", f"{share:.0%} of a core at {rate:.0f} frames a second", "≤ 25% at ≥ 15"
        screen.send(b"*")
        scanning.join()


def search(appliance: Appliance, count: int) -> Row:
    roster = "\n".join(["id,name", *(f"{n},{FIRST[n % 10]} Müller-{n}" for n in range(count))])
    appliance.admin().call(ImportRoster(roster.encode(), apply=True))
    with PtyProcess([*KIOSK, "admin"], appliance.env | {"TERM": "xterm-256color"}, (120, 36)) as console:
        console.expect("Passphrase")
        console.send(f"{ADMIN}\r{PASSPHRASE}\r".encode())
        console.expect(f"{count:,} people")
        keys = [(b"z", f" {count // 10:,} people"), (b"\x7f", f"{count:,} people")] * 10
        measured = typing(appliance, console, keys)
    return f"Console, 120×36: a key to the list, {count:,} people", measured, "no lag"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=5, help="for each figure of processor time")
    parser.add_argument("--people", type=int, nargs="*", default=[10_000])
    arguments = parser.parse_args()
    print("| Work | Measured | Target |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder, Appliance(folder) as appliance:
        appliance.place(stage.PEOPLE[0])
        for term, size in TERMINALS:
            for row in public_screen(appliance, term, size, arguments.seconds):
                print("|", " | ".join(row), "|", flush=True)
        appliance.place(stage.NOBODY)
        for count in sorted(arguments.people):
            print("|", " | ".join(search(appliance, count)), "|", flush=True)


if __name__ == "__main__":
    main()
