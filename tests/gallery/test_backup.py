import shutil
from datetime import date

import pytest

from kiosk.access.lockout import Lockout
from kiosk.config.paths import Paths
from kiosk.gallery import keys
from kiosk.gallery.backup import back_up, back_up_into
from kiosk.gallery.errors import Damaged, Invalid, WrongKey
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.phrase import new_phrase
from kiosk.gallery.records import Group, Merged
from kiosk.gallery.restore import restore_into, restore_new
from kiosk.gallery.transfer import export_people, receive_people
from tests.gallery.site import MODEL, OWNER, PASSPHRASE, enrol, ids, look, never_asked


@pytest.fixture
def backup(gallery, tmp_path):
    gallery.groups.set(Group("staff", "Mon 9-17"), by=OWNER)
    gallery.settings.set("mode", "face")
    enrol(gallery, "ada", card="1", pin="1234", groups=["staff"])
    enrol(gallery, "bob")
    back_up(gallery, tmp_path / "one.backup")
    return tmp_path / "one.backup"


def test_a_backup_restores_on_another_machine(site, backup, tmp_path):
    paths = Paths.under(tmp_path / "new")
    with pytest.raises(WrongKey, match="that phrase does not open"):
        restore_new(paths, backup, new_phrase)
    assert list(paths.state.iterdir()) == []
    assert restore_new(paths, backup, lambda: site.phrase) == Merged(2, 0, 0, [])
    with Gallery.open(paths) as gallery:
        assert gallery.people.get("ada") == site.gallery.people.get("ada")
        assert gallery.looks.templates("ada", MODEL) == [look("ada").template]
        assert gallery.admins.sign_in(OWNER, PASSPHRASE).role == "owner"
        assert (len(gallery.audit.find(person="ada")), gallery.audit.verify().problems) == (1, [])
    Gallery.open(paths, phrase=site.phrase).close()


def test_a_backup_merges_into_a_machine_that_was_just_set_up(site, backup, other):
    enrol(other.gallery, "cy")
    assert restore_into(other.gallery, backup, lambda: site.phrase, by=OWNER) == Merged(2, 0, 0, [])
    gallery = other.restart()
    assert (ids(gallery), gallery.check(), gallery.people.check_pin("ada", "1234")) == (["ada", "bob", "cy"], [], True)
    assert (gallery.groups.get("staff").hours, gallery.settings.get("mode", str)) == ("Mon 9-17", "face")


@pytest.mark.parametrize("how", ["merge", "replace", "gallery lost"])
def test_an_old_backup_does_not_bring_back_the_erased(site, gallery, backup, how):
    gallery.people.erase("ada", by=OWNER)
    for _ in range(2):
        if how == "gallery lost":
            site.gallery.close()
            site.file.unlink()
            merged = restore_new(site.paths, backup, never_asked)
        else:
            merged = restore_into(site.gallery, backup, never_asked, how == "replace", by=OWNER)
        assert (merged.erased, ids(site.restart())) == (1, ["bob"])
        assert {event.person for event in site.gallery.audit.find()} == {"bob", None}


def test_erasure_also_covers_an_earlier_record_that_a_restore_dropped(site, gallery, backup, tmp_path):
    enrol(gallery, "cy")
    back_up(gallery, tmp_path / "two.backup")
    restore_into(gallery, backup, never_asked, replace=True, by=OWNER)
    enrol(gallery, "cy")
    gallery.people.erase("cy", by=OWNER)
    restore_into(gallery, tmp_path / "two.backup", never_asked, by=OWNER)
    assert ids(gallery) == ["ada", "bob"]


def test_the_list_of_the_erased_can_be_taken_to_a_new_machine(site, gallery, backup, tmp_path):
    gallery.people.erase("ada", by=OWNER)
    paths = Paths.under(tmp_path / "new")
    paths.state.mkdir()
    shutil.copy(site.paths.state / "erased", paths.state)
    assert restore_new(paths, backup, lambda: site.phrase) == Merged(1, 0, 1, [])


def test_an_id_that_is_used_again_after_an_erasure_is_restored(site, gallery, backup, tmp_path):
    gallery.people.erase("ada", by=OWNER)
    enrol(gallery, "ada", name="Another Ada")
    back_up(gallery, tmp_path / "two.backup")
    assert restore_into(gallery, backup, never_asked, replace=True, by=OWNER) == Merged(0, 1, 1, [], dropped=1)
    restore_into(gallery, tmp_path / "two.backup", never_asked, by=OWNER)
    assert gallery.people.get("ada").name == "Another Ada"


def test_a_trial_erasure_on_a_new_machine_costs_the_backup_nobody(site, backup, other):
    enrol(other.gallery, "ada")
    other.gallery.people.erase("ada", by=OWNER)
    assert restore_into(other.gallery, backup, lambda: site.phrase, by=OWNER) == Merged(2, 0, 0, [])


def test_replace_brings_back_an_earlier_face_and_swapped_cards(gallery, backup):
    enrol(gallery, "bob", [look("someone else")], "replace")
    gallery.people.update("ada", by=OWNER, card="2")
    gallery.people.update("bob", by=OWNER, card="1")
    assert restore_into(gallery, backup, never_asked, replace=True, by=OWNER) == Merged(2, 0, 0, [])
    assert (gallery.looks.surfaces("bob"), gallery.people.by_card("1").id) == ([look("bob").surface], "ada")


