"""A large gallery and a full audit trail, through the real daemon and the command line.

    python -m benchmarks.gallery [--people N ...] [--entries N ...]

Everyone has a made-up name and one look: a simulated person's surface, and its template with noise added. Requests
are timed at a signed-in client, as the median of several. Commands are timed whole, with Python's start and the
sign-in. 100,000 people need 6 GB of disk under TMPDIR.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.processes import memory_mb
from kiosk.access.references import to_bytes
from kiosk.daemon.frames import pack_capture
from kiosk.daemon.protocol import people
from kiosk.daemon.protocol.admin import GetHealth, ListEvents
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.looks import Look
from kiosk.gallery.records import Consent, Group
from kiosk.matching.recognizer import Recognizer
from kiosk.simulation import stage
from tests.appliance import ADMIN, PASSPHRASE, Appliance

REPEATS = 7
FIRST_NAMES = ("Ada", "José", "Zoë", "Chidi", "Hana", "Søren", "Farah", "Goro")
Figures = Iterator[tuple[str, float]]


def took_ms(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return (time.perf_counter() - start) * 1000


def median_ms(work: Callable[[], object]) -> float:
    return statistics.median(took_ms(work) for _ in range(REPEATS))


def command_s(appliance: Appliance, *arguments: object, **env: str) -> float:
    start = time.perf_counter()
    done = appliance.kiosk(*arguments, **env)
    assert done.returncode == 0, done.stderr
    return time.perf_counter() - start


def name(number: int) -> str:
    return f"{FIRST_NAMES[number % len(FIRST_NAMES)]} Family{number * 7919 % 100_003}"


def enrol_many(gallery: Gallery, count: int) -> None:
    recognizer, rng = Recognizer(), np.random.default_rng(0)
    surface = recognizer.surface(stage.capture("ada", seed=1, frames=4))
    stored, template = surface.to_bytes(), recognizer.template(surface)
    consent = Consent(gallery.notices.current().version, gallery.now(), "written", ADMIN)
    gallery.groups.set(Group("staff", "Mon-Fri 08:00-18:00"), by=ADMIN)
    for start in range(0, count, 1000):
        with gallery.transaction():
            for number in range(start, min(count, start + 1000)):
                look = Look(stored, to_bytes(template + rng.normal(0, 1, template.shape)), recognizer.model_id)
                gallery.people.enrol(f"E{number}", consent, [look], name=name(number), card=str(number + 1))


def many_people(folder: Path, count: int) -> Figures:
    appliance = Appliance(folder, source="none")
    phrase = Gallery.create(appliance.paths, ADMIN, PASSPHRASE)
    with Gallery.open(appliance.paths) as gallery:
        enrol_many(gallery, count)
    yield "Gallery on disk, MB", (appliance.paths.state / "gallery.db").stat().st_size / 1e6
    try:
        start_ms = took_ms(appliance.start)
        yield "Daemon start to answering, s", start_ms / 1000
        yield "Daemon start to all templates loaded, s", (start_ms + took_ms(partial(_load, appliance))) / 1000
        yield from _requests(appliance)
        yield "Daemon's peak memory so far, MB", memory_mb(appliance.process.pid, "VmHWM")
        yield from _commands(appliance, folder, count, phrase)
    finally:
        appliance.stop()


def _load(appliance: Appliance) -> None:
    """A search has to wait for every template."""
    appliance.admin().call(people.TryCapture(pack_capture(stage.capture("ben", seed=1, frames=1))))


def _requests(appliance: Appliance) -> Figures:
    admin, frames = appliance.admin(), pack_capture(stage.capture("ben", seed=1, frames=4))
    steps = people.BeginEnrolment("new", "Ben"), people.RecordConsent("written"), people.AddCapture(frames)
    enrolling, erasing = [], []
    for _ in range(REPEATS):
        admin.call(GetHealth())  # waits for the last change to be taken in, as it would be between two people
        enrolling.append(sum(took_ms(partial(admin.call, step)) for step in (*steps, people.CommitEnrolment())))
        admin.call(GetHealth())
        erasing.append(took_ms(partial(admin.call, people.ErasePerson("new"))))
    admin.call(GetHealth())
    yield "Enrol from four frames, ms", statistics.median(enrolling)
    yield "Erase, ms", statistics.median(erasing)
    yield "Search by name, ms", median_ms(partial(admin.call, people.FindPeople("zoe family12")))
    yield "First page of everyone, ms", median_ms(partial(admin.call, people.FindPeople()))


def _commands(appliance: Appliance, folder: Path, count: int, phrase: str) -> Figures:
    run, backup, roster = partial(command_s, appliance), folder / "kiosk.backup", folder / "roster.csv"
    yield "`people list`, s", run("people", "list")
    yield "`people check`, s", run("people", "check")
    yield "`backup`, s", run("backup", backup)
    elsewhere = {"KIOSK_STATE": str(folder / "other"), "KIOSK_RECOVERY_PHRASE": phrase}
    yield "`restore` on another machine, s", run("restore", backup, **elsewhere)
    shutil.rmtree(folder / "other")
    yield "`restore --replace` under the daemon, s", run("restore", backup, "--replace")
    yield "`keys rotate`, s", run("keys", "rotate")
    rows = (f"R{number},{name(number)},staff,{10**7 + number},31/12/2040\n" for number in range(count))
    roster.write_text("id,name,groups,card,expires\n" + "".join(rows), encoding="utf-8")
    yield "`people import` of as many again: preview, s", run("people", "import", roster)
    yield "`people import --apply`, s", run("people", "import", roster, "--apply")


def long_trail(folder: Path, count: int) -> Figures:
    """An attempt a minute by one of 100 people. What the rare searches want lies at the very start."""
    appliance = Appliance(folder, source="none")
    Gallery.create(appliance.paths, ADMIN, PASSPHRASE)
    with Gallery.open(appliance.paths) as gallery:
        enrol_many(gallery, 100)
        first = gallery.now() - timedelta(minutes=count)
        with gallery.transaction():
            for number in range(count - gallery.audit.cursor):
                kind, at = "granted" if number % 20 else "refused", first + timedelta(minutes=number)
                gallery.audit.append(kind, "match", "The face matched", person=f"E{number % 100}", score=9, time=at)
    searches = {
        "Newest page": ListEvents(),
        "Oldest page": ListEvents(before=200),
        "One person": ListEvents(person="E7"),
        "One person, a rare kind": ListEvents(person="E7", kinds=["enrolled"]),
        "A rare kind": ListEvents(kinds=["enrolled"]),
        "The oldest day": ListEvents(until=first + timedelta(1)),
    }
    try:
        appliance.start()
        admin = appliance.admin()
        for label, request in searches.items():
            assert admin.call(request), label
            yield f"{label}, ms", median_ms(partial(admin.call, request))
        yield "`audit verify`, s", command_s(appliance, "audit", "verify")
        yield "`audit -o FILE.csv` of all, s", command_s(appliance, "audit", "-o", folder / "all.csv")
    finally:
        appliance.stop()


def table(title: str, measure: Callable[[Path, int], Figures], sizes: list[int]) -> None:
    rows = {title: [f"{size:,}" for size in sizes], "---": ["---"] * len(sizes)}
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for label, value in measure(Path(folder), size):
                rows.setdefault(label, []).append(f"{value:,.2f}" if label.endswith(", s") else f"{value:,.0f}")
    if sizes:
        print(*(f"| {' | '.join([label, *cells])} |" for label, cells in rows.items()), "", sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--people", type=int, nargs="*", default=[1000, 10_000])
    parser.add_argument("--entries", type=int, nargs="*", default=[100_000, 1_000_000])
    arguments = parser.parse_args()
    table("People", many_people, arguments.people)
    table("Audit entries", long_trail, arguments.entries)


if __name__ == "__main__":
    main()
