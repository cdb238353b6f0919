import stat
import threading

import pytest

from kiosk.access.lockout import Lockout
from kiosk.gallery.backup import back_up
from kiosk.gallery.errors import Damaged, Invalid
from kiosk.gallery.records import Group
from tests.gallery.site import MODEL, OWNER, PASSPHRASE, enrol, ids, look


def test_nothing_personal_is_readable_on_disk(site, gallery):
    gallery.groups.set(Group("night-porters"), by=OWNER)
    enrol(gallery, "E-77123", name="Zelda Quixote", card="99887766", pin="43214321", groups=["night-porters"])
    gallery.audit.append("refused", "no_match", "The face did not match", person="E-77123", score=1.5)
    Lockout(gallery).fail("typed-by-a-stranger")
    gallery.settings.set("site", "Baker Street")
    back_up(gallery, site.paths.state / "copy.backup")
    words = "E-77123 Zelda Quixote 99887766 43214321 night-porters no_match refused written typed-by Baker"
    secrets = [word.encode() for word in [*words.split(), OWNER, PASSPHRASE, site.phrase]]
    secrets += [look("E-77123").surface[:16], look("E-77123").template[:16]]
    disk = site.on_disk().lower()
    assert [secret for secret in secrets if secret.lower() in disk] == []
    modes = {stat.S_IMODE(path.stat().st_mode) for path in site.paths.state.iterdir()}
    assert (stat.S_IMODE(site.paths.state.stat().st_mode), modes) == (0o700, {0o600})


@pytest.mark.parametrize("kind", ["key", "person", "surfaces", "templates"])
@pytest.mark.parametrize("harm", ["altered", "swapped", "another kind", "cut", "text", "deleted"])
def test_a_harmed_record_is_named_and_never_matched(site, gallery, kind, harm):
    for id in ("ada", "bob"):
        enrol(gallery, id, card=f"{id}1")
    ada, bob = site.uid("ada"), site.uid("bob")
    if harm == "altered":
        site.flip_bit(kind, ada)
    elif harm == "deleted":
        site.sql("DELETE FROM records WHERE kind = ? AND name = ?", kind, ada)
    else:
        another_kind = site.body("templates" if kind == "surfaces" else "surfaces", ada)
        bodies = {"swapped": site.body(kind, bob), "another kind": another_kind, "cut": b"\1", "text": "hello"}
        site.set_body(kind, ada, bodies[harm])
    gallery = site.restart()
    if kind != "surfaces":  # which no match reads
        assert gallery.looks.templates("ada", MODEL) == []
    assert gallery.check() == ["the record of ada is damaged"]
    assert gallery.people.get("ada") is gallery.people.by_card("ada1") is None
    assert gallery.looks.all_templates(MODEL) == (["bob"], look("bob").template)
    gallery.people.erase("ada", by=OWNER)
    enrol(gallery, "ada")
    assert site.restart().check() == []


def test_a_record_made_unreadable_as_text_spoils_no_other(site, gallery):
    for id in ("ada", "bob"):
        enrol(gallery, id)
    site.sql("UPDATE records SET body = CAST(body AS TEXT) WHERE name = ? AND kind != 'label'", site.uid("ada"))
    assert ids(site.restart()) == ["bob"]
    assert site.gallery.people.damaged == ["ada"]


def test_a_broken_page_spoils_only_the_record_on_it(site, gallery):
    for id in ("ada", "bob"):
        enrol(gallery, id, [look(id, 15_000)])
    middle = site.body("surfaces", site.uid("ada"))[6000:6016]
    gallery.close()
    content = bytearray(site.file.read_bytes())
    content[content.index(middle) // 4096 * 4096] ^= 0x40  # a long record's page starts with the number of its next
    site.file.write_bytes(content)
    assert site.restart().check() == ["the record of ada is damaged"]
    assert site.gallery.looks.all_templates(MODEL)[0] == ["bob"]


def test_a_damaged_person_is_not_silently_enrolled_over(site, gallery):
    enrol(gallery, "ada")
    site.flip_bit("person", site.uid("ada"))
    with pytest.raises(Damaged, match="record of ADA is damaged"):
        enrol(gallery, "ADA")


def test_a_damaged_setting_never_reads_as_the_default(site, gallery):
    gallery.settings.set("overrides", {"access.mode": "card+pin+face"})
    assert gallery.settings.get("overrides", dict[str, str]) == {"access.mode": "card+pin+face"}
    site.flip_bit("setting", gallery.vault.blind("overrides"))
    with pytest.raises(Damaged):
        gallery.settings.get("overrides", dict[str, str])


@pytest.mark.parametrize("content", [b"", b"not a database" * 100])
def test_a_ruined_file_is_refused_and_left_alone(site, content):
    site.gallery.close()
    site.file.write_bytes(content)
    with pytest.raises(Damaged, match="kiosk restore"):
        site.open()
    assert site.file.read_bytes() == content


def test_a_later_format_is_refused(site):
    site.sql("PRAGMA user_version = 2")
    with pytest.raises(Damaged, match=r"format 2.*upgrade"):
        site.open()


def test_a_transaction_that_fails_leaves_no_trace(gallery):
    cursor, epoch = gallery.audit.cursor, gallery.epoch
    with pytest.raises(Invalid), gallery.transaction():
        enrol(gallery, "ada", card="1")
        enrol(gallery, "bob", card="1")
    assert (ids(gallery), gallery.audit.cursor) == ([], cursor)
    assert gallery.epoch != epoch


def test_threads_and_connections_share_one_chain(site, gallery):
    with site.open() as second:
        threads = [
            threading.Thread(target=lambda g=g, n=n: [enrol(g, f"{n}-{i}") for i in range(10)])
            for n, g in enumerate([gallery, gallery, second])
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        assert len(gallery.people) == len(second.people) == 30
    assert gallery.audit.verify().problems == []


def test_a_new_model_derives_templates_from_the_surfaces(site, gallery):
    enrol(gallery, "ada")
    enrol(gallery, "ada", [look("glasses")], "add_look")
    enrol(gallery, "bob", [], card="7", pin="1234")
    assert (gallery.looks.templates("ada", "second"), gallery.looks.stale("second")) == ([], ["ada"])
    gallery.looks.rederive(["ada"], "second", lambda surface: surface[:8])
    gallery = site.restart()
    assert gallery.looks.templates("ada", "second") == [look("ada").surface[:8], look("glasses").surface[:8]]
    assert gallery.looks.templates("ada", MODEL) == gallery.looks.stale("second") == []


def test_looks_from_two_models_are_never_used_together(gallery):
    enrol(gallery, "ada")
    enrol(gallery, "ada", [look("glasses")._replace(model="second")], "add_look")
    assert gallery.looks.stale(MODEL) == gallery.looks.stale("second") == ["ada"]
