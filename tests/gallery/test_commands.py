"""An admin's daily commands, against a real daemon."""

import csv
import json
import stat

from kiosk.access.lockout import Lockout
from kiosk.gallery.gallery import Gallery
from tests.appliance import ADMIN

ROSTER = "Staff\n\nEmployee ID;Name;Group;Badge;Valid until\n1;José Núñez;staff;4242;31/12/2040\n2;Bo;stuff;;\n"


def test_a_person_from_the_roster_to_their_erasure(kiosk, appliance, tmp_path):
    roster = tmp_path / "roster.csv"
    roster.write_bytes(ROSTER.encode("cp1252"))
    kiosk("groups", "set", "staff")
    preview = kiosk.run("people", "import", roster)
    assert "José Núñez  staff   4242  2040-12-31" in preview.out and kiosk.ids() == []
    assert "1 added, 0 updated, 0 unchanged, 1 bad; line 5" in kiosk.refusal("people", "import", roster, "--apply")
    assert "not enrolled" in kiosk("people", "list", "nunez")

    kiosk("enroll", "1", "--consent", "written", "--no-face", "--pin", KIOSK_PIN="2468")
    (person,) = kiosk.records("people", "set", "1", "--name", "José King", "--groups", "none", "--expires", "none")
    assert (person["name"], person["groups"], person["expires"], person["card"]) == ("José King", [], None, "4242")
    assert json.loads(kiosk("people", "--json", "show", "1")) == person
    assert "nothing to change" in kiosk.refusal("people", "set", "1")
    assert "suspended" in kiosk("people", "suspend", "1")
    assert "card and PIN" in kiosk("people", "resume", "1")

    with Gallery.open(appliance.paths) as gallery, gallery.transaction():
        for _ in range(50):
            Lockout(gallery).fail("1")
    assert "disabled" in kiosk("people", "show", "1")
    assert "disabled" not in kiosk("people", "unlock", "1")
    assert "allowed again" in kiosk("people", "unlock", "--kiosk")

    report = kiosk("people", "report", "1")
    assert all(words in report for words in ("José King", "written", "Suspended, by olive")) and "2468" not in report
    kiosk("people", "erase", "1")
    assert "nobody has the ID" in kiosk.refusal("people", "erase", "1")
    assert kiosk.ids() == [] and "José" not in kiosk("audit") + appliance.log.read_text()


def test_groups_are_changed_a_part_at_a_time(kiosk):
    kiosk("groups", "set", "Staff", "--hours", "Mon-Fri 8am-6pm", "--holiday", "2040-12-24..26 Dec 2040")
    kiosk("groups", "set", "staff", "--until", "31.12.2041", "--no-holiday", "2040-12-25")
    for option, value, cause in [
        ("--hours", "9-5", "two things"),
        ("--hours", "", "always"),
        ("--from", "2042-01-01", "before its first"),
        ("--holiday", "2040-02-02..2040-02-01", "must follow"),
    ]:
        assert cause in kiosk.refusal("groups", "set", "staff", option, value)
    (group,) = kiosk.records("groups")
    assert list(group.values()) == ["Staff", "Mon-Fri 8am-6pm", ["2040-12-24", "2040-12-26"], None, "2041-12-31"]
    kiosk("groups", "remove", "STAFF")
    assert kiosk.records("groups", "list") == []


def test_admins_have_only_the_rights_of_their_role(kiosk, appliance):
    appliance.enrol("1", card="1", pin="1234")
    eve = {"KIOSK_ADMIN": "eve", "KIOSK_PASSPHRASE": "eve's first words"}
    kiosk("admins", "add", "eve", "--role", "auditor", KIOSK_NEW_PASSPHRASE=eve["KIOSK_PASSPHRASE"])
    kiosk("audit", **eve)
    for command in (["people", "erase", "1"], ["admins", "role", "eve", "owner"], ["keys", "rotate"], ["restore", "x"]):
        assert "auditor" in kiosk.refusal(*command, **eve)
    kiosk("admins", "passphrase", "eve", KIOSK_NEW_PASSPHRASE="eve's second words", **eve)
    assert "wrong admin name or passphrase" in kiosk.refusal("people", **eve)
    kiosk("admins", "role", "eve", "enroller")
    kiosk("people", "erase", "1", **eve | {"KIOSK_PASSPHRASE": "eve's second words"})
    assert "only owner" in kiosk.refusal("admins", "remove", ADMIN)
    kiosk("admins", "remove", "eve")
    assert kiosk.records("admins") == [{"name": ADMIN, "role": "owner"}]


def test_the_audit_trail_is_filtered_exported_and_verified(kiosk, appliance, tmp_path, monkeypatch):
    monkeypatch.setattr("kiosk.cli.commands.audit.PAGE", 2)
    for id, name in [("1", "=1+1"), ("2", "Zoë \x1b[2J"), ("3", "Cy")]:
        appliance.enrol(id, name=name, card=id, pin="1234")
    enrolled = kiosk.records("audit", "--kind", "enrolled", "--admin", ADMIN, "--since", "2020-01-01")
    assert [event["person"] for event in enrolled] == ["3", "2", "1"]
    assert kiosk.records("audit", "--kind", "enrolled", "--limit", 1) == enrolled[:1]
    assert "Zoë \\x1b[2J (2)" in kiosk("audit", "--person", "2")
    assert kiosk.run("audit", "--until", "2020-01-01") == (0, "", "No entry matches.\n")

    for name in ("trail.csv", "trail.json"):
        kiosk("audit", "--kind", "enrolled", "-o", tmp_path / name)
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == 0o600
    assert json.loads((tmp_path / "trail.json").read_text()) == enrolled
    rows = list(csv.DictReader((tmp_path / "trail.csv").read_text("utf-8-sig").splitlines()))
    assert [row["name"] for row in rows] == ["Cy", "Zoë \\x1b[2J", "'=1+1"]
    (tmp_path / "link").symlink_to(tmp_path / "trail.csv")
    assert "plain file" in kiosk.refusal("audit", "-o", tmp_path / "link")

    (verified,) = kiosk.records("audit", "verify")
    assert "whole" in kiosk("audit", "verify", "--head", verified["head"][:16].upper())
    assert "older gallery" in kiosk.refusal("audit", "verify", "--head", "0" * 16)
    with Gallery.open(appliance.paths) as gallery, gallery.transaction():
        gallery.vault.db.execute("DELETE FROM audit WHERE entry = 3")
    assert "entry 3 is missing" in kiosk.refusal("audit", "verify")
