"""Writes the stored example of a format. Run it once for each new format, and never replace an older example.

    python -m tests.gallery.example tests/gallery/stored/format-N

The people are made up, and the key and phrases beside the files protect nothing.
"""

import json
import sys
import tempfile
from datetime import date
from pathlib import Path
from shutil import copyfile

import numpy as np

from kiosk.access.lockout import Lockout
from kiosk.face import grid
from kiosk.face.surface import Surface
from kiosk.gallery import keys
from kiosk.gallery.backup import back_up
from kiosk.gallery.records import Group
from kiosk.gallery.transfer import export_people
from tests.gallery.site import OWNER, Site, enrol, look


def main(folder):
    folder.mkdir(parents=True)
    heights_mm = np.linspace(-2, 2, np.prod(grid.SHAPE)).reshape(grid.SHAPE)
    face = look("ada")._replace(surface=Surface(heights_mm, np.ones(grid.SHAPE), 1.5, 4, 6.0).to_bytes())
    with tempfile.TemporaryDirectory() as state:
        site = Site(state)
        gallery = site.gallery
        gallery.groups.set(Group("staff", "Mon-Fri 08:00-18:00", [date(2027, 12, 25)]), by=OWNER)
        gallery.notices.set("We measure your face.", by=OWNER)
        gallery.settings.set("overrides", {"access.mode": "card+pin+face"})
        enrol(gallery, "ada", [face], name="Ada Núñez", card="42", pin="1234", groups=["staff"])
        enrol(gallery, "bob", [], card="43", pin="4321", expires=date(2030, 1, 31), suspended=True)
        enrol(gallery, "cy")
        gallery.people.erase("cy", by=OWNER)
        Lockout(gallery).fail("bob")
        recovery = keys.rotate(gallery, by=OWNER)
        gallery.audit.append("granted", "match", "The face matched", person="ada", score=7.5)
        content, export = export_people(gallery, ["ada"], by=OWNER)
        back_up(gallery, folder / "kiosk.backup")
        gallery.close()
        for name in ("gallery.db", "master.key", "erased"):
            copyfile(site.paths.state / name, folder / name)
    (folder / "ada.export").write_bytes(content)
    (folder / "phrases.json").write_text(json.dumps({"recovery": recovery, "export": export}, indent=2) + "\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
