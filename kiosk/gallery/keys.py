"""Changing the master key. At every step, the key that is stored opens the gallery that is stored."""

from kiosk.config.paths import Paths
from kiosk.gallery.crypto import new_key
from kiosk.gallery.files import exclusive
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.master import MasterKey
from kiosk.gallery.phrase import new_phrase, phrase_key
from kiosk.gallery.vault import PERSONAL_KINDS, place


def seal(paths: Paths) -> None:
    """Has systemd keep the master key. An existing gallery never gets a new key this way."""
    if Gallery.exists(paths):
        Gallery.open(paths).close()
    MasterKey(paths).seal()


def rotate(gallery: Gallery, *, by: str) -> str:
    """A new master key, gallery key, audit key and recovery phrase, which is returned. People's keys are rewrapped."""
    vault, phrase = gallery.vault, new_phrase()
    with exclusive(gallery.paths.state):
        master = _new_master(gallery)
        with vault.writing():
            old = vault.cipher
            query = f"SELECT rowid, kind, CAST(name AS BLOB), body FROM records WHERE kind NOT IN {PERSONAL_KINDS}"
            rows = vault.db.execute(query).fetchall()
            keyring = vault.keyring.rotated(gallery.audit.cursor + 1)
            vault.db.execute("DELETE FROM slots")
            vault.use(keyring)
            gallery.add_slot("recovery", phrase_key(phrase))
            gallery.add_slot("master", master)
            for row, kind, name, body in rows:
                if (plain := old.open(place(kind, name), body)) is not None:
                    sealed = vault.cipher.seal(place(kind, name), plain)
                    vault.db.execute("UPDATE records SET body = ? WHERE rowid = ?", (sealed, row))
            gallery.audit.append("keys", "rotated", "Keys rotated", admin=by)
            vault.scrub()
    return phrase


def recover(gallery: Gallery) -> None:
    """Gives a gallery that was opened with its phrase a new master key."""
    with exclusive(gallery.paths.state):
        master = _new_master(gallery)
        with gallery.transaction():
            only_master(gallery, master)
            gallery.audit.append("keys", "recovered", "Opened with the recovery phrase; new master key")


def only_master(gallery: Gallery, master: bytes) -> None:
    gallery.vault.db.execute("DELETE FROM slots WHERE name = 'master'")
    gallery.add_slot("master", master)
    gallery.vault.scrub()


def _new_master(gallery: Gallery) -> bytes:
    master = new_key()
    with gallery.transaction():
        gallery.add_slot("master", master)
    MasterKey(gallery.paths).write(master)
    return master
