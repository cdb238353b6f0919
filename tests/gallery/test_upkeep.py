"""Set-up, backups, exports and keys from the command line, while a real daemon runs."""

import os
import pty
import select
import subprocess
from contextlib import closing

import pytest

from kiosk.config.paths import Paths
from kiosk.daemon.frames import pack_capture
from kiosk.daemon.protocol.people import TryCapture
from kiosk.gallery.errors import SignInRefused
from kiosk.gallery.gallery import Gallery
from kiosk.simulation import stage
from tests.appliance import KIOSK, PATIENCE_S, Appliance
from tests.gallery.commands import Commands
from tests.gallery.site import OWNER, PASSPHRASE, enrol, ids


def recognises(appliance, id, who):
    return appliance.admin().call(TryCapture(pack_capture(stage.capture(who, seed=2)), id)).accepted


def test_backup_and_restore_work_under_the_daemon(kiosk, appliance, tmp_path):
    appliance.enrol("1", "ada")
    appliance.enrol("2", card="2", pin="1234")
    (made,) = kiosk.records("backup", tmp_path / "backups", "--keep", 3)
    kiosk("people", "erase", "2")
    appliance.enrol("3", card="3", pin="1234")
    with Gallery.open(appliance.paths) as gallery, gallery.transaction():
        uid = gallery.people.member("1").uid
        gallery.vault.db.execute("UPDATE records SET body = x'00' WHERE kind = 'templates' AND name = ?", (uid,))
    check = kiosk.run("people", "check")
    assert (check.status, check.out) == (2, "the record of 1 is damaged\n")
    assert not recognises(appliance, "1", "ada")

    assert kiosk("restore", made["path"]) == "Restored 1 person; 1 erased since, not brought back\n"
    assert (kiosk.ids(), kiosk("people", "check"), recognises(appliance, "1", "ada")) == (["1", "3"], "", True)
    assert "1 not in the backup, dropped" in kiosk("restore", made["path"], "--replace")
    assert kiosk.ids() == ["1"]

    (appliance.paths.state / "gallery.db").unlink()
    assert "kiosk restore" in kiosk.refusal("people", "list")
    kiosk("restore", made["path"])
    appliance.enrol("4", card="4", pin="1234")
    appliance.kill()
    with Gallery.open(appliance.paths) as gallery:
        assert (ids(gallery), gallery.audit.verify().problems) == (["1", "4"], [])


def test_another_kiosk_takes_a_backup_or_chosen_people(kiosk, appliance, tmp_path):
    appliance.enrol("1", card="1", pin="1234")
    kiosk("backup", tmp_path / "kiosk.backup")
    appliance.enrol("2", "ben")
    (export,) = kiosk.records("people", "export", tmp_path / "ben.export", "2")
    assert "already exists" in kiosk.refusal("people", "export", export["path"], "1")
    with Appliance(tmp_path / "other", set_up=False, source="none") as other:
        there = {"KIOSK_STATE": other.paths.state}
        assert "KIOSK_RECOVERY_PHRASE" in kiosk.refusal("restore", tmp_path / "kiosk.backup", **there)
        assert "kiosk people receive" in kiosk.refusal("restore", export["path"], **there)
        kiosk("restore", tmp_path / "kiosk.backup", KIOSK_RECOVERY_PHRASE=appliance.recovery_phrase, **there)
        kiosk("people", "receive", export["path"], KIOSK_EXPORT_PHRASE=export["phrase"], **there)
        assert (kiosk.ids(**there), recognises(other, "2", "ben")) == (["1", "2"], True)


def test_keys_are_rotated_and_recovered_under_the_daemon(kiosk, appliance):
    appliance.enrol("1", card="1", pin="1234")
    (rotated,) = kiosk.records("keys", "rotate")
    appliance.enrol("2", card="2", pin="1234")
    (appliance.paths.state / "master.key").unlink()
    assert "kiosk keys recover" in kiosk.refusal("keys")
    assert "already a gallery" in kiosk.refusal("init")
    assert "not this gallery's" in kiosk.refusal("keys", "recover", KIOSK_RECOVERY_PHRASE=appliance.recovery_phrase)
    secrets = {"KIOSK_RECOVERY_PHRASE": rotated["recovery_phrase"], "KIOSK_NEW_PASSPHRASE": "a fresh passphrase"}
    kiosk("keys", "recover", "--owner", "nina", **secrets)
    assert kiosk.records("keys", "status") == [{"sealed_to": "file", "rotations": 1}]
    assert kiosk.ids(KIOSK_ADMIN="nina", KIOSK_PASSPHRASE="a fresh passphrase") == ["1", "2"]
    assert "whole" in kiosk("audit", "verify")


def test_without_the_daemon_an_owner_sits_out_the_wait(site, gallery, capsys, monkeypatch):
    for _ in range(5):
        with pytest.raises(SignInRefused):
            gallery.admins.sign_in(OWNER, "a wrong guess")
    monkeypatch.setattr("kiosk.gallery.failures.WAIT_S", 1)
    env = {"KIOSK_STATE": str(site.paths.state), "KIOSK_ADMIN": OWNER, "KIOSK_PASSPHRASE": PASSPHRASE}
    assert "Rotated" in Commands(env, capsys)("keys", "rotate")


def at_a_terminal(state, arguments, answers):
    """Types each answer after its prompt. Gives the exit status and all that the terminal showed."""
    ours, theirs = pty.openpty()
    env = {name: value for name, value in os.environ.items() if not name.startswith("KIOSK_")}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    process = subprocess.Popen(
        [*KIOSK, *arguments], env=env | {"KIOSK_STATE": state}, start_new_session=True, **streams
    )
    shown = b""
    with closing(os.fdopen(ours, "r+b", 0)) as terminal, closing(os.fdopen(theirs, "rb", 0)):
        for prompt, answer in answers:
            while not shown.endswith(prompt.encode()):
                assert select.select([terminal], [], [], PATIENCE_S)[0], shown
                shown += terminal.read(4096)
            terminal.write(f"{answer}\n".encode())
        status = process.wait(PATIENCE_S)
        while select.select([terminal], [], [], 0.2)[0]:
            shown += terminal.read(4096)
    return status, shown.decode()


def test_at_a_terminal_secrets_are_hidden_and_loss_is_asked_about(tmp_path):
    state, backup = str(tmp_path / "state"), str(tmp_path / "kiosk.backup")
    questions = [("first admin: ", OWNER), ("Passphrase: ", PASSPHRASE)]
    assert at_a_terminal(state, ["init"], [*questions, ("Again: ", "a slip")])[0] == 2
    status, shown = at_a_terminal(state, ["init"], [*questions, ("Again: ", PASSPHRASE)])
    assert status == 0 and PASSPHRASE not in shown
    (phrase,) = (line for line in shown.splitlines() if line.startswith("    "))
    assert at_a_terminal(state, ["backup", backup], [])[0] == 0
    with Gallery.open(Paths.under(state), phrase=phrase) as gallery:
        enrol(gallery, "ada")
        answers = [("Admin: ", OWNER), ("Passphrase: ", PASSPHRASE), ("[y/N] ", "")]
        assert (at_a_terminal(state, ["restore", backup, "--replace"], answers)[0], ids(gallery)) == (2, ["ada"])
