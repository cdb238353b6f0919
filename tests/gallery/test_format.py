"""Files that an earlier release wrote. If these fail, an upgrade would lose people: migrate, and keep the files."""

import json
import shutil
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from kiosk.access.lockout import Lockout
from kiosk.config.paths import Paths
from kiosk.face.surface import Surface
from kiosk.gallery.database import FORMAT
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.records import Group
from kiosk.gallery.restore import restore_new
from kiosk.gallery.transfer import receive_people
from tests.gallery.site import MODEL, OWNER, PASSPHRASE, ids, look


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, tmp_path):
    return shutil.copytree(Path(__file__).with_name("stored") / f"format-{request.param}", tmp_path / "stored")


@pytest.fixture
def phrases(stored):
    return json.loads((stored / "phrases.json").read_text())


def assert_holds_ada(gallery):
    ada = gallery.people.by_card("42")
    assert (ada.id, ada.name, ada.groups, gallery.people.check_pin("ada", "1234")) == (
        "ada",
        "Ada Núñez",
        ["staff"],
        True,
    )
    assert (ada.consent.time, ada.consent.method) == (datetime(2027, 3, 1, 9, tzinfo=UTC), "written")
    assert gallery.notices.version(ada.consent.notice_version).text == "We measure your face."
    assert gallery.groups.all() == [Group("staff", "Mon-Fri 08:00-18:00", [date(2027, 12, 25)])]
    assert gallery.looks.templates("ada", MODEL) == [look("ada").template]
    (surface,) = map(Surface.from_bytes, gallery.looks.surfaces("ada"))
    assert (surface.heights_mm[0, 0], surface.heights_mm[-1, -1], surface.frames) == (-2, 2, 4)


@pytest.mark.parametrize("opened_with", ["key", "phrase", "backup"])
def test_the_stored_example_still_opens(stored, phrases, opened_with, tmp_path):
    paths = Paths.under(tmp_path / "restored" if opened_with == "backup" else stored)
    if opened_with == "backup":
        restore_new(paths, stored / "kiosk.backup", lambda: phrases["recovery"])
    with Gallery.open(paths, phrase=phrases["recovery"] if opened_with == "phrase" else None) as gallery:
        assert_holds_ada(gallery)
        bob = gallery.people.get("bob")
        assert (bob.suspended, bob.expires, Lockout(gallery).standing("bob").failures) == (True, date(2030, 1, 31), 1)
        assert (ids(gallery), list(gallery.erased.all().values())) == (["ada", "bob"], [gallery.erased.mark("cy")])
        assert gallery.settings.get("overrides", dict[str, str]) == {"access.mode": "card+pin+face"}
        assert gallery.admins.sign_in(OWNER, PASSPHRASE).role == "owner"
        history = [(event.kind, event.score) for event in gallery.audit.find(person="ada")]
        assert history == [("exported", None), ("granted", 7.5), ("enrolled", None)]
        assert gallery.check() == gallery.audit.verify().problems == []


def test_the_stored_export_is_still_received(stored, phrases, gallery):
    assert receive_people(gallery, (stored / "ada.export").read_bytes(), phrases["export"], by=OWNER).added == 1
    assert_holds_ada(gallery)
