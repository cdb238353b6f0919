"""Each person's records on disk, and an index of their details in memory. Use it inside a transaction."""

import os
from datetime import date, datetime
from typing import NamedTuple

from msgspec import Struct

from kiosk.gallery.crypto import Cipher, new_key
from kiosk.gallery.errors import Damaged
from kiosk.gallery.fields import same, same_card, searchable
from kiosk.gallery.records import Consent
from kiosk.gallery.vault import PERSONAL_KINDS, Vault

UID_BYTES = 16


class Details(Struct, frozen=True, omit_defaults=True, gc=False):
    id: str
    name: str
    secret: bytes  # keys the PIN's digest and the marks on their audit entries
    groups: list[str] = []
    card: str | None = None
    pin: bytes | None = None
    looks: int = 0
    model: str = ""  # that made the templates
    suspended: bool = False
    expires: date | None = None
    last_seen: datetime | None = None
    consents: list[Consent] = []
    # These two are readings of the gallery's age: see `retention`.
    active_at_s: float = 0.0
    due_at_s: float = 0.0


class Member(NamedTuple):
    uid: bytes  # random; names their records
    key: bytes
    details: Details

    @classmethod
    def new(cls, details: Details) -> "Member":
        return cls(os.urandom(UID_BYTES), new_key(), details)


class Index:
    def __init__(self) -> None:
        self.by_uid: dict[bytes, Member] = {}
        self.by_id: dict[str, Member] = {}
        self.by_card: dict[str, Member] = {}
        self.words: dict[bytes, str] = {}  # to search and sort by
        self.damaged: dict[bytes, str] = {}  # to the ID, where that can still be read

    def add(self, member: Member) -> None:
        uid, _, details = member
        self._unlist(uid)
        self.by_uid[uid] = self.by_id[same(details.id)] = member
        self.words[uid] = searchable(f"{details.name}\n{details.id}")
        if details.card:
            self.by_card[same_card(details.card)] = member

    def drop(self, uid: bytes) -> None:
        self.damaged.pop(uid, None)
        self._unlist(uid)

    def _unlist(self, uid: bytes) -> None:
        if member := self.by_uid.pop(uid, None):
            del self.words[uid]
            self.by_id.pop(same(member.details.id), None)
            if member.details.card:
                self.by_card.pop(same_card(member.details.card), None)


class Directory:
    """A person is up to five records. "key" and "label" (the ID, to name damage by) lie under the gallery's key."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._epoch = 0
        self._index = Index()

    @property
    def index(self) -> Index:
        if self._epoch != self._vault.epoch:
            self._index, self._epoch = self._load(), self._vault.epoch
        return self._index

    def _load(self) -> Index:
        vault, index = self._vault, Index()
        keys = vault.every("key", bytes)
        for uid, body in vault.rows("person"):
            if uid in keys and (details := vault.decode("person", uid, body, Details, Cipher(keys[uid]))):
                index.add(Member(uid, keys[uid], details))
        known = vault.db.execute("SELECT CAST(name AS BLOB) FROM records WHERE kind IN ('key', 'label')").fetchall()
        for (uid,) in known:
            if uid not in index.by_uid:
                index.damaged[uid] = vault.intact("label", uid, str) or f"#{uid.hex()}"
        return index

    def save(self, member: Member) -> None:
        uid, key, details = member
        if uid not in self.index.by_uid:
            self._vault.put("key", uid, key)
            self._vault.put("label", uid, details.id)
        self._vault.put("person", uid, details, Cipher(key))
        self.index.add(member)

    def write(self, member: Member, kind: str, looks: list[bytes]) -> None:
        self._vault.put(kind, member.uid, looks, Cipher(member.key))

    def read(self, member: Member, kind: str) -> list[bytes]:
        """Their "surfaces" or "templates", one for each look."""
        if not member.details.looks:
            return []
        looks = self._vault.intact(kind, member.uid, list[bytes], Cipher(member.key))
        if looks is None or len(looks) != member.details.looks:
            self.index.damaged[member.uid] = member.details.id
            raise damage(member.details.id)
        return looks

    def remove(self, uid: bytes) -> None:
        index = self.index
        for kind in ("key", "label", *PERSONAL_KINDS):
            self._vault.delete(kind, uid)
        self._vault.scrub()
        index.drop(uid)

    def damaged_uid(self, person: str) -> bytes | None:
        return next((uid for uid, label in self.index.damaged.items() if same(label) == same(person)), None)


def damage(person: str) -> Damaged:
    return Damaged(f"the record of {person} is damaged; restore a backup, or erase them and enrol them again")
