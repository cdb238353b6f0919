"""When people are due for erasure, judged by two clocks that must agree.

One is the wall clock. The other is the gallery's age: the sum of those steps of the wall clock, from one reading to
the next, that were small enough to believe. A clock that jumps by years adds nothing to it.
"""

from collections.abc import Callable
from datetime import UTC, date, datetime, time, timedelta

from msgspec import Struct

from kiosk.gallery.directory import Details
from kiosk.gallery.vault import Vault

DAY_S = 86_400
LONGEST_STEP_S = 4 * DAY_S  # switched off over a long weekend
GRACE_S = 7 * DAY_S  # from someone's last day to their erasure: time to renew them, or to notice a mistyped date


class Reading(Struct):
    wall: datetime
    age_s: float


class Retention:
    """Use it inside a transaction."""

    def __init__(self, vault: Vault, now: Callable[[], datetime]) -> None:
        self._vault, self._now = vault, now

    @property
    def age_s(self) -> float:
        if not (last := self._vault.intact("age", b"", Reading)):
            return 0.0
        step_s = (self._now() - last.wall).total_seconds()
        return last.age_s + (step_s if abs(step_s) <= LONGEST_STEP_S else 0.0)

    def tick(self) -> float:
        age_s = self.age_s
        self._vault.put("age", b"", Reading(self._now(), age_s))
        return age_s

    def due_at_s(self, last_day: date) -> float:
        return self.age_s + max(0.0, self._left_s(last_day)) + GRACE_S

    def overdue(self, details: Details, age_s: float, unseen_days: int) -> str | None:
        """Why they should be erased now, if they should."""
        if details.expires and age_s >= details.due_at_s and self._left_s(details.expires) < 0:
            return "expired"
        if age_s - details.active_at_s > unseen_days * DAY_S:
            times = [consent.time for consent in details.consents] + ([details.last_seen] if details.last_seen else [])
            if all(self._now() - each > timedelta(unseen_days) for each in times):
                return "unseen"
        return None

    def _left_s(self, last_day: date) -> float:
        return (datetime.combine(last_day, time.max, UTC) - self._now()).total_seconds()