def test_a_restore_mends_damage_and_undoes_nothing_else(site, gallery, backup):
    gallery.people.update("ada", by=OWNER, suspended=True, card="2")
    gallery.settings.set("mode", None)
    enrol(gallery, "cy")
    keys.rotate(gallery, by=OWNER)
    site.flip_bit("group", gallery.vault.blind("staff"))
    site.flip_bit("templates", site.uid("ada"))
    site.flip_bit("key", site.uid("bob"))
    assert restore_into(site.restart(), backup, never_asked, by=OWNER) == Merged(2, 0, 0, [])
    gallery = site.restart()
    assert (ids(gallery), gallery.check(), gallery.settings.get("mode", str)) == (["ada", "bob", "cy"], [], None)
    assert gallery.people.by_card("2").suspended and gallery.people.by_card("1") is None


def test_replace_goes_back_but_keeps_admins_limits_and_history(site, gallery, backup):
    gallery.people.update("ada", by=OWNER, name="Wrong")
    gallery.admins.update(OWNER, passphrase="a newer passphrase", by=OWNER)
    Lockout(gallery).fail("ada")
    enrol(gallery, "cy")
    with site.open() as second:
        restore_into(second, backup, never_asked, replace=True, by=OWNER)
    assert (ids(gallery), gallery.people.get("ada").name) == (["ada", "bob"], "Person ada")
    assert [event.kind for event in gallery.audit.find(person="ada")] == ["changed", "enrolled"]
    assert Lockout(gallery).standing("ada").failures == 1
    assert gallery.admins.sign_in(OWNER, "a newer passphrase")


def test_a_cut_or_altered_backup_changes_nothing(site, gallery, backup):
    content, cursor = backup.read_bytes(), gallery.audit.cursor
    places = [*range(0, len(content), len(content) // 25), 8, 10, len(content) - 32, len(content) - 1]
    for place in places:
        for bad in (content[:place], content[:place] + bytes([content[place] ^ 1]) + content[place + 1 :]):
            backup.write_bytes(bad)
            with pytest.raises((Damaged, WrongKey), match=r"one\.backup"):
                restore_into(gallery, backup, lambda: site.phrase, replace=True, by=OWNER)
    assert (ids(gallery), gallery.audit.cursor) == (["ada", "bob"], cursor)
    assert not list(site.paths.state.glob("*partial*"))


def test_a_backup_overwrites_only_a_backup(site, gallery, backup):
    back_up(gallery, backup)
    assert gallery.last_backup == site.wall
    with pytest.raises(Invalid, match="not a backup"):
        back_up(gallery, site.paths.state / "master.key")


def test_old_backups_go_unless_someone_is_damaged(site, gallery, tmp_path):
    folder, made = tmp_path / "backups", []
    enrol(gallery, "ada")
    for days in (1, 1, 1, -900):  # the last with a wrong clock
        site.wait(days=days)
        made.append(back_up_into(gallery, folder, keep=2))
        (folder / "notes.txt").touch()
    assert set(folder.iterdir()) == {*made[2:], folder / "notes.txt"}
    site.flip_bit("surfaces", site.uid("ada"))
    site.wait(days=1000)
    back_up_into(gallery, folder, keep=1)
    assert len(list(folder.glob("*.backup"))) == 3


def test_chosen_people_move_to_another_kiosk(gallery, backup, other):
    content, phrase = export_people(gallery, ["ADA"], by=OWNER)
    assert b"Person ada" not in content and look("ada").surface[:16] not in content
    with pytest.raises(WrongKey):
        receive_people(other.gallery, content, new_phrase(), by=OWNER)
    with pytest.raises(Damaged, match="kiosk restore"):
        receive_people(other.gallery, backup.read_bytes(), phrase, by=OWNER)
    assert receive_people(other.gallery, content, phrase, by=OWNER) == Merged(1, 0, 0, [])
    assert receive_people(other.gallery, content, phrase, by=OWNER) == Merged(0, 1, 0, [])
    there = other.restart()
    assert there.people.search()[0] == [gallery.people.get("ada")]
    assert (there.looks.surfaces("ada"), there.groups.all()) == ([look("ada").surface], gallery.groups.all())
    for kiosk in (there, gallery):
        kiosk.people.erase("ada", by=OWNER)
        assert receive_people(kiosk, content, phrase, by=OWNER) == Merged(0, 0, 1, [])


def test_an_arrival_never_takes_a_card_or_expires_early(site, gallery, backup, other):
    other.run_for(400)
    site.wall = other.wall
    gallery.people.update("bob", by=OWNER, expires=date(2030, 1, 1))
    enrol(other.gallery, "cy", card="01")
    merged = receive_people(other.gallery, *export_people(gallery, ["ada", "bob"], by=OWNER), by=OWNER)
    assert merged.problems == ["ada was left out: their card now belongs to cy"]
    assert (other.run_for(300), ids(other.gallery)) == ([], ["bob", "cy"])
