"""Writing to the audit trail and searching it.

An entry holds no ID or name. A row of `mentions` says whose it is, and a mark made with that person's secret proves
it. Erasure removes both the rows and the secret, after which nothing ties their entries to them or to each other.
"""

import os
from collections.abc import Callable, Collection, Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import islice

from kiosk.gallery.chain import BLOCK, Act, Chain, Entry
from kiosk.gallery.crypto import blind
from kiosk.gallery.directory import Directory, Member
from kiosk.gallery.fields import same
from kiosk.gallery.records import Event, Verification
from kiosk.gallery.vault import Vault

EARLIEST, LATEST = datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC)
Numbered = Iterator[tuple[int, Entry | None]]


class Audit:
    def __init__(self, vault: Vault, directory: Directory, now: Callable[[], datetime]) -> None:
        self._vault, self._directory, self._now = vault, directory, now
        self.chain = Chain(vault)

    @property
    def cursor(self) -> int:
        """Of the newest entry."""
        with self._vault.reading():
            return self.chain.head().last

    def append(
        self,
        kind: str,
        reason: str = "",
        text: str = "",
        *,
        person: str | None = None,
        admin: str | None = None,
        score: float | None = None,
        time: datetime | None = None,
    ) -> Event:
        """`reason` and `text` outlive an erasure, so must name nobody. An unknown `person` is not stored."""
        with self._vault.writing():
            member = self._directory.index.by_id.get(same(person)) if person else None
            number = self.chain.head().last + 1
            mark = _mark(member, number) if member else os.urandom(16)
            entry = Entry(time or self._now(), kind, reason, text, admin, None if score is None else float(score), mark)
            self.chain.append(entry)
            if member:
                self._vault.db.execute("INSERT OR REPLACE INTO mentions VALUES (?, ?)", (number, member.uid))
            return self._event(number, entry)

    def after(self, cursor: int, limit: int = 100) -> list[Event]:
        """Oldest first."""
        with self._vault.reading():
            return self._events(self.chain.entries(cursor + 1, self.chain.head().last), limit)

    def find(
        self,
        before: int | None = None,
        limit: int | None = 100,
        kinds: Collection[str] = (),
        person: str | None = None,
        admin: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> list[Event]:
        """Newest first, from `since` up to but not including `until`. Page back with the last cursor as `before`."""
        wanted, low, high = {same(kind) for kind in kinds}, since or EARLIEST, until or LATEST

        @cache
        def is_wanted(act: Act) -> bool:
            return (not wanted or act[0] in wanted) and (not admin or same(act[1] or "") == same(admin))

        def fits(entry: Entry | None) -> bool:
            return bool(entry and low <= entry.time < high and is_wanted((entry.kind, entry.admin)))

        def blocks(first: int, last: int) -> Numbered:
            for block in range((last - 1) // BLOCK, (first - 1) // BLOCK - 1, -1):
                held = self.chain.summary(block)
                if held is None or (held.latest >= low and held.earliest < high and any(map(is_wanted, held.acts))):
                    yield from reversed(list(self.chain.entries(block * BLOCK + 1, min(last, (block + 1) * BLOCK))))

        with self._vault.reading():
            head = self.chain.head()
            last = head.last if before is None else min(head.last, before - 1)
            entries = self._about(person, last) if person else blocks(head.first, last)
            return self._events(((number, entry) for number, entry in entries if fits(entry)), limit)

    def verify(self, noted: str | None = None) -> Verification:
        with self._vault.reading():
            return self.chain.verify(noted)

    def unlink(self, uid: bytes) -> None:
        self._vault.db.execute("DELETE FROM mentions WHERE person = ?", (uid,))

    def _about(self, person: str, last: int) -> Numbered:
        if member := self._directory.index.by_id.get(same(person)):
            query = "SELECT entry FROM mentions WHERE person = ? AND entry <= ? ORDER BY entry DESC"
            for (mentioned,) in self._vault.db.execute(query, (member.uid, last)).fetchall():
                for number, entry in self.chain.entries(mentioned, mentioned):
                    if entry and entry.mark == _mark(member, number):
                        yield number, entry

    def _events(self, entries: Numbered, limit: int | None) -> list[Event]:
        return list(islice((self._event(number, entry) for number, entry in entries if entry), limit))

    def _event(self, number: int, entry: Entry) -> Event:
        row = self._vault.db.execute("SELECT person FROM mentions WHERE entry = ?", (number,)).fetchone()
        member = self._directory.index.by_uid.get(row[0]) if row else None
        person, name = None, None
        if member and entry.mark == _mark(member, number):
            person, name = member.details.id, member.details.name
        return Event(number, entry.time, entry.kind, entry.reason, entry.text, person, name, entry.admin, entry.score)


def _mark(member: Member, number: int) -> bytes:
    return blind(member.details.secret, b"entry %d" % number)
