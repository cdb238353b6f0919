"""A gallery in a folder, with clocks that a test moves. Surfaces and templates are made-up bytes."""

import sqlite3
from contextlib import closing
from datetime import UTC, datetime, timedelta
from hashlib import shake_256

from kiosk.config.paths import Paths
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.looks import Look
from kiosk.gallery.records import Consent

OWNER, PASSPHRASE, MODEL = "olive", "correct horse battery staple", "first-model"


def look(seed, size=600):
    surface = shake_256(f"surface {seed}".encode()).digest(size)
    return Look(surface, shake_256(surface).digest(64), MODEL)


def enrol(gallery, id, looks=None, purpose="new", **changes):
    consent = Consent(gallery.notices.current().version, gallery.now(), "written", OWNER)
    name = {"name": f"Person {id}"} if purpose == "new" else {}
    return gallery.people.enrol(id, consent, [look(id)] if looks is None else looks, purpose, **name | changes)


def ids(gallery):
    return sorted(person.id for person in gallery.people.search(limit=10**6)[0])


def never_asked():
    raise AssertionError("the phrase should not be needed")


class Site:
    def __init__(self, folder):
        self.paths = Paths.under(folder)
        self.file = self.paths.state / "gallery.db"
        self.wall, self.elapsed_s = datetime(2027, 3, 1, 9, tzinfo=UTC), 0.0
        self.phrase = Gallery.create(self.paths, OWNER, PASSPHRASE, lambda: self.wall)
        self.gallery = self.open()

    def open(self, **how):
        return Gallery.open(self.paths, lambda: self.wall, lambda: self.elapsed_s, **how)

    def restart(self):
        self.gallery.close()
        self.gallery = self.open()
        return self.gallery

    def wait(self, **span):
        self.wall += timedelta(**span)
        self.elapsed_s += timedelta(**span).total_seconds()

    def run_for(self, days, unseen_days=365):
        """As the daemon does. Gives those who were erased."""
        erased = []
        with self.gallery.transaction():
            for _ in range(days):
                self.wait(days=1)
                erased += self.gallery.people.expire(unseen_days)
        return erased

    def on_disk(self):
        # The files are read while SQLite has them open, so that its log is seen too.
        return b"".join(path.read_bytes() for path in self.paths.state.iterdir() if path.is_file())

    def sql(self, statement, *values):
        """Changes the file as something other than the product might."""
        with closing(sqlite3.connect(self.file)) as db, db:
            return db.execute(statement, values).fetchall()

    def uid(self, id):
        with self.gallery.vault.reading():
            return self.gallery.people.member(id).uid

    def body(self, kind, name):
        return self.sql("SELECT body FROM records WHERE kind = ? AND name = ?", kind, name)[0][0]

    def set_body(self, kind, name, body):
        self.sql("UPDATE records SET body = ? WHERE kind = ? AND name = ?", body, kind, name)

    def flip_bit(self, kind, name):
        body = self.body(kind, name)
        self.set_body(kind, name, body[:14] + bytes([body[14] ^ 1]) + body[15:])
