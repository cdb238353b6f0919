"""Looks at the person in front of the sensor, and shows them what it sees."""

import time
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing
from dataclasses import replace
from typing import TYPE_CHECKING

from kiosk.access.attempt import Attempt, Judging
from kiosk.access.hints import SteadyHint
from kiosk.access.verdicts import Decision, Reason
from kiosk.capture.frame import RangeImage
from kiosk.daemon.latest import Latest
from kiosk.daemon.preview import View
from kiosk.daemon.timings import Timings
from kiosk.face.face import Face, Sighting
from kiosk.face.liveness import StreamGuard
from kiosk.face.problems import Spoof

if TYPE_CHECKING:
    from kiosk.daemon.core import Kiosk

SCANNER_S = 30.0  # the least time allowed where a scanner must sweep and write a file


class Eye:
    def __init__(self, kiosk: "Kiosk") -> None:
        self._kiosk = kiosk
        self._guard = StreamGuard()  # of faces alone, so it remembers much further back than the feed's
        self.deciding = Latest(False)
        self.timings = Timings()

    async def sightings(self, seconds: float, use: Callable[[Sighting], None]) -> AsyncGenerator[Sighting, None]:
        """For whoever holds the desk. Ends when the time is up, the person cancels or the sensor fails.

        `use` gets each one first, on the vision thread.
        """
        kiosk, desk, hint, face = self._kiosk, self._kiosk.desk, SteadyHint(), None
        deadline = time.monotonic() + (max(seconds, SCANNER_S) if kiosk.feed.single_shot else seconds)
        async with aclosing(kiosk.feed.frames()) as frames:
            while not (desk.cancelled or kiosk.feed.broken or time.monotonic() > deadline):
                if (frame := await anext(frames)) is not None:
                    sighting = await kiosk.vision(self._look, frame, face, use)
                    face = sighting.face
                    desk.view.set(View(frame, face))
                    desk.show(hint=hint.update(sighting.problem, time.monotonic(), at_once=kiosk.feed.single_shot))
                    yield sighting

    async def decide(self, judging: Judging) -> Decision:
        self.deciding.set(True)
        try:
            return await self._decide(judging)
        finally:
            self.deciding.set(False)

    async def _decide(self, judging: Judging) -> Decision:
        kiosk = self._kiosk
        attempt, seen = Attempt(kiosk.recognizer, judging, kiosk.feed.single_shot), kiosk.feed.single_shot

        def use(sighting: Sighting) -> None:
            if (faces := attempt.see(sighting)) is not None:
                with self.timings.of("match"):
                    attempt.match(faces)

        async with aclosing(self.sightings(kiosk.config.access.attempt_s, use)) as sightings:
            async for _ in sightings:
                seen = True
                if attempt.decision:
                    return attempt.decision
                kiosk.desk.show(progress=attempt.progress)
        if kiosk.desk.cancelled:
            return attempt.cut_short(Reason.CANCELLED)
        return attempt.cut_short(Reason.NO_FACE if seen and not kiosk.feed.broken else Reason.NO_SENSOR)

    def _look(self, frame: RangeImage, previous: Face | None, use: Callable[[Sighting], None]) -> Sighting:
        with self.timings.of("track" if previous else "find"):
            sighting = self._kiosk.recognizer.look(frame, previous)
        if sighting.face is not None and (not self._guard.fresh(frame) or frame in self._kiosk.feed.repeats):
            sighting = replace(sighting, problem=Spoof.REPEATED_FRAMES)
        use(sighting)
        return sighting
