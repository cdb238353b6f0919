"""Sealed records in transactions, safe across threads and processes."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

from msgspec import msgpack

from kiosk.gallery.crypto import Cipher, blind
from kiosk.gallery.database import BUSY_MS, connect, faults, identity
from kiosk.gallery.errors import Damaged
from kiosk.gallery.keyring import Keyring

T = TypeVar("T")
PERSONAL_KINDS = ("person", "surfaces", "templates")  # sealed with the person's key; the rest with the gallery's
decoder = cache(msgpack.Decoder)


class Vault:
    """A record's body is sealed MessagePack, bound to `kind`, a zero byte and `name`.

    `name` is random (a person), blinded (an admin, a group) or a number, and never something that a user typed.
    """

    def __init__(self, path: Path, unlock: Callable[[list[bytes]], Keyring], live: bool = True) -> None:
        self.path = path
        self.epoch = 0  # rises when what callers remember may be stale: another process wrote, or a write was undone
        self._unlock = unlock
        self._lock = threading.RLock()
        self._slots: list[bytes] | None = None
        self._data_version = None
        self._after_commit: list[Callable[[], None]] = []
        self._must_scrub = live  # the last run may have been killed between an erasure and its scrub
        self._file, self.db = identity(path), connect(path, live)
        try:
            with self.reading():
                pass
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        with self._lock:
            self.db.close()

    def reading(self) -> AbstractContextManager[None]:
        """One consistent view."""
        return self._transaction("BEGIN")

    def writing(self) -> AbstractContextManager[None]:
        """All or nothing, and on the disk when the outermost block ends."""
        return self._transaction("BEGIN IMMEDIATE")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._lock, faults(self.path):
            if self.db.in_transaction:
                yield
                return
            self._follow_file()
            changes = self.db.total_changes
            self.db.execute(begin)
            try:
                self._catch_up()
                yield
                # SQLite refuses to commit even a read that has met a broken page.
                self.db.execute("ROLLBACK" if self.db.total_changes == changes else "COMMIT")
            except BaseException:
                self.db.rollback()
                self._after_commit.clear()
                if self.db.total_changes != changes:
                    self._data_version = None
                raise
            while self._after_commit:
                self._after_commit.pop()()
            if self._must_scrub:
                self._scrub()

    def _follow_file(self) -> None:
        """SQLite would go on writing to a file that was deleted or replaced, and lose all of it."""
        if (file := identity(self.path)) != self._file:
            former, self.db = self.db, connect(self.path)
            self._file, self._data_version = file, None
            former.close()

    def _catch_up(self) -> None:
        version = self.db.execute("PRAGMA data_version").fetchone()[0]
        if version != self._data_version:
            slots = [body for (body,) in self.db.execute("SELECT body FROM slots ORDER BY rowid")]
            if slots != self._slots:
                self.use(self._unlock(slots))
                self._slots = slots
            self._data_version = version
            self.epoch += 1

    def use(self, keyring: Keyring) -> None:
        self.keyring, self.cipher, self._slots = keyring, Cipher(keyring.key), None

    def after_commit(self, action: Callable[[], None]) -> None:
        if action not in self._after_commit:
            self._after_commit.append(action)

    def scrub(self) -> None:
        """Once this transaction ends, leave no copy of what it deleted in the file or its log."""
        self._must_scrub = True

    def _scrub(self) -> None:
        # A backup in progress or a full disk can put this off. It is then tried again after each transaction.
        self.db.execute("PRAGMA busy_timeout = 0")
        with suppress(sqlite3.OperationalError):
            self._must_scrub = bool(self.db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])
        self.db.execute(f"PRAGMA busy_timeout = {BUSY_MS}")

    def blind(self, text: str) -> bytes:
        return blind(self.keyring.index, text.encode(errors="surrogatepass"))

    def put(self, kind: str, name: bytes, value: object, cipher: Cipher | None = None) -> None:
        body = (cipher or self.cipher).seal(place(kind, name), msgpack.encode(value))
        self.db.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?)", (kind, name, body))

    def get(self, kind: str, name: bytes, shape: type[T], cipher: Cipher | None = None) -> T | None:
        """None if there is no such record; raises `Damaged` if it does not open."""
        try:
            row = self.db.execute("SELECT body FROM records WHERE kind = ? AND name = ?", (kind, name)).fetchone()
        except sqlite3.DatabaseError as error:
            if getattr(error, "sqlite_errorname", None) != "SQLITE_CORRUPT":
                raise
            row = (b"",)  # the pages that hold this record are broken, and the others may be whole
        if row is None:
            return None
        if (value := self.decode(kind, name, row[0], shape, cipher)) is None:
            raise Damaged(f"{self.path}: a record of kind '{kind}' is damaged; see `kiosk people check`")
        return value

    def intact(self, kind: str, name: bytes, shape: type[T], cipher: Cipher | None = None) -> T | None:
        """None if the record is missing or damaged."""
        try:
            return self.get(kind, name, shape, cipher)
        except Damaged:
            return None

    def decode(self, kind: str, name: bytes, body: bytes, shape: type[T], cipher: Cipher | None = None) -> T | None:
        plain = (cipher or self.cipher).open(place(kind, name), body)
        return None if plain is None else decoder(shape).decode(plain)  # type: ignore[arg-type]

    def rows(self, kind: str) -> Iterator[tuple[bytes, bytes]]:
        return self.db.execute("SELECT CAST(name AS BLOB), body FROM records WHERE kind = ?", (kind,))

    def every(self, kind: str, shape: type[T]) -> dict[bytes, T]:
        """The records of this kind that are intact."""
        values = ((name, self.decode(kind, name, body, shape)) for name, body in self.rows(kind))
        return {name: value for name, value in values if value is not None}

    def delete(self, kind: str, name: bytes) -> bool:
        return bool(self.db.execute("DELETE FROM records WHERE kind = ? AND name = ?", (kind, name)).rowcount)


def place(kind: str, name: bytes) -> bytes:
    return kind.encode() + b"\0" + name
