"""One hint at a time, without flicker."""

from kiosk.face.problems import Hint, Problem, Spoof

SETTLE_S = 0.25  # a hint must hold this long before it shows
READ_S = 0.8  # and then stays at least this long


class SteadyHint:
    def __init__(self) -> None:
        self.shown: Hint | None = None
        self._wanted: Hint | None = None
        self._wanted_since = self._shown_since = float("-inf")

    def update(self, problem: Problem | None, now_s: float, at_once: bool = False) -> Hint | None:
        """`at_once` is for a scanner, whose frames come seconds apart."""
        hint = None if isinstance(problem, Spoof) else problem  # a spoof gets no coaching
        if hint != self._wanted:
            self._wanted, self._wanted_since = hint, now_s
        due = now_s - self._wanted_since >= SETTLE_S and now_s - self._shown_since >= READ_S
        if hint != self.shown and (due or at_once):
            self.shown, self._shown_since = hint, now_s if hint else float("-inf")
        return self.shown
