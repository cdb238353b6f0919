"""The audit trail on disk: sealed entries, each holding the hash of the one before. Use it inside a transaction."""

from collections.abc import Iterator
from datetime import datetime
from hashlib import sha256

from msgspec import Struct, msgpack

from kiosk.gallery.crypto import Cipher
from kiosk.gallery.records import Verification
from kiosk.gallery.vault import Vault, decoder

BLOCK = 256
MAX_ENTRIES = 1_000_000
MAX_PROBLEMS = 100
PADDED_TO = 256  # bytes, so that an entry's length does not tell a grant from a refusal

Act = tuple[str, str | None]  # an entry's kind and its admin


class Entry(Struct, array_like=True, gc=False):
    time: datetime
    kind: str
    reason: str
    text: str
    admin: str | None
    score: float | None
    mark: bytes  # ties it to a person for as long as their key exists
    previous: bytes = b""
    padding: bytes = b""


class Summary(Struct, array_like=True):
    """What a block of entries holds, so that a search can pass over it."""

    earliest: datetime
    latest: datetime
    acts: set[Act]


class Head(Struct):
    first: int = 1
    last: int = 0
    hash: bytes = b""
    lost: bool = False  # an earlier head was missing or damaged, so entries may have been cut off


class Chain:
    def __init__(self, vault: Vault, max_entries: int = MAX_ENTRIES) -> None:
        self._vault = vault
        self.max_entries = max_entries

    def head(self) -> Head:
        if head := self._vault.intact("head", b"", Head):
            return head
        first, last = self._vault.db.execute("SELECT min(entry), max(entry) FROM audit").fetchone()
        return Head(first or 1, last or 0, lost=True)

    def append(self, entry: Entry) -> int:
        vault, head = self._vault, self.head()
        head.last += 1
        entry.previous = head.hash
        entry.padding = bytes(max(0, PADDED_TO - len(msgpack.encode(entry))))
        plain = msgpack.encode(entry)
        head.hash = sha256(plain).digest()
        body = Cipher(vault.keyring.audit[-1][1]).seal(_place(head.last), plain)
        vault.db.execute("INSERT OR REPLACE INTO audit VALUES (?, ?)", (head.last, body))
        if head.last % BLOCK == 0:
            self._summarise(head.last // BLOCK - 1)
            self._prune(head)
        vault.put("head", b"", head)
        return head.last

    def entries(self, first: int, last: int) -> Iterator[tuple[int, Entry | None]]:
        """In order; None for one that is damaged."""
        decode = decoder(Entry).decode
        return ((number, plain and decode(plain)) for number, plain in self._plain(first, last))  # type: ignore[misc]

    def summary(self, block: int) -> Summary | None:
        return self._vault.intact("summary", _place(block), Summary)

    def verify(self, noted: str | None = None) -> Verification:
        """`noted` is the head that an earlier check gave, or its first digits."""
        head, decode = self.head(), decoder(Entry).decode
        problems = ["the record of the newest entry was lost, so entries may have been cut off"] if head.lost else []
        expected, previous, count = head.first, None, 0
        for number, plain in self._plain(head.first, 2**62):
            if number != expected:
                problems.append(_missing(expected, number - 1))
            elif plain and previous and decode(plain).previous not in (previous, b""):  # empty after a lost head
                problems.append(f"entry {number} does not follow from entry {number - 1}")
            if plain is None:
                problems.append(f"entry {number} is damaged")
            expected, previous, count = number + 1, plain and sha256(plain).digest(), count + 1
            if noted and previous and previous.hex().startswith(noted):
                noted = None
            if len(problems) >= MAX_PROBLEMS:
                return Verification(count, head.hash.hex(), [*problems, "and perhaps more"])
        if expected <= head.last:
            problems.append(_missing(expected, head.last))
        elif previous and head.hash and previous != head.hash:
            problems.append("the newest entry is not the one that was recorded")
        if noted:
            problems.append(f"no entry is {noted}: an older gallery was put back, or that entry has aged out")
        return Verification(count, head.hash.hex(), problems)

    def _plain(self, first: int, last: int) -> Iterator[tuple[int, bytes | None]]:
        keys = self._vault.keyring.audit
        ends = [start - 1 for start, _ in keys[1:]] + [last]
        for (start, key), end in zip(keys, ends, strict=True):
            low, high = max(first, start), min(last, end)
            if low <= high:
                cipher = Cipher(key)
                query = "SELECT entry, body FROM audit WHERE entry BETWEEN ? AND ? ORDER BY entry"
                for number, body in self._vault.db.execute(query, (low, high)):
                    yield number, cipher.open(_place(number), body)

    def _summarise(self, block: int) -> None:
        entries = [entry for _, entry in self.entries(block * BLOCK + 1, (block + 1) * BLOCK) if entry]
        times = [entry.time for entry in entries]
        summary = Summary(min(times), max(times), {(each.kind, each.admin) for each in entries})
        self._vault.put("summary", _place(block), summary)

    def _prune(self, head: Head) -> None:
        while head.last - head.first + 1 - BLOCK >= self.max_entries:
            self._vault.delete("summary", _place(head.first // BLOCK))
            head.first += BLOCK
            for table in ("audit", "mentions"):
                self._vault.db.execute(f"DELETE FROM {table} WHERE entry < ?", (head.first,))


def _place(number: int) -> bytes:
    return number.to_bytes(8)


def _missing(first: int, last: int) -> str:
    return f"entry {first} is missing" if first == last else f"entries {first} to {last} are missing"
