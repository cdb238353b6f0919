"""Writing a backup: the keyring, then every row of every table, from one consistent view."""

import re
from collections.abc import Iterator
from pathlib import Path

from kiosk.gallery.archive import BACKUP, write_archive
from kiosk.gallery.database import TABLES
from kiosk.gallery.errors import Invalid
from kiosk.gallery.files import exclusive, replacing
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.vault import Vault

ROWS_PER_PART = 200
DATED_NAME = re.compile(r"kiosk-\d{8}T\d{6}Z\.backup")


def back_up(gallery: Gallery, path: Path) -> None:
    vault = gallery.vault
    with exclusive(gallery.paths.state):
        if path.exists() and not _is_backup(path):
            raise Invalid(f"{path}: exists, and is not a backup; choose another name")
        with replacing(path) as draft, draft.open("wb") as file, vault.reading():
            slots = [body for (body,) in vault.db.execute("SELECT body FROM slots")]
            write_archive(file, BACKUP, vault.keyring.key, slots, _parts(vault))
        with gallery.transaction():
            vault.put("backup", b"", gallery.now())
            gallery.audit.append("backup", "made", "Backup made")


def back_up_into(gallery: Gallery, folder: Path, keep: int | None = None) -> Path:
    """Under a dated name. Older ones past `keep` are deleted, unless a damaged person may still need them."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    path = folder / f"kiosk-{gallery.now():%Y%m%dT%H%M%SZ}.backup"
    back_up(gallery, path)
    for leftover in folder.glob(".kiosk-*.backup.partial"):
        leftover.unlink()
    if keep and not gallery.damaged_people():
        older = sorted(other for other in folder.iterdir() if DATED_NAME.fullmatch(other.name) and other != path)
        for other in older[: max(0, len(older) + 1 - keep)]:
            other.unlink()
    return path


def _is_backup(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(BACKUP)) in (BACKUP, b"")


def _parts(vault: Vault) -> Iterator[object]:
    yield vault.keyring
    for table in TABLES:
        cursor = vault.db.execute(f"SELECT * FROM {table}")
        while rows := cursor.fetchmany(ROWS_PER_PART):
            yield table, rows
