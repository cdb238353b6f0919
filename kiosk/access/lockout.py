"""Limits on attempts. An ID or card that nobody holds is counted like any other, so the limits give nothing away."""

from kiosk.gallery.failures import KIOSK, Standing, person_subject
from kiosk.gallery.fields import same_card
from kiosk.gallery.gallery import Gallery


class Lockout:
    """Name the claim by `person` or by `card`. With neither it is a face-only attempt, counted for the whole kiosk."""

    def __init__(self, gallery: Gallery) -> None:
        self._gallery = gallery

    def standing(self, person: str | None = None, card: str | None = None) -> Standing:
        return self._gallery.failures.standing(self._subject(person, card)[0])

    def fail(self, person: str | None = None, card: str | None = None) -> Standing:
        return self._gallery.failures.add(*self._subject(person, card))

    def succeed(self, person: str | None = None, card: str | None = None) -> None:
        self._gallery.failures.clear(self._subject(person, card)[0])

    def restore(self, person: str | None = None, *, by: str) -> None:
        """An admin ends the wait, and lets the face be used again."""
        with self._gallery.transaction():
            if person is not None:
                self._gallery.people.require(person)
            self.succeed(person)
            text = "Face-only attempts restored" if person is None else "Failures cleared"
            self._gallery.audit.append("unlocked", "admin", text, person=person, admin=by)

    def _subject(self, person: str | None, card: str | None) -> tuple[str, bool]:
        """What the count is filed under, and whether that is somebody."""
        people = self._gallery.people
        if person is not None:
            return person_subject(person), people.get(person) is not None
        if card is not None:
            holder = people.by_card(card)
            return (person_subject(holder.id), True) if holder else (f"card {same_card(card)}", False)
        return KIOSK, True
