"""What a person and an admin wait for, through the real daemon on the simulated sensor; and search beside faiss.

    python -m benchmarks.daemon [search] [verdict] [start] [enrol] [migrate]

Each figure is a median. A verdict is timed until it reaches a client that watches as the public screen does, previews
included. The simulated sensor makes 30 frames a second, in the daemon's capture process.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OPENCV_FOR_THREADS_NUM"] = os.environ["OMP_NUM_THREADS"] = "1"

import argparse
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.gallery import command_s, enrol_many, took_ms
from benchmarks.processes import children, memory_mb, processor_s
from kiosk.access.policy import Policy
from kiosk.access.references import References
from kiosk.capture.native import write_frame
from kiosk.daemon.protocol.admin import GetHealth, ResetTightening
from kiosk.daemon.protocol.public import Display, Preview, Start, Watch
from kiosk.gallery.gallery import Gallery
from kiosk.matching.default import counterpart
from kiosk.matching.recognizer import Recognizer
from kiosk.simulation import stage
from tests.appliance import ADMIN, PASSPHRASE, Appliance
from tests.daemon.crowd import crowd
from tests.daemon.other_model import other_model

ATTEMPTS, REPEATS, REST_S = 21, 5, 10
MIGRATED = 1000, 10_000
Rows = Iterator[tuple[str, str, str]]  # the work, the figure and its target


def search(folder: Path) -> Rows:
    """The whole decision for us; for faiss only its two best, from a query that is ready made."""
    import faiss

    recognizer, rng = Recognizer(), np.random.default_rng(0)
    real = np.array([recognizer.encode(stage.capture(who, seed=1)) for who in stage.PEOPLE])
    policy, size = Policy(recognizer.threshold), real.shape[1]
    for count in 10_000, 100_000:
        # Each person takes each trait, whole, from one of the stage's people.
        donors = np.tile(rng.integers(len(real), size=(count, size // 3)), 3)
        templates = real[donors, np.arange(size)]
        everyone, flat = References(recognizer, list(map(str, range(count))), templates), faiss.IndexFlatIP(size)
        flat.add(templates)

        def identify(probe: np.ndarray, everyone: References = everyone) -> None:
            policy.identify(everyone.owners, everyone.scores(probe))

        ours, theirs = [], []
        for probe in templates[rng.integers(count, size=ATTEMPTS)]:
            query = probe[None, counterpart(size)]
            for times, work in (ours, partial(identify, probe)), (theirs, partial(flat.search, query, 2)):
                work()
                times.append(took_ms(work))
            assert everyone.scores(probe).argmax() == flat.search(query, 1)[1][0, 0]
        yield f"Search of {count:,} × {size}", f"{median(ours):.2f} ms", f"faiss flat: {median(theirs):.2f} ms"


def verdict(folder: Path) -> Rows:
    with Appliance(folder) as appliance:
        appliance.enrol("ada", "ada")
        yield "Person in place to verdict", verdicts(appliance, in_place=False), "≤ 300 ms"
        yield "ID to verdict, the person standing there", verdicts(appliance, in_place=True), ""
        with crowd(appliance.paths, 200):
            time.sleep(2)
            yield "The same among 200 junk, stalled and flooding clients", verdicts(appliance, in_place=True), ""
        appliance.place(stage.NOBODY)
        time.sleep(2)
        both = [appliance.process.pid, *children(appliance.process.pid)]
        before_s = sum(map(processor_s, both))
        time.sleep(REST_S)
        share = (sum(map(processor_s, both)) - before_s) / REST_S
        yield "Nobody there: daemon and capture process", f"{share:.1%} of a core", "≤ 5%"
        yield "Nobody there: their memory", " + ".join(f"{memory_mb(pid):.0f}" for pid in both) + " MB", "≤ 250 MB"


def verdicts(appliance: Appliance, in_place: bool, attempts: int = ATTEMPTS) -> str:
    keys, times_ms, granted = appliance.client(), [], 0
    with appliance.client() as screen:
        shown = screen.stream(Watch(preview_size=128))
        for _ in range(attempts):
            appliance.place("ada" if in_place else stage.NOBODY)
            time.sleep(0.2)
            start, number = time.perf_counter(), keys.call(Start("ada"))
            if not in_place:
                next(item for item in shown if isinstance(item, Preview))
                start = time.perf_counter()
                appliance.place("ada")
            last = next(item for item in shown if isinstance(item, Display) and item.attempt == number and item.verdict)
            times_ms.append(1000 * (time.perf_counter() - start))
            granted += last.verdict.outcome == "granted"
    return f"{median(times_ms):.0f} ms ({granted} of {attempts} let in)"


def start(folder: Path) -> Rows:
    appliance = populated(folder, 100)
    with appliance:
        times_ms = [appliance.stop() or took_ms(appliance.start) for _ in range(REPEATS)]
        yield "Daemon start to ready, the sensor streaming", f"{median(times_ms) / 1000:.2f} s", "≤ 1.5 s"
        for command, target in ("--help", "≤ 0.15 s"), ("people list", "≤ 0.5 s"):
            taken_s = median(command_s(appliance, *command.split()) for _ in range(REPEATS))
            yield f"`kiosk {command}`", f"{taken_s:.2f} s", target


def enrol(folder: Path) -> Rows:
    with Appliance(folder) as appliance:
        appliance.enrol("ada", "ada")
        again = partial(command_s, appliance, "enroll", "ada", "--replace", "--consent", "written")
        for count in 3, 30:
            (capture := folder / str(count)).mkdir()
            for number, frame in enumerate(stage.capture("ada", seed=count, frames=count).frames):
                write_frame(capture / f"{number:02}.png", frame)
            taken_s = median(again("--from", capture) for _ in range(REPEATS))
            yield f"`kiosk enroll --from`, {count} frames", f"{taken_s:.2f} s", ""
        appliance.place("ada", turning=True)
        yield "`kiosk enroll` at the sensor, with its head turns", f"{median(again() for _ in range(3)):.1f} s", ""


def migrate(folder: Path) -> Rows:
    model = other_model(folder / "model")
    for count in MIGRATED:
        appliance = populated(folder / str(count), count)
        with appliance:
            appliance.enrol("ada", "ada")
            appliance.stop()
            appliance.env["KIOSK_MODELS"] = str(model)
            began_s = time.perf_counter()
            appliance.start()
            owner = appliance.admin()
            while not owner.call(GetHealth()).scores.impostor_pairs:  # which are scored once everyone is done
                pass
            yield f"A new model derives {count:,} people's templates", f"{time.perf_counter() - began_s:.1f} s", ""
    del appliance.env["KIOSK_MODELS"]
    with appliance:
        appliance.admin().call(ResetTightening())  # everyone here has one face, which raised the threshold
        yield "ID to verdict during that", verdicts(appliance, in_place=True, attempts=3), ""
        assert not appliance.admin().call(GetHealth()).scores.impostor_pairs, "it was over too soon to be measured"


def populated(folder: Path, count: int) -> Appliance:
    appliance = Appliance(folder, set_up=False)
    Gallery.create(appliance.paths, ADMIN, PASSPHRASE)
    with Gallery.open(appliance.paths) as gallery:
        enrol_many(gallery, count)
    return appliance


def main() -> None:
    parts = {part.__name__: part for part in (search, verdict, start, enrol, migrate)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", choices=[*parts, []], default=[], metavar="PART")
    chosen = parser.parse_args().parts or parts
    print("| Work | Measured | Target or peer |\n|---|---|---|")
    for name in chosen:
        with tempfile.TemporaryDirectory() as folder:
            for row in parts[name](Path(folder)):
                print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
