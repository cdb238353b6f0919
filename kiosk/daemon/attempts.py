"""A live attempt from its start to its verdict. This is the only place where a grant is issued."""

import asyncio
from collections import deque
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from kiosk.access.attempt import Judging
from kiosk.access.gate import Claim, Gate, Plan
from kiosk.access.verdicts import Decision, Outcome, Reason
from kiosk.daemon.journal import describe, log
from kiosk.daemon.latest import Bell
from kiosk.daemon.protocol.public import Phase, Verdict
from kiosk.daemon.protocol.wire import Code, Refusal
from kiosk.gallery.errors import StorageFault

if TYPE_CHECKING:
    from kiosk.daemon.core import Kiosk

KEPT_S = 10.0  # for a client that asks for a verdict just after it was given


class Attempts:
    def __init__(self, kiosk: "Kiosk") -> None:
        self._kiosk = kiosk
        self.genuine: deque[float] = deque(maxlen=200)  # the scores of recent grants
        self._number = 0
        self._claims: asyncio.Queue[Claim] = asyncio.Queue(1)
        self._verdicts: dict[int, Verdict | None] = {}
        self._given = Bell()

    async def start(self, claim: Claim) -> int:
        """Returns once the screen shows the attempt, which goes on whether or not its starter stays."""
        kiosk = self._kiosk
        if not kiosk.gate.takes(claim):
            raise Refusal(Code.FORBIDDEN, 'access.mode is "id+face": give an ID or a card, or set it to "face"')
        kiosk.desk.take()
        number = self._number = self._number + 1
        self._verdicts[number] = None
        self._claims.put_nowait(claim)
        await kiosk.desk.display.until(lambda display: display.attempt >= number)
        return number

    async def verdict(self, number: int) -> Verdict:
        if number not in self._verdicts:
            raise Refusal(Code.INVALID, f"attempt {number} has not begun, or is long over")
        await self._given.until(lambda: self._verdicts.get(number, True))
        return self._verdicts.get(number) or Verdict(Outcome.FAULT)

    async def run(self) -> None:
        kiosk = self._kiosk
        while True:
            claim = await self._claims.get()
            try:
                verdict = await self._conclude(kiosk.gate, claim, await self._examine(kiosk.gate, claim))
                kiosk.warnings.pop("attempt", None)
            except Exception as error:
                cause = str(error) if isinstance(error, StorageFault | Refusal) else describe(error)
                log.error("an attempt failed, and the door stayed shut: %s", cause)
                kiosk.warnings["attempt"] = f"the last attempt failed: {cause}"
                verdict = Verdict(Outcome.FAULT)
            self._verdicts[self._number] = verdict
            asyncio.get_running_loop().call_later(KEPT_S, self._verdicts.pop, self._number)
            kiosk.desk.release(verdict, attempt=self._number)
            self._given.ring()
            kiosk.written.set()

    async def _examine(self, gate: Gate, claim: Claim) -> Decision:
        kiosk, desk = self._kiosk, self._kiosk.desk
        plan = await kiosk.store(gate.plan, claim)
        if isinstance(plan, Decision):
            return plan
        if plan.pin and not desk.cancelled:
            desk.enter(Phase.PIN, attempt=self._number)
            try:
                pin = await desk.pin.ask(kiosk.config.access.pin_s)
            except TimeoutError:
                return Decision(Reason.NO_PIN, plan.person)
            plan = plan if pin is None else await kiosk.store(gate.with_pin, plan, pin)
        if desk.cancelled:
            return Decision(Reason.CANCELLED, plan.person)
        if not plan.face:
            return Decision(plan.doomed or Reason.CARD_AND_PIN, plan.person)
        desk.enter(Phase.LOOKING, attempt=self._number)
        decision = await kiosk.eye.decide(await self._judging(plan))
        return replace(decision, person=decision.person or plan.person)

    async def _judging(self, plan: Plan) -> Judging:
        kiosk = self._kiosk
        if doomed := plan.doomed:
            return lambda probe, share: Decision(doomed)
        if plan.person is not None:
            return partial(kiosk.judge.verify, plan.person)
        try:
            everyone = await asyncio.wait_for(kiosk.search.references(), kiosk.config.access.attempt_s)
        except TimeoutError as error:
            raise Refusal(Code.BUSY, "the search is not ready yet; an ID or a card works meanwhile") from error
        return partial(kiosk.judge.identify, everyone)

    async def _conclude(self, gate: Gate, claim: Claim, decision: Decision) -> Verdict:
        """The record comes first: what cannot be stored opens nothing."""
        kiosk, door = self._kiosk, self._kiosk.config.door
        with kiosk.eye.timings.of("store"):
            decision, person = await kiosk.store(gate.settle, claim, decision, log_grant=not door.controller)
        if person is None:
            return Verdict(decision.reason.outcome, wait_s=decision.wait_s, hint=decision.hint)
        if decision.score is not None:
            self.genuine.append(round(decision.score, 2))
        if door.controller:
            kiosk.desk.enter(Phase.WAITING, attempt=self._number)
            refusal = await kiosk.door.ask_controller(person.card, door.answer_timeout_s)
            decision = replace(decision, reason=refusal or decision.reason)
            await kiosk.store(gate.log, decision)
        else:
            kiosk.door.open("relay", person.card)
        return Verdict(decision.reason.outcome, person.name if decision.granted else None)
