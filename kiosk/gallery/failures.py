"""Failures in a row, and the waits that they bring. No wall clock is used, so setting one ends no wait."""

import math
from collections.abc import Callable
from typing import NamedTuple

from kiosk.gallery.errors import Damaged
from kiosk.gallery.fields import same
from kiosk.gallery.vault import Vault

FREE_TRIES = 5
WAIT_S = 30
DISABLE_AT = 50
MAX_STRANGERS = 10_000  # counts for names that nobody holds; the oldest are dropped
KINDS = ("failures", "stranger")
KIOSK = "kiosk"  # the subject of face-only attempts


class Standing(NamedTuple):
    failures: int
    wait_s: int

    @property
    def disabled(self) -> bool:
        return self.failures >= DISABLE_AT


def person_subject(person: str) -> str:
    return f"person {same(person)}"


class Failures:
    def __init__(self, vault: Vault, monotonic: Callable[[], float]) -> None:
        self._vault = vault
        self._monotonic = monotonic
        self._opened_s = monotonic()  # a wait that a restart cut short starts again
        self._failed_s: dict[bytes, float] = {}

    def standing(self, subject: str) -> Standing:
        with self._vault.reading():
            name = self._vault.blind(subject)
            count = self._count(name)
            left_s = self._failed_s.get(name, self._opened_s) + WAIT_S - self._monotonic()
            return Standing(count, max(0, math.ceil(left_s)) if count >= FREE_TRIES else 0)

    def add(self, subject: str, known: bool) -> Standing:
        vault = self._vault
        with vault.writing():
            name, now_s = vault.blind(subject), self._monotonic()
            count = self._count(name) + 1
            self.clear(subject)
            vault.put("failures" if known else "stranger", name, count)
            if not known:
                vault.db.execute(
                    "DELETE FROM records WHERE rowid IN"
                    " (SELECT rowid FROM records WHERE kind = 'stranger' ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                    (MAX_STRANGERS,),
                )
            self._failed_s = {other: at_s for other, at_s in self._failed_s.items() if now_s - at_s < WAIT_S}
            self._failed_s[name] = now_s
            return self.standing(subject)

    def clear(self, subject: str) -> None:
        with self._vault.writing():
            for kind in KINDS:
                self._vault.delete(kind, self._vault.blind(subject))

    def _count(self, name: bytes) -> int:
        try:
            return sum(self._vault.get(kind, name, int) or 0 for kind in KINDS)
        except Damaged:
            return DISABLE_AT
