"""When the lock is released and which alarms are raised. It knows no hardware, and is told the time."""

import math
from collections.abc import Callable

from kiosk.daemon.protocol.doors import DoorEvent
from kiosk.doors.settings import RelaySettings

# A door pushed just as the pulse ends, or rebounding from its frame, parts its contact after the lock has engaged.
GRACE_S = 1.0


class Door:
    def __init__(
        self, settings: RelaySettings, release: Callable[[bool], None], report: Callable[[DoorEvent], None]
    ) -> None:
        self._settings = settings
        self._release = release
        self._report = report
        self._open: bool | None = None  # None until the input has been read
        self._tampered: bool | None = None
        self._used = False  # whether the door has opened since the latest pulse began
        self._lock_at_s = math.inf
        self._held_at_s = math.inf
        self._locked_at_s = -math.inf
        report(DoorEvent.LOCKED)

    @property
    def unlocked(self) -> bool:
        return self._lock_at_s < math.inf

    @property
    def due_s(self) -> float:
        """When `tick` next has something to do."""
        return min(self._lock_at_s, self._held_at_s)

    def grant(self, now_s: float) -> bool:
        """Releases the lock, unless the case is open: then nothing in it can be trusted."""
        if not self._tampered:
            self._unlock(now_s)
        return not self._tampered

    def exit_button(self, pressed: bool, now_s: float) -> None:
        """One pulse for each press, so a jammed button cannot hold the door. People may always leave."""
        if pressed:
            self._report(DoorEvent.EXIT_BUTTON)
            self._unlock(now_s)

    def contact(self, is_open: bool, now_s: float) -> None:
        was_open, self._open = self._open, is_open
        if is_open == was_open:
            return
        self._report(DoorEvent.OPENED if is_open else DoorEvent.CLOSED)
        self._held_at_s = now_s + self._settings.held_open_s if is_open else math.inf
        expected = was_open is None or self.unlocked or now_s - self._locked_at_s <= GRACE_S
        if is_open and not expected and self._settings.report_forced:
            self._report(DoorEvent.FORCED)
        if is_open:
            self._used = True
        elif self._used:  # someone has gone through, and the rest of the pulse is not for the next person
            self.lock(now_s)

    def tamper(self, tampered: bool, now_s: float) -> None:
        if tampered == self._tampered:
            return
        self._tampered = tampered
        self._report(DoorEvent.TAMPER if tampered else DoorEvent.TAMPER_CLEARED)
        if tampered:
            self.lock(now_s)

    def tick(self, now_s: float) -> None:
        if now_s >= self._lock_at_s:
            self.lock(now_s)
        if now_s >= self._held_at_s:
            self._held_at_s = math.inf
            self._report(DoorEvent.HELD_OPEN)

    def lock(self, now_s: float) -> None:
        if self.unlocked:
            self._release(False)
            self._lock_at_s, self._locked_at_s = math.inf, now_s
            self._report(DoorEvent.LOCKED)

    def _unlock(self, now_s: float) -> None:
        if not self.unlocked:
            self._release(True)
            self._report(DoorEvent.UNLOCKED)
        self._lock_at_s, self._used = now_s + self._settings.pulse_s, False
