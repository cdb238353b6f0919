"""The rules before and after the face: what a claim must show, whether it may try, and whether they may enter."""

from dataclasses import dataclass, replace

from kiosk.access.lockout import Lockout
from kiosk.access.schedules import Barred, barred
from kiosk.access.verdicts import Decision, Outcome, Reason
from kiosk.config.schema import Config
from kiosk.config.settings import zone
from kiosk.gallery.failures import Standing
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.records import Person

_BARS = {
    Barred.NOT_ENROLLED: Reason.NOT_ENROLLED,
    Barred.SUSPENDED: Reason.SUSPENDED,
    Barred.EXPIRED: Reason.EXPIRED,
    Barred.OUTSIDE_HOURS: Reason.OUT_OF_HOURS,
}


@dataclass(frozen=True)
class Claim:
    """A typed ID or a card. With neither, the face is searched for among everyone."""

    person: str | None = None
    card: str | None = None

    @property
    def anonymous(self) -> bool:
        return self.person is None and self.card is None


@dataclass(frozen=True)
class Plan:
    """A claim that is `doomed` still goes through every step, so that the kiosk gives nothing away."""

    person: str | None
    pin: bool
    face: bool
    doomed: Reason | None = None


class Gate:
    def __init__(self, gallery: Gallery, config: Config) -> None:
        self._gallery, self._config, self._lockout = gallery, config, Lockout(gallery)

    def takes(self, claim: Claim) -> bool:
        """Whether an attempt may even begin."""
        return not (claim.anonymous and self._config.access.mode == "id+face")

    def plan(self, claim: Claim) -> Plan | Decision:
        """What to ask for, or why to ask for nothing."""
        all_three = self._config.access.mode == "card+pin+face"
        if all_three and claim.card is None:
            return Decision(Reason.CARD_NEEDED)
        holder = self._holder(claim)
        person = holder.id if holder else None
        if limited := _limited(self._lockout.standing(claim.person, claim.card), person):
            return limited
        if holder is None and not claim.anonymous:
            return Plan(None, all_three, True, Reason.UNKNOWN_ID if claim.card is None else Reason.UNKNOWN_CARD)
        faceless = bool(holder and holder.consent and not holder.looks and claim.card is not None)
        return Plan(person, all_three or faceless, not faceless)

    def with_pin(self, plan: Plan, pin: str) -> Plan:
        right = self._gallery.people.check_pin(plan.person or "", pin)
        return plan if right or plan.doomed else replace(plan, doomed=Reason.WRONG_PIN)

    def settle(self, claim: Claim, decision: Decision, log_grant: bool = True) -> tuple[Decision, Person | None]:
        """Counts and logs the attempt, all or nothing. A person comes back only if they may enter."""
        with self._gallery.transaction():
            if decision.granted:
                decision = self._confirmed(claim, decision)
            if decision.reason.outcome is Outcome.REFUSED:
                decision = replace(decision, wait_s=self._lockout.fail(claim.person, claim.card).wait_s)
            elif decision.reason.outcome in (Outcome.GRANTED, Outcome.NOT_ALLOWED):
                self._lockout.succeed(claim.person, claim.card)
                self._lockout.succeed(decision.person)
            if log_grant or not decision.granted:
                self.log(decision)
            if not (decision.granted and decision.person):
                return decision, None
            self._gallery.people.seen(decision.person)
            return decision, self._gallery.people.get(decision.person)

    def allowed(self, decision: Decision) -> Decision:
        """A match, unless that person may not enter now."""
        if not (decision.granted and decision.person):
            return decision
        if (person := self._gallery.people.get(decision.person)) is None:
            return replace(decision, reason=Reason.UNKNOWN_ID, person=None)
        bar = barred(person, self._gallery.groups.get, self._gallery.now(), zone(self._config))
        return replace(decision, reason=_BARS[bar]) if bar else decision

    def log(self, decision: Decision, tester: str | None = None) -> None:
        kind = "test" if tester else "granted" if decision.granted else "refused"
        reason = decision.reason
        self._gallery.audit.append(
            kind, reason.value, reason.words, person=decision.person, admin=tester, score=decision.score
        )

    def _confirmed(self, claim: Claim, decision: Decision) -> Decision:
        if claim.anonymous:  # only now is it known whose limits apply
            return _limited(self._lockout.standing(decision.person), decision.person) or self.allowed(decision)
        if (holder := self._holder(claim)) is None or holder.id != decision.person:  # changed in mid-attempt
            return Decision(Reason.UNKNOWN_ID if claim.card is None else Reason.UNKNOWN_CARD)
        return self.allowed(decision)

    def _holder(self, claim: Claim) -> Person | None:
        if claim.card is not None:
            return self._gallery.people.by_card(claim.card)
        return None if claim.person is None else self._gallery.people.get(claim.person)


def _limited(standing: Standing, person: str | None) -> Decision | None:
    if standing.disabled:
        return Decision(Reason.DISABLED, person)
    return Decision(Reason.LOCKED_OUT, person, wait_s=standing.wait_s) if standing.wait_s else None
