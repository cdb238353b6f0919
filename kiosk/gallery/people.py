"""Enrolling, changing, finding and erasing people."""

import hmac
from collections.abc import Iterable, Sequence
from datetime import date
from operator import itemgetter
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack

from msgspec.structs import replace

from kiosk.gallery.crypto import blind, new_key
from kiosk.gallery.directory import Details, Member, damage
from kiosk.gallery.errors import Invalid
from kiosk.gallery.failures import person_subject
from kiosk.gallery.fields import clean_card, clean_id, clean_pin, clean_text, same, same_card, searchable
from kiosk.gallery.looks import Look, check_room
from kiosk.gallery.records import Consent, Person

if TYPE_CHECKING:
    from kiosk.gallery.gallery import Gallery

Purpose = Literal["new", "replace", "add_look"]


class Changes(TypedDict, total=False):
    """What is left out stays as it is. None removes a card, PIN or date."""

    name: str
    groups: list[str]
    card: str | None
    pin: str | None
    expires: date | None
    suspended: bool


class People:
    """IDs ignore letter case. Each change is one transaction, together with its audit entry."""

    def __init__(self, gallery: "Gallery") -> None:
        self._gallery = gallery
        self._vault, self._directory = gallery.vault, gallery.directory

    def __len__(self) -> int:
        with self._vault.reading():
            return len(self._directory.index.by_uid)

    @property
    def damaged(self) -> list[str]:
        """The IDs of those found damaged so far. `Gallery.check` reads everything."""
        with self._vault.reading():
            return sorted(self._directory.index.damaged.values())

    def get(self, person: str) -> Person | None:
        """None for someone unknown or damaged."""
        with self._vault.reading():
            return self._if_whole(self._directory.index.by_id.get(same(person)))

    def by_card(self, card: str) -> Person | None:
        with self._vault.reading():
            return self._if_whole(self._directory.index.by_card.get(same_card(card)))

    def require(self, person: str) -> Person:
        with self._vault.reading():
            return self._view(self.member(person))

    def search(self, text: str = "", limit: int = 100, offset: int = 0) -> tuple[list[Person], int]:
        """A page, in order of name, of those whose name or ID holds every word; and how many there are."""
        with self._vault.reading():
            index = self._directory.index
            found: Iterable[tuple[bytes, str]] = index.words.items()  # in step: a lookup each would miss the cache
            for word in searchable(text).split():
                found = [entry for entry in found if word in entry[1]]
            ordered = sorted(found, key=itemgetter(1))
            return [self._view(index.by_uid[uid]) for uid, _ in ordered[offset : offset + limit]], len(ordered)

    def check_pin(self, person: str, pin: str) -> bool:
        with self._vault.reading():
            member = self._directory.index.by_id.get(same(person))
        return bool(member and hmac.compare_digest(member.details.pin or b"", _pin_digest(member.details, pin)))

    def check_enrolment(self, person: str, purpose: Purpose = "new", **changes: Unpack[Changes]) -> None:
        """Raises what `enrol` would raise about these details, and stores nothing."""
        with self._vault.reading():
            self._prepare(person, purpose, changes)

    def enrol(
        self, person: str, consent: Consent, looks: Sequence[Look], purpose: Purpose = "new", **changes: Unpack[Changes]
    ) -> Person:
        """With no look, they need a card and a PIN. "new" also takes someone who is only on the roster."""
        gallery = self._gallery
        with self._vault.writing():
            member = self._prepare(person, purpose, changes)
            notice = gallery.notices.version(consent.notice_version)
            if not (notice and consent.method and consent.admin):
                raise Invalid("no enrolment without consent: record the notice's version, the method and the admin")
            if not looks and (purpose == "add_look" or not (member.details.card and member.details.pin)):
                raise Invalid("an enrolment needs a face, or else both a card and a PIN")
            gallery.notices.keep(notice)
            details = replace(
                member.details, consents=[*member.details.consents, consent], active_at_s=gallery.retention.age_s
            )
            member = gallery.looks.store(member._replace(details=details), looks, add=purpose == "add_look")
            if purpose != "add_look":
                gallery.failures.clear(person_subject(person))
            if purpose == "replace":
                self._vault.scrub()  # they may be withdrawing their face for a card and a PIN
            text = {"new": "Enrolled", "replace": "Enrolled again", "add_look": "Look added"}[purpose]
            gallery.audit.append("enrolled", purpose, text, person=person, admin=consent.admin)
            return self._view(member)

    def update(self, person: str, *, by: str, **changes: Unpack[Changes]) -> Person:
        with self._vault.writing():
            member = self.changed(self.member(person), changes)
            self._directory.save(member)
            text = "Changed " + ", ".join(changes)
            if list(changes) == ["suspended"]:
                text = "Suspended" if changes["suspended"] else "Suspension lifted"
            self._gallery.audit.append("changed", ",".join(changes), text, person=person, admin=by)
            return self._view(member)

    def seen(self, person: str) -> None:
        """They were let in, which puts off their expiry."""
        with self._vault.writing():
            member = self.member(person)
            details = replace(member.details, last_seen=self._gallery.now(), active_at_s=self._gallery.retention.age_s)
            self._directory.save(member._replace(details=details))

    def erase(self, person: str, *, by: str) -> None:
        with self._vault.writing():
            self._erase(self._directory.damaged_uid(person) or self.member(person).uid, person)
            self._gallery.audit.append("erased", "admin", "A person was erased", admin=by)

    def expire(self, unseen_days: int) -> list[str]:
        """Erases those who are due, and gives their IDs. Call it at start and every hour: it also keeps the age."""
        retention, erased = self._gallery.retention, []
        with self._vault.writing():
            age_s = retention.tick()
            for uid, _, details in list(self._directory.index.by_uid.values()):
                if reason := retention.overdue(details, age_s, unseen_days):
                    self._erase(uid, details.id)
                    self._gallery.audit.append("erased", reason, f"A person was erased as {reason}")
                    erased.append(details.id)
        return erased

    def member(self, person: str) -> Member:
        if member := self._directory.index.by_id.get(same(person)):
            return member
        if self._directory.damaged_uid(person):
            raise damage(person)
        raise Invalid(f"nobody has the ID '{person}'; see `kiosk people list`")

    def newcomer(self, person: str, changes: Changes) -> Member:
        if self._directory.damaged_uid(person):
            raise damage(person)
        if "name" not in changes:
            raise Invalid("a new person needs a name")
        details = Details(clean_id(person), "", new_key(), active_at_s=self._gallery.retention.age_s)
        return self.changed(Member.new(details), changes)

    def changed(self, member: Member, changes: Changes) -> Member:
        """Checks and applies the changes, without storing them."""
        values: dict[str, object] = dict(changes)
        if "name" in changes:
            values["name"] = clean_text(changes["name"], "name")
        if "groups" in changes:
            values["groups"] = sorted({self._gallery.groups.require(name).name for name in changes["groups"]})
        if (card := changes.get("card")) is not None:
            values["card"] = clean_card(card)
            holder = self._directory.index.by_card.get(same_card(card))
            if holder and holder.uid != member.uid:
                raise Invalid(f"that card already belongs to {holder.details.id}")
        if (pin := changes.get("pin")) is not None:
            values["pin"] = _pin_digest(member.details, clean_pin(pin))
        if (last_day := changes.get("expires")) and last_day != member.details.expires:
            values["due_at_s"] = self._gallery.retention.due_at_s(last_day)
        return member._replace(details=replace(member.details, **values))

    def _prepare(self, person: str, purpose: Purpose, changes: Changes) -> Member:
        if purpose == "new" and same(person) not in self._directory.index.by_id:
            return self.newcomer(person, changes)
        member = self.member(person)
        if purpose == "new" and member.details.consents:
            raise Invalid(f"{member.details.id} is already enrolled; re-enrol them, add a look, or choose another ID")
        if purpose == "add_look":
            check_room(member.details.looks + 1)
        return self.changed(member, changes)

    def destroy(self, uid: bytes, person: str) -> None:
        self._directory.remove(uid)
        self._gallery.audit.unlink(uid)
        self._gallery.failures.clear(person_subject(person))

    def _erase(self, uid: bytes, person: str) -> None:
        self.destroy(uid, person)
        self._gallery.erased.add(uid, self._gallery.erased.mark(person))

    def _if_whole(self, member: Member | None) -> Person | None:
        return self._view(member) if member and member.uid not in self._directory.index.damaged else None

    def _view(self, member: Member) -> Person:
        held = member.details
        return Person(
            id=held.id,
            name=held.name,
            groups=list(held.groups),
            card=held.card,
            has_pin=held.pin is not None,
            looks=held.looks,
            suspended=held.suspended,
            face_disabled=self._gallery.failures.standing(person_subject(held.id)).disabled,
            expires=held.expires,
            last_seen=held.last_seen,
            consent=held.consents[-1] if held.consents else None,
        )


def _pin_digest(details: Details, pin: str) -> bytes:
    # A slow hash would add nothing: whoever can open this record can try every PIN.
    return blind(details.secret, b"pin " + pin.strip().encode(errors="replace"))
