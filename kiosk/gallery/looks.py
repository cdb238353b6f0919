"""Each enrolment's surface, and the template that some model made of it. Both are opaque bytes here."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from kiosk.gallery.directory import Directory, Member
from kiosk.gallery.errors import Damaged, Invalid
from kiosk.gallery.fields import same
from kiosk.gallery.vault import Vault

MAX_LOOKS = 5  # each one is a further chance of a false match


class Look(NamedTuple):
    surface: bytes
    template: bytes
    model: str


def check_room(looks: int) -> None:
    if looks > MAX_LOOKS:
        raise Invalid(f"a person has at most {MAX_LOOKS} looks; re-enrol them instead")


class Looks:
    """Templates that are damaged, or that another model made, are never handed out."""

    def __init__(self, vault: Vault, directory: Directory) -> None:
        self._vault, self._directory = vault, directory

    def templates(self, person: str, model: str) -> list[bytes]:
        with self._vault.reading():
            member = self._directory.index.by_id.get(same(person))
            return self._read(member, "templates") if member and member.details.model == model else []

    def surfaces(self, person: str) -> list[bytes]:
        with self._vault.reading():
            member = self._directory.index.by_id.get(same(person))
            return self._read(member, "surfaces") if member else []

    def all_templates(self, model: str) -> tuple[list[str], bytearray]:
        """The ID for each template, and the templates end to end."""
        people, joined = [], bytearray()
        with self._vault.reading():
            for member in self._directory.index.by_uid.values():
                if member.details.model == model:
                    for template in self._read(member, "templates"):
                        people.append(member.details.id)
                        joined += template
        return people, joined

    def stale(self, model: str) -> list[str]:
        """Those whose templates another model made."""
        with self._vault.reading():
            index = self._directory.index
            return [
                details.id
                for uid, _, details in index.by_uid.values()
                if details.looks and details.model != model and uid not in index.damaged
            ]

    def rederive(self, people: Sequence[str], model: str, derive: Callable[[bytes], bytes]) -> None:
        """Makes their templates again from the surfaces, in one transaction: give a large gallery in batches."""
        with self._vault.writing():
            for person in people:
                member = self._directory.index.by_id.get(same(person))
                if member and (surfaces := self._read(member, "surfaces")):
                    self._directory.write(member, "templates", [derive(surface) for surface in surfaces])
                    self._directory.save(member._replace(details=replace(member.details, model=model)))

    def store(self, member: Member, looks: Sequence[Look], add: bool) -> Member:
        """Saves the person with these looks. Use it inside a transaction."""
        if add:
            kept = zip(self._directory.read(member, "surfaces"), self._directory.read(member, "templates"), strict=True)
            looks = [*(Look(surface, template, member.details.model) for surface, template in kept), *looks]
        check_room(len(looks))
        models = {look.model for look in looks}
        model = models.pop() if len(models) == 1 else ""  # a mixture is stale for every model
        member = member._replace(details=replace(member.details, looks=len(looks), model=model))
        self._directory.save(member)
        self._directory.write(member, "surfaces", [look.surface for look in looks])
        self._directory.write(member, "templates", [look.template for look in looks])
        self._directory.index.damaged.pop(member.uid, None)
        return member

    def _read(self, member: Member, kind: str) -> list[bytes]:
        if member.uid in self._directory.index.damaged:
            return []
        try:
            return self._directory.read(member, kind)
        except Damaged:
            return []
