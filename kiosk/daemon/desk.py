"""What the screens show, and who has the kiosk: one attempt, enrolment step or recording at a time."""

import asyncio
from collections.abc import AsyncGenerator, Iterator
from contextlib import contextmanager
from typing import Any, Generic, TypeVar

from msgspec.structs import replace

from kiosk.daemon.latest import Bell, Latest
from kiosk.daemon.preview import View
from kiosk.daemon.protocol.public import Display, Phase, Preview, Verdict
from kiosk.daemon.protocol.wire import Code, Refusal

T = TypeVar("T")
FAST_WATCHERS = 4  # the longest-standing ones; any others get one preview a second
PREVIEW_GAP_S = 0.02  # under a frame time, so that jitter drops none


class Prompt(Generic[T]):
    """A question that waits for its answer to come in over another connection."""

    def __init__(self) -> None:
        self._answer: asyncio.Future[T] | None = None

    @property
    def open(self) -> bool:
        return self._answer is not None and not self._answer.done()

    async def ask(self, timeout_s: float) -> T:
        self._answer = asyncio.get_running_loop().create_future()
        try:
            return await asyncio.wait_for(self._answer, timeout_s)
        finally:
            self._answer = None

    def answer(self, value: T) -> bool:
        """Whether anyone was asking."""
        if (asked := self.open) and self._answer:
            self._answer.set_result(value)
        return asked


class Desk:
    def __init__(self, display: Display) -> None:
        self._bell = Bell()
        self.display = Latest(display, self._bell)
        self.view: Latest[View | None] = Latest(None, self._bell)
        self.pin: Prompt[str | None] = Prompt()
        self.consent: Prompt[bool] = Prompt()
        self.card: Prompt[str] = Prompt()
        self.free, self.cancelled = True, False
        self._watchers: list[object] = []
        self._clearing: asyncio.TimerHandle | None = None

    def show(self, **changes: Any) -> None:
        self.display.set(replace(self.display.value, **changes))

    def take(self) -> None:
        if not self.free:
            raise Refusal(Code.BUSY, "the kiosk is in use; try again in a moment")
        self.free = self.cancelled = False
        if self._clearing:
            self._clearing.cancel()

    def enter(self, phase: Phase, verdict: Verdict | None = None, **changes: Any) -> None:
        self.view.set(None)
        self.show(phase=phase, verdict=verdict, hint=None, progress=0.0, turn=None, **changes)

    def release(self, verdict: Verdict | None = None, **changes: Any) -> None:
        if self._clearing:
            self._clearing.cancel()
        self.free = True
        self.enter(Phase.VERDICT if verdict else Phase.IDLE, verdict, **changes)
        if verdict:
            self._clearing = asyncio.get_running_loop().call_later(self.display.value.screen.verdict_s, self.release)

    @contextmanager
    def held(self, phase: Phase) -> Iterator[None]:
        self.take()
        self.enter(phase)
        try:
            yield
        finally:
            self.release()

    def cancel(self) -> None:
        """The person's own way out of whatever is going on. It also clears a verdict."""
        self.cancelled = True
        self.pin.answer(None)
        self.consent.answer(False)
        if self.free:
            self.release()

    async def watch(self, preview_size: int) -> AsyncGenerator[Display | Preview, None]:
        clock, ticket = asyncio.get_running_loop().time, object()
        shown: Display | None = None
        drawn: View | None = None
        due = 0.0

        def new_view() -> View | None:
            return self.view.value if preview_size and self.view.value is not drawn and clock() >= due else None

        def news() -> bool:
            return self.display.value is not shown or new_view() is not None

        self._watchers += [ticket] if preview_size else []
        try:
            while True:
                await self._bell.until(news)
                if self.display.value is not shown:
                    shown = self.display.value
                    yield shown
                if view := new_view():
                    drawn, due = view, clock() + (PREVIEW_GAP_S if ticket in self._watchers[:FAST_WATCHERS] else 1.0)
                    yield view.preview(preview_size)
        finally:
            if preview_size:
                self._watchers.remove(ticket)
