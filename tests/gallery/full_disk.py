"""Does each kind of work with less and less missing room, until it succeeds. Each failure must change nothing.

python -m tests.gallery.full_disk FOLDER fill     on a small file system of its own, which it fills
python -m tests.gallery.full_disk FOLDER limit    anywhere, with a limit on the size of files
"""

import os
import resource
import sys
from contextlib import contextmanager
from pathlib import Path

from kiosk.gallery import keys
from kiosk.gallery.backup import back_up
from kiosk.gallery.errors import StorageFault
from kiosk.gallery.restore import restore_into
from tests.gallery.site import OWNER, Site, enrol, ids, look, never_asked


@contextmanager
def fill(folder, room):
    disk = os.statvfs(folder)
    (folder / "filler").write_bytes(bytes(max(0, disk.f_bavail * disk.f_frsize - room)))
    try:
        yield
    finally:
        (folder / "filler").unlink()


@contextmanager
def limit(folder, room):
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, usual[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)


def main(folder, shortage):
    site, backup = Site(folder / "state"), folder / "kiosk.backup"
    for person in ("ada", "bob"):
        enrol(site.gallery, person, [look(person, 15_000)])
    back_up(site.gallery, backup)
    steps = [
        (lambda gallery: enrol(gallery, "cy", [look("cy", 15_000)]), ["ada", "bob", "cy"]),
        (lambda gallery: gallery.people.erase("bob", by=OWNER), ["ada", "cy"]),
        (lambda gallery: keys.rotate(gallery, by=OWNER), ["ada", "cy"]),
        (lambda gallery: restore_into(gallery, backup, never_asked, replace=True, by=OWNER), ["ada"]),
        (lambda gallery: back_up(gallery, backup), ["ada"]),
    ]
    for step, after in steps:
        before = ids(site.gallery)
        for room in range(0, 1_000_000, 8192):
            try:
                with shortage(folder, room):
                    step(site.gallery)
                break
            except StorageFault as fault:
                assert "space" in str(fault) or "too large" in str(fault), fault
                assert ids(site.gallery) == before  # it goes on working without a restart
                assert ids(site.restart()) == before
                assert site.gallery.check() == site.gallery.audit.verify().problems == []
        assert room > 0
        assert (ids(site.restart()), site.gallery.check(), site.gallery.audit.verify().problems) == (after, [], [])
    assert restore_into(site.gallery, backup, never_asked, by=OWNER).kept == 1
    print("whole")


if __name__ == "__main__":
    main(Path(sys.argv[1]), {"fill": fill, "limit": limit}[sys.argv[2]])
