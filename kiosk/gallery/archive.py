"""The encrypted file that a backup or an export is.

    8 bytes   KIOSKBAK or KIOSKEXP
    1 byte    the format's version
    frames    each a length (4 bytes, big-endian) and that many bytes

The first frame is the `Header`. Each later one is sealed MessagePack, bound to the header and to its own number, and
the last is empty inside. So a frame cannot be changed, moved, dropped or borrowed from another file unnoticed.
"""

import os
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain, count
from typing import BinaryIO

import msgspec
from msgspec import Struct, msgpack

from kiosk.gallery.crypto import Cipher, derive
from kiosk.gallery.errors import Damaged

BACKUP, EXPORT = b"KIOSKBAK", b"KIOSKEXP"
KINDS = {BACKUP: "a backup, which `kiosk restore` reads", EXPORT: "an export, which `kiosk people receive` reads"}
FORMAT = 1
MAX_FRAME_BYTES = 64 * 1024 * 1024


class Header(Struct):
    salt: bytes
    slots: list[bytes]  # as in the gallery, so that its master key or its recovery phrase opens a backup


def write_archive(file: BinaryIO, magic: bytes, key: bytes, slots: list[bytes], parts: Iterable[object]) -> None:
    salt = os.urandom(32)
    start, header = magic + bytes([FORMAT]), msgpack.encode(Header(salt, slots))
    cipher, bond = Cipher(derive(key, salt)), sha256(start + header).digest()
    plains = chain(map(msgpack.encode, parts), [b""])
    file.write(start)
    for frame in chain([header], (cipher.seal(bond + n.to_bytes(8), plain) for n, plain in enumerate(plains))):
        file.write(len(frame).to_bytes(4))
        file.write(frame)


class Archive:
    def __init__(self, file: BinaryIO, magic: bytes, name: str) -> None:
        self._file, self._name = file, name
        start = file.read(9)
        if start[:8] != magic or len(start) < 9:
            other = KINDS.get(start[:8]) if len(start) == 9 else None
            raise Damaged(f"{name}: this is {other}" if other else f"{name}: not a kiosk backup or export")
        if start[8] != FORMAT:
            raise Damaged(f"{name}: format {start[8]}, and this release reads {FORMAT}; upgrade kiosk")
        header = self._frame()
        try:
            self.header = msgpack.decode(header, type=Header)
        except (msgspec.DecodeError, ValueError, RecursionError) as error:
            raise self._damage("damaged") from error
        self._bond = sha256(start + header).digest()
        self._first = self._frame()

    def opens_with(self, key: bytes) -> bool:
        return Cipher(derive(key, self.header.salt)).open(self._bond + bytes(8), self._first) is not None

    def parts(self, key: bytes) -> Iterator[bytes]:
        """Nothing may be acted on until this has run to its end."""
        cipher = Cipher(derive(key, self.header.salt))
        for number in count():
            plain = cipher.open(self._bond + number.to_bytes(8), self._frame() if number else self._first)
            if plain is None:
                raise self._damage("damaged")
            if not plain:
                return
            yield plain

    def _frame(self) -> bytes:
        prefix = self._file.read(4)
        if (size := int.from_bytes(prefix)) > MAX_FRAME_BYTES:
            raise self._damage("damaged")
        if len(frame := self._file.read(size)) < size or len(prefix) < 4:
            raise self._damage("cut short")
        return frame

    def _damage(self, how: str) -> Damaged:
        return Damaged(f"{self._name}: the file is {how}; nothing was changed; use another copy")
