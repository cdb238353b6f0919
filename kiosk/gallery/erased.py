"""Who has been erased, so that no backup brings them back.

An erasure is the person's random identifier and a keyed mark of their ID. The mark finds them in an older backup
where they had another identifier. The list lies in the gallery and again in a file beside it, which outlasts a
gallery that is lost or replaced.
"""

import os
import re
from contextlib import suppress

from kiosk.gallery.fields import same
from kiosk.gallery.files import open_private, sync
from kiosk.gallery.vault import Vault

NO_MARK = bytes(16)
WHOLE_LINE = re.compile("^([0-9a-f]{32}) ([0-9a-f]{32})$", re.MULTILINE)


class Erased:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._file = vault.path.with_name("erased")
        self._unwritten: dict[bytes, bytes] = {}

    def mark(self, person: str) -> bytes:
        return self._vault.blind(f"erased {same(person)}")

    def add(self, uid: bytes, mark: bytes) -> None:
        """Use it inside a transaction."""
        if self._vault.db.execute("INSERT OR IGNORE INTO erased VALUES (?, ?)", (uid, mark)).rowcount:
            self._unwritten[uid] = mark
            self._vault.after_commit(self._write)

    def all(self) -> dict[bytes, bytes]:
        return self._filed() | self.stored()

    def stored(self) -> dict[bytes, bytes]:
        with self._vault.reading():
            return dict(self._vault.db.execute("SELECT CAST(person AS BLOB), CAST(id_mark AS BLOB) FROM erased"))

    def mirror(self) -> None:
        """Makes up for a kill between an erasure and its line in the file."""
        filed = self._filed()
        self._unwritten |= {uid: mark for uid, mark in self.stored().items() if uid not in filed}
        self._write()

    def _filed(self) -> dict[bytes, bytes]:
        text = self._file.read_text("ascii", "replace") if self._file.exists() else ""
        return {bytes.fromhex(uid): bytes.fromhex(mark) for uid, mark in WHOLE_LINE.findall(text)}

    def _write(self) -> None:
        query = "SELECT 1 FROM erased WHERE person = ?"  # a transaction that added some may have been undone
        done = [each for each in self._unwritten.items() if self._vault.db.execute(query, each[:1]).fetchone()]
        with suppress(OSError):  # the erasure stands; the next one, or the next start, tries again
            if done:
                with os.fdopen(open_private(self._file, os.O_WRONLY | os.O_APPEND), "w") as file:
                    file.writelines(f"\n{uid.hex()} {mark.hex()}" for uid, mark in done)
                sync(self._file)
                sync(self._file.parent)
            self._unwritten.clear()
