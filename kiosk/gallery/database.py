"""The SQLite file: its layout, its version, and settings that make a commit durable and a deletion real."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

from kiosk.gallery.errors import Damaged, StorageFault

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"KIOS")
BUSY_MS = 60_000
RESTORE = "move it aside and run `kiosk restore` with a backup"
SCHEMA = f"""
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
CREATE TABLE slots (name TEXT NOT NULL, body BLOB NOT NULL);
CREATE TABLE records (kind TEXT NOT NULL, name BLOB NOT NULL, body BLOB NOT NULL, PRIMARY KEY (kind, name));
CREATE TABLE audit (entry INTEGER PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE mentions (entry INTEGER PRIMARY KEY, person BLOB NOT NULL);
CREATE INDEX mentions_by_person ON mentions (person);
CREATE TABLE erased (person BLOB PRIMARY KEY, id_mark BLOB NOT NULL) WITHOUT ROWID;
"""
TABLES = ("slots", "records", "audit", "mentions", "erased")


def gallery_file(state: Path) -> Path:
    return state / "gallery.db"


@contextmanager
def faults(path: Path) -> Iterator[None]:
    """SQLite's errors in a user's words."""
    try:
        yield
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if isinstance(error, sqlite3.ProgrammingError):
            raise
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
            raise Damaged(f"{path}: damaged, or not a gallery; {RESTORE}") from error
        fix = {
            sqlite3.SQLITE_FULL: "free some space",
            sqlite3.SQLITE_IOERR: "check the disk and its free space",
            sqlite3.SQLITE_BUSY: "another program holds it; try again",
        }.get(code, "check its permissions")
        raise StorageFault(f"{path}: {error}; nothing was changed; {fix}") from error


@contextmanager
def building(draft: Path) -> Iterator[sqlite3.Connection]:
    """Fills an empty file that is not yet in use, so it needs no journal."""
    with faults(draft), closing(sqlite3.connect(draft)) as db:
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;" + SCHEMA)
        yield db
        db.commit()


def identity(path: Path) -> int:
    """Changes when another file takes this one's place."""
    try:
        return path.stat().st_ino
    except FileNotFoundError as error:
        raise Damaged(f"{path}: the gallery has gone; put it back, or run `kiosk restore` with a backup") from error


def connect(path: Path, live: bool = True) -> sqlite3.Connection:
    """Never creates the file. One that is not `live` is a scratch copy, and keeps no log beside it."""
    with faults(path):
        db = sqlite3.connect(
            f"{path.absolute().as_uri()}?mode=rw",
            timeout=BUSY_MS / 1000,
            uri=True,
            isolation_level=None,
            check_same_thread=False,
        )
        db.text_factory = partial(str, errors="replace")  # one flipped bit turns a blob into text that is not UTF-8
        try:
            if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
                raise Damaged(f"{path}: emptied, or not a gallery; {RESTORE}")
            if (version := db.execute("PRAGMA user_version").fetchone()[0]) != FORMAT:
                raise Damaged(f"{path}: gallery format {version}, and this release reads {FORMAT}; upgrade kiosk")
            db.executescript(
                f"PRAGMA journal_mode = {'WAL' if live else 'MEMORY'}; PRAGMA journal_size_limit = 8000000;"
                "PRAGMA synchronous = FULL; PRAGMA secure_delete = ON; PRAGMA temp_store = MEMORY;"
            )
        except BaseException:
            db.close()
            raise
    return db
