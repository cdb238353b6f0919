"""Taking in a person from a backup or another kiosk."""

from collections.abc import Sequence

from msgspec.structs import replace

from kiosk.gallery.crypto import new_key
from kiosk.gallery.directory import Details, Member
from kiosk.gallery.errors import Invalid
from kiosk.gallery.fields import same, same_card
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.looks import Look


def looks_of(gallery: Gallery, member: Member) -> list[Look]:
    """Raises `Damaged`. Use it inside a transaction."""
    surfaces, templates = (gallery.directory.read(member, kind) for kind in ("surfaces", "templates"))
    return [Look(*pair, member.details.model) for pair in zip(surfaces, templates, strict=True)]


def is_here(gallery: Gallery, details: Details) -> bool:
    return same(details.id) in gallery.directory.index.by_id or bool(gallery.directory.damaged_uid(details.id))


def admit(gallery: Gallery, uid: bytes, details: Details, looks: Sequence[Look], older_by_s: float) -> None:
    """`older_by_s` is this gallery's age less that of the one they come from. Use it inside a transaction."""
    holder = gallery.directory.index.by_card.get(same_card(details.card)) if details.card else None
    if holder and holder.uid != uid:
        raise Invalid(f"{details.id} was left out: their card now belongs to {holder.details.id}")
    details = replace(details, active_at_s=details.active_at_s + older_by_s, due_at_s=details.due_at_s + older_by_s)
    gallery.directory.remove(uid)
    gallery.looks.store(Member(uid, new_key(), details), looks, add=False)
