import os
import shutil
import subprocess

import pytest

from kiosk.gallery import keys
from kiosk.gallery.errors import Invalid, WrongKey
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.master import MasterKey
from kiosk.gallery.phrase import new_phrase, phrase_key
from tests.gallery.site import MODEL, OWNER, PASSPHRASE, enrol, ids, look


@pytest.mark.parametrize("key", [None, b"", b"short", bytes(32)])
def test_a_missing_or_wrong_key_never_gives_an_empty_gallery(site, key):
    enrol(site.gallery, "ada")
    site.gallery.close()
    key_file, before = site.paths.state / "master.key", site.file.read_bytes()
    key_file.unlink() if key is None else key_file.write_bytes(key)
    for opening in (site.open, lambda: keys.seal(site.paths)):
        with pytest.raises(WrongKey, match=r"master\.key.*kiosk keys recover"):
            opening()
    with pytest.raises(Invalid, match="already a gallery"):
        Gallery.create(site.paths, OWNER, PASSPHRASE)
    assert site.file.read_bytes() == before
    assert key_file.exists() == (key is not None)


def test_the_recovery_phrase_opens_the_gallery_without_its_key(site):
    enrol(site.gallery, "ada")
    key_file = site.paths.state / "master.key"
    old = key_file.read_bytes()
    key_file.unlink()
    with pytest.raises(WrongKey, match="not this gallery's"):
        site.open(phrase=new_phrase())
    with site.open(phrase=site.phrase) as gallery:
        keys.recover(gallery)
    assert site.restart().looks.templates("ada", MODEL) == [look("ada").template]
    key_file.write_bytes(old)
    with pytest.raises(WrongKey):
        site.open()


def test_rotation_retires_the_old_key_and_phrase(site, gallery):
    enrol(gallery, "ada")
    key_file = site.paths.state / "master.key"
    old_key, old_bodies = key_file.read_bytes(), [site.body("key", site.uid("ada"))]
    old_bodies += [body for (body,) in site.sql("SELECT body FROM slots")]
    with site.open() as second:
        phrase = keys.rotate(second, by=OWNER)
    enrol(gallery, "bob")  # open all the while, as the daemon's is
    assert (ids(gallery), gallery.check(), gallery.audit.verify().problems) == (["ada", "bob"], [], [])
    assert gallery.admins.sign_in(OWNER, PASSPHRASE).role == "owner"
    assert not any(body in site.on_disk() for body in old_bodies)
    site.open(phrase=phrase).close()
    key_file.write_bytes(old_key)
    for how in ({}, {"phrase": site.phrase}):
        with pytest.raises(WrongKey):
            site.open(**how)


def test_a_phrase_is_read_as_people_copy_it():
    words = ["legal", "winner", "thank", "year", "wave", "sausage", "worth", "useful", "legal", "winner", "thank"]
    words += ["yellow"]
    numbered = "\n".join(f"{number}. {word.upper()}," for number, word in enumerate(words, 1))
    assert phrase_key(numbered) == phrase_key(" ".join(word[:4] for word in words)) == phrase_key(" ".join(words))
    for wrong, cause in [(words[1:], "11 were"), (["leagl", *words[1:]], "word 1 "), (words[::-1], "out of order")]:
        with pytest.raises(WrongKey, match=cause):
            phrase_key(" ".join(wrong))


def test_a_service_takes_its_key_from_the_credential(site, tmp_path, monkeypatch):
    (site.paths.state / "master.key").rename(tmp_path / "master-key")
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    gallery = site.restart()
    with pytest.raises(WrongKey, match="cannot change its own key"):
        keys.rotate(gallery, by=OWNER)
    assert site.restart().check() == []


@pytest.mark.skipif(os.geteuid() or not shutil.which("systemd-creds"), reason="needs root and systemd-creds")
def test_a_sealed_key_is_rotated_and_recovered(site, tmp_path, monkeypatch):
    host_key = tmp_path / "host.secret"
    monkeypatch.setenv("SYSTEMD_CREDENTIAL_SECRET", str(host_key))
    monkeypatch.setattr("kiosk.gallery.master.TPM", tmp_path / "no-tpm")
    if subprocess.run(["systemd-creds", "setup"], capture_output=True).returncode:
        pytest.skip("systemd-creds cannot make a host key here")
    enrol(site.gallery, "ada")
    keys.seal(site.paths)
    assert not (site.paths.state / "master.key").exists()
    assert MasterKey(site.paths).read() not in site.on_disk()
    phrase = keys.rotate(site.restart(), by=OWNER)
    assert site.restart().sealed_to == "host"
    host_key.unlink()  # as on a new board
    with pytest.raises(WrongKey, match="kiosk keys recover"):
        site.open()
    with site.open(phrase=phrase) as gallery:
        keys.recover(gallery)
    assert ids(site.restart()) == ["ada"]
