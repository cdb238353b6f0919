"""Kills a process at a random point in its work, and checks the gallery. It forks, so it runs apart from pytest.

python -m tests.gallery.crashes FOLDER KILLS
"""

import json
import os
import random
import signal
import sys
import time
from collections import Counter
from pathlib import Path

from kiosk.gallery import keys
from kiosk.gallery.backup import back_up
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.restore import restore_into, restore_new
from tests.gallery.site import MODEL, OWNER, Site, enrol, ids, look, never_asked

SURFACE_BYTES = 15_000
WORK = ("enrol", "erase", "rotate", "restore", "enrol", "erase", "rotate", "restore anew")


def work(paths, what, person, backup, tell):
    if what == "restore anew":
        tell(b"<")
        restore_new(paths, backup, never_asked)
        tell(b">")
        return
    with Gallery.open(paths) as gallery:
        tell(b"<")
        if what == "enrol":
            enrol(gallery, person, [look(person, SURFACE_BYTES)])
        elif what == "erase":
            gallery.people.erase(person, by=OWNER)
        elif what == "rotate":
            keys.rotate(gallery, by=OWNER)
        else:
            restore_into(gallery, backup, never_asked, replace=True, by=OWNER)
        tell(b">")


def run(arguments, kill_after_s):
    """Whether the work was acknowledged, and how long it ran."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        work(*arguments, lambda mark: os.write(writer, mark))
        os._exit(0)
    os.close(writer)
    assert os.read(reader, 1) == b"<"
    started = time.perf_counter()
    if kill_after_s is not None:
        time.sleep(kill_after_s)
        os.kill(child, signal.SIGKILL)
    acknowledged = os.read(reader, 1) == b">"
    took_s = time.perf_counter() - started
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) in (0, -signal.SIGKILL)
    os.close(reader)
    return acknowledged, took_s


def whole(paths):
    with Gallery.open(paths) as gallery:
        assert gallery.vault.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert gallery.check() == gallery.audit.verify().problems == []
        for person in ids(gallery):
            assert gallery.looks.templates(person, MODEL) == [look(person, SURFACE_BYTES).template]
        return set(ids(gallery))


def main(folder, kills):
    rng, site, backup = random.Random(5), Site(folder / "state"), folder / "kiosk.backup"
    people = {f"first-{number}" for number in range(6)}
    for person in people:
        enrol(site.gallery, person, [look(person, SURFACE_BYTES)])
    back_up(site.gallery, backup)
    site.gallery.close()
    backed_up, usual_s, killed, turn = set(people), {}, Counter(), 0
    while killed.total() < kills:  # only a kill that lands before the acknowledgement counts
        what, turn = WORK[turn % len(WORK)], turn + 1
        if len(people) < 4:
            what = "enrol"
        person = rng.choice(sorted(people)) if what == "erase" else f"new-{turn}"
        if what == "restore anew" or turn % 20 == 0:
            with Gallery.open(site.paths) as gallery:
                back_up(gallery, backup)
            backed_up = set(people)
        if what == "restore anew":
            site.file.unlink()
        after = {"enrol": people | {person}, "erase": people - {person}, "restore": backed_up}.get(what, people)
        delay_s = rng.uniform(0, usual_s[what]) if what in usual_s else None
        acknowledged, took_s = run((site.paths, what, person, backup), delay_s)
        # Track the work's length as the machine's load changes, so that kills reach its very end.
        usual_s[what] = usual_s[what] * (0.85 if acknowledged else 1.05) if what in usual_s else took_s
        killed[what] += not acknowledged
        if what == "restore anew" and not site.file.exists():
            assert not acknowledged
            restore_new(site.paths, backup, never_asked)
        found = whole(site.paths)
        assert found == after or (found == people and not acknowledged), (what, found, people)
        if what == "erase" and person not in found:
            backed_up = backed_up - {person}
        people = found
    print(json.dumps(killed))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
