"""The gallery's own keys. A whole copy lies in each slot: one for the master key, one for the recovery phrase."""

from collections.abc import Iterable

from msgspec import Struct, msgpack

from kiosk.gallery.crypto import Cipher, derive, new_key


class Keyring(Struct, frozen=True):
    key: bytes  # seals each person's key, and every record that is not a person's
    index: bytes  # blinds the names under which records are filed
    audit: list[tuple[int, bytes]]  # each key of the audit trail, after the first entry that it seals
    former: list[bytes]  # `key` before each rotation, for opening older backups

    @classmethod
    def new(cls) -> "Keyring":
        return cls(new_key(), new_key(), [(1, new_key())], [])

    def rotated(self, next_entry: int) -> "Keyring":
        return Keyring(new_key(), self.index, [*self.audit, (next_entry, new_key())], [*self.former, self.key])

    def slot(self, secret: bytes) -> bytes:
        return _cipher(secret).seal(b"slot", msgpack.encode(self))

    @classmethod
    def unlock(cls, slots: Iterable[bytes], secret: bytes) -> "Keyring | None":
        for slot in slots:
            if plain := _cipher(secret).open(b"slot", slot):
                return msgpack.decode(plain, type=cls)
        return None


def _cipher(secret: bytes) -> Cipher:
    return Cipher(derive(secret, b"slot"))
