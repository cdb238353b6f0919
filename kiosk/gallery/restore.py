"""Reading a backup into an empty machine or into a gallery that is in use. Either way it is all or nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from msgspec import msgpack, structs

from kiosk.config.paths import Paths
from kiosk.gallery.admins import Admin
from kiosk.gallery.archive import BACKUP, Archive
from kiosk.gallery.arrivals import admit, is_here, looks_of
from kiosk.gallery.crypto import new_key
from kiosk.gallery.database import TABLES, building, gallery_file
from kiosk.gallery.directory import Member
from kiosk.gallery.erased import NO_MARK
from kiosk.gallery.errors import Damaged, Invalid, WrongKey
from kiosk.gallery.fields import same
from kiosk.gallery.files import exclusive, scratch
from kiosk.gallery.gallery import Gallery, first_gallery
from kiosk.gallery.keyring import Keyring
from kiosk.gallery.keys import only_master
from kiosk.gallery.master import MasterKey
from kiosk.gallery.phrase import phrase_key
from kiosk.gallery.records import Group, Merged, Notice
from kiosk.gallery.settings import Setting

AskPhrase = Callable[[], str]


def restore_new(paths: Paths, backup: Path, ask_phrase: AskPhrase) -> Merged:
    """Where there is no gallery: brings back everything, admins and the audit trail included."""
    with first_gallery(paths) as draft, _unpacked(paths, backup, draft, [], ask_phrase) as gallery:
        with gallery.transaction():
            erased = _erase(gallery, _erasures(gallery, gallery))
            only_master(gallery, _usable_master(paths))
            gallery.audit.append("restore", "whole", "Restored from a backup")
        return Merged(len(gallery.people), 0, erased, gallery.check())


def restore_into(gallery: Gallery, backup: Path, ask_phrase: AskPhrase, replace: bool = False, *, by: str) -> Merged:
    """Brings back what is missing or damaged. With `replace`, people, groups and settings become the backup's.

    The audit trail, failure counts and intact admin accounts always stay as they are.
    """
    paths, keyring = gallery.paths, gallery.vault.keyring
    with (
        exclusive(paths.state),
        scratch(gallery_file(paths.state)) as draft,
        _unpacked(paths, backup, draft, [keyring.key, *keyring.former], ask_phrase) as source,
        source.vault.reading(),
    ):
        damaged = set(gallery.damaged_people())  # these two are slow, so are done before anyone is kept waiting
        source.damaged_people()
        with gallery.transaction():
            _copy_rules(source, gallery, replace)
            merged = _copy_people(source, gallery, damaged, replace)
            text = f"Restored {merged.added} people from a backup"
            gallery.audit.append("restore", "replaced" if replace else "merged", text, admin=by)
    return merged


@contextmanager
def _unpacked(paths: Paths, backup: Path, draft: Path, keys: list[bytes], ask_phrase: AskPhrase) -> Iterator[Gallery]:
    """The backup as a gallery of its own, in `draft`. Its records stay sealed."""
    try:
        file = backup.open("rb")
    except OSError as error:
        raise Invalid(f"{backup}: {error.strerror}") from error
    with file, building(draft) as db:
        archive = Archive(file, BACKUP, str(backup))
        parts = archive.parts(_find_key(paths, backup, archive, keys, ask_phrase))
        keyring = msgpack.decode(next(parts), type=Keyring)
        for table, rows in map(msgpack.decode, parts):
            if table not in TABLES:
                raise Damaged(f"{backup}: made by a later release; upgrade kiosk")
            db.executemany(f"INSERT INTO {table} VALUES ({','.join('?' * len(rows[0]))})", rows)
    with Gallery.scratch(paths, draft, keyring) as source:
        yield source


def _find_key(paths: Paths, backup: Path, archive: Archive, keys: list[bytes], ask_phrase: AskPhrase) -> bytes:
    if key := next(filter(archive.opens_with, keys), None):
        return key
    keyring = None
    with suppress(WrongKey):
        keyring = Keyring.unlock(archive.header.slots, MasterKey(paths).read())
    if keyring := keyring or Keyring.unlock(archive.header.slots, phrase_key(ask_phrase())):
        return keyring.key
    raise WrongKey(f"{backup}: that phrase does not open it; use the one that was current when it was made")


def _usable_master(paths: Paths) -> bytes:
    master = MasterKey(paths)
    try:
        return master.read()
    except WrongKey:
        master.write(new_key())
        return master.read()


def _erasures(source: Gallery, gallery: Gallery) -> dict[bytes, bytes]:
    """All that either knows of, and anyone in the backup whose ID has been erased since, under whatever record."""
    known, before = gallery.erased.all(), source.erased.stored()
    since = {mark for uid, mark in known.items() if uid not in before}
    index = source.directory.index
    people = {uid: member.details.id for uid, member in index.by_uid.items()} | index.damaged
    namesakes = {uid: NO_MARK for uid, person in people.items() if since and source.erased.mark(person) in since}
    return namesakes | before | known


def _erase(gallery: Gallery, erasures: dict[bytes, bytes]) -> int:
    """Remembers them as erased, and erases those who are here."""
    index, count = gallery.directory.index, 0
    for uid, mark in erasures.items():
        if person := (index.by_uid[uid].details.id if uid in index.by_uid else index.damaged.get(uid)):
            gallery.people.destroy(uid, person)
            count += 1
        gallery.erased.add(uid, mark)
    return count


def _copy_rules(source: Gallery, gallery: Gallery, replace: bool) -> None:
    """Groups, settings, admins and notices. What an admin of this same gallery removed stays removed."""
    vault = gallery.vault
    foreign = source.vault.keyring.index != vault.keyring.index
    if replace:
        vault.db.execute("DELETE FROM records WHERE kind IN ('group', 'setting')")
    kinds: list[tuple[str, type, Callable[[Any], str], bool]] = [
        ("group", Group, lambda group: same(group.name), foreign or replace),
        ("setting", Setting, lambda setting: setting.key, foreign or replace),
        ("admin", Admin, lambda admin: same(admin.account.name), foreign),
        ("notice", Notice, lambda notice: notice.version, True),
    ]
    for kind, shape, filed_under, add_missing in kinds:
        values: dict[bytes, Any] = source.vault.every(kind, shape)
        for old_name, value in values.items():
            name = old_name and vault.blind(filed_under(value))
            try:
                wanted = vault.get(kind, name, shape) is None and add_missing
            except Damaged:
                wanted = True
            if wanted:
                vault.put(kind, name, value)


def _copy_people(source: Gallery, gallery: Gallery, damaged: set[bytes], replace: bool) -> Merged:
    here, there = gallery.directory.index, source.directory.index
    erased = _erasures(source, gallery)
    _erase(gallery, erased)
    dropped = 0
    if replace:
        # Where the backup is damaged, the copy that is here is the only good one.
        for uid in (here.by_uid.keys() | here.damaged.keys()) - there.damaged.keys():
            if uid in damaged or not _unchanged(here.by_uid.get(uid), there.by_uid.get(uid)):
                gallery.directory.remove(uid)
                dropped += uid not in there.by_uid
    older_by_s = gallery.retention.age_s - source.retention.age_s
    added, kept, problems = 0, 0, []
    for uid, member in there.by_uid.items():
        if uid in erased:
            continue
        if is_here(gallery, member.details) and uid not in damaged:
            kept += 1
            continue
        try:
            # Where only the face was damaged, a suspension or a new card since the backup still holds.
            details = here.by_uid[uid].details if uid in here.by_uid else member.details
            admit(gallery, uid, details, looks_of(source, member), 0.0 if uid in here.by_uid else older_by_s)
            added += 1
            for group in filter(None, map(source.groups.get, details.groups)):
                if not gallery.groups.get(group.name):
                    gallery.vault.put("group", gallery.vault.blind(same(group.name)), group)
        except Invalid as error:
            problems.append(str(error))
        except Damaged:
            continue  # named below
    problems += [f"the record of {person} is damaged in the backup" for person in there.damaged.values()]
    return Merged(added, kept, len(erased.keys() & there.by_uid.keys()), problems, dropped)


def _unchanged(here: Member | None, there: Member | None) -> bool:
    """Every look comes with a consent, so equal details mean equal surfaces."""
    passing = {"last_seen": None, "active_at_s": 0.0, "due_at_s": 0.0, "model": ""}
    return bool(
        here and there and structs.replace(here.details, **passing) == structs.replace(there.details, **passing)
    )
