"""100,000 attempts with injected faults: no verdict may be wrong, and memory and file handles must stay flat.

    python -m benchmarks.soak [--attempts N] [--real N]

The first part runs the daemon's own sockets, attempt logic, gallery and door, with stand-ins for the sensor and the
recognizer, so that every right verdict is known. The second runs the whole daemon in its own process on the simulated
sensor, and kills its capture process now and then. There a right person who is refused is counted, and is no failure.
"""

import argparse
import logging
import os
import random
import signal
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.processes import children, memory_mb, open_files
from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.public import AwaitVerdict, GetStatus, Start
from kiosk.simulation import stage
from tests.appliance import Appliance, wait_for
from tests.daemon.rig import Rig
from tests.daemon.soak import CONFIG, UNLIMITED, Soak

STEPS = 10
KILL_EVERY = 25


def heading(title: str) -> None:
    print(f"\n| {title} | Memory, MB | Open files | Verdicts so far |\n|---|---|---|---|")


def row(attempts: int, pid: int, outcomes: Counter) -> None:
    verdicts = ", ".join(f"{count:,} {outcome}" for outcome, count in sorted(outcomes.items()))
    print(f"| {attempts:,} | {memory_mb(pid):.1f} | {open_files(pid)} | {verdicts} |", flush=True)


def with_stand_ins(folder: Path, attempts: int) -> None:
    logging.disable()  # each injected fault would be logged
    with UNLIMITED, Rig(folder, CONFIG) as rig:
        rig.sensor.gap_s = 0.0002
        soak = Soak(rig)
        heading("Attempts with stand-ins")
        for _ in range(STEPS):
            soak.run(soak.draw(attempts // STEPS))
            row(soak.visits.total(), os.getpid(), soak.outcomes)
    print("\nNo verdict was wrong. Visits:", ", ".join(f"{count:,} {kind}" for kind, count in soak.visits.items()))


def with_the_recognizer(folder: Path, attempts: int) -> None:
    rng, outcomes = random.Random(0), Counter[str]()
    with Appliance(folder) as appliance:
        for who in stage.PEOPLE:
            appliance.enrol(who, who)
        screen, owner, pid = appliance.client(), appliance.admin(), appliance.process.pid
        heading("Attempts with the real recognizer")
        for count in range(1, attempts + 1):
            claimed = rng.choice(stage.PEOPLE)
            who = claimed if rng.random() < 0.8 else rng.choice(stage.PEOPLE)
            appliance.place(who)
            number = screen.call(Start(claimed))
            if killed := count % KILL_EVERY == 0:
                [capture] = children(pid)
                os.kill(capture, signal.SIGKILL)
            verdict = screen.call(AwaitVerdict(number))
            assert verdict.name in (None, who.title()), f"{who} was let in as {claimed}"
            outcomes[f"{'own ID' if who == claimed else 'impostor'} {verdict.outcome}"] += 1
            owner.call(people.Unlock(claimed))
            if killed:
                wait_for(lambda: set(children(pid)) - {capture} and screen.call(GetStatus()).sensor == "ok")  # noqa: B023
            if count % max(1, attempts // STEPS) == 0:
                row(count, pid, outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--attempts", type=int, default=100_000)
    parser.add_argument("--real", type=int, default=500)
    arguments = parser.parse_args()
    for part, attempts in (with_stand_ins, arguments.attempts), (with_the_recognizer, arguments.real):
        if attempts:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder), attempts)


if __name__ == "__main__":
    main()
