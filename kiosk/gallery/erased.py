"""The random identifiers of erased people, so that no backup brings them back.

The list lies in the gallery and again in a file beside it, which outlasts a gallery that is lost or replaced.
"""

import os
import re
from contextlib import suppress

from kiosk.gallery.directory import UID_BYTES
from kiosk.gallery.files import open_private, sync
from kiosk.gallery.vault import Vault

WHOLE_LINE = re.compile(b"[0-9a-f]{%d}" % (2 * UID_BYTES))


class Erased:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._file = vault.path.with_name("erased")
        self._unwritten: set[bytes] = set()

    def add(self, uid: bytes) -> None:
        """Use it inside a transaction."""
        self._vault.db.execute("INSERT OR IGNORE INTO erased VALUES (?)", (uid,))
        self._unwritten.add(uid)
        self._vault.after_commit(self._write)

    def all(self) -> set[bytes]:
        return self._stored() | self._filed()

    def mirror(self) -> None:
        """Makes up for a kill between an erasure and its line in the file."""
        self._unwritten |= self._stored() - self._filed()
        self._write()

    def _stored(self) -> set[bytes]:
        with self._vault.reading():
            return {uid for (uid,) in self._vault.db.execute("SELECT person FROM erased")}

    def _filed(self) -> set[bytes]:
        lines = self._file.read_bytes().split() if self._file.exists() else []
        return {bytes.fromhex(line.decode()) for line in lines if WHOLE_LINE.fullmatch(line)}

    def _write(self) -> None:
        query = "SELECT 1 FROM erased WHERE person = ?"  # a transaction that added some may have been undone
        self._unwritten = {uid for uid in self._unwritten if self._vault.db.execute(query, (uid,)).fetchone()}
        if self._unwritten:
            with suppress(OSError):  # the erasure stands; the next one, or the next start, tries again
                with os.fdopen(open_private(self._file, os.O_WRONLY | os.O_APPEND), "w") as file:
                    file.writelines(f"\n{uid.hex()}" for uid in self._unwritten)
                sync(self._file)
                sync(self._file.parent)
                self._unwritten.clear()
