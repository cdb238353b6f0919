"""Groups, each with the times at which its members may enter."""

from msgspec.structs import replace

from kiosk.gallery.audit import Audit
from kiosk.gallery.directory import Directory
from kiosk.gallery.errors import Invalid
from kiosk.gallery.fields import clean_id, same
from kiosk.gallery.hours import parse_hours
from kiosk.gallery.records import Group
from kiosk.gallery.vault import Vault

MAX_HOLIDAYS = 5000


class Groups:
    def __init__(self, vault: Vault, directory: Directory, audit: Audit) -> None:
        self._vault, self._directory, self._audit = vault, directory, audit

    def all(self) -> list[Group]:
        with self._vault.reading():
            return sorted(self._vault.every("group", Group).values(), key=lambda group: same(group.name))

    def get(self, name: str) -> Group | None:
        with self._vault.reading():
            return self._vault.intact("group", self._vault.blind(same(name)), Group)

    def require(self, name: str) -> Group:
        if group := self.get(name):
            return group
        raise Invalid(f"there is no group '{name}'; make it with `kiosk groups set`")

    def check(self, group: Group) -> Group:
        """The group as it would be stored."""
        name = clean_id(group.name, "group's name")
        if set(name) & set(",;|"):
            raise Invalid("a group's name cannot hold a comma, a semicolon or a bar")
        parse_hours(group.hours)
        if group.valid_from and group.valid_until and group.valid_from > group.valid_until:
            raise Invalid("the group's last day is before its first")
        if len(group.holidays) > MAX_HOLIDAYS:
            raise Invalid(f"a group has at most {MAX_HOLIDAYS:,} holidays")
        name = (self.get(name) or Group(name)).name
        return replace(group, name=name, hours=group.hours.strip(), holidays=sorted(set(group.holidays)))

    def set(self, group: Group, *, by: str) -> Group:
        with self._vault.writing():
            group = self.check(group)
            self._vault.put("group", self._vault.blind(same(group.name)), group)
            self._audit.append("group", "set", f"Group {group.name} set", admin=by)
        return group

    def remove(self, name: str, *, by: str) -> None:
        """Only an empty one: someone left with no group could enter at any time."""
        with self._vault.writing():
            name = self.require(name).name
            people = self._directory.index.by_uid.values()
            if count := sum(same(name) in map(same, member.details.groups) for member in people):
                raise Invalid(f"group '{name}' still has {count} member(s); move them first")
            self._vault.delete("group", self._vault.blind(same(name)))
            self._audit.append("group", "removed", f"Group {name} removed", admin=by)
