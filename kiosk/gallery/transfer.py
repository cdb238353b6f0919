"""Chosen people, in a file for another kiosk. It has a phrase of its own, and holds no key of this gallery."""

from collections.abc import Sequence
from io import BytesIO

from msgspec import Struct, msgpack

from kiosk.gallery.archive import EXPORT, Archive, write_archive
from kiosk.gallery.arrivals import admit, is_here, looks_of
from kiosk.gallery.crypto import blind
from kiosk.gallery.directory import Details
from kiosk.gallery.errors import Invalid, WrongKey
from kiosk.gallery.gallery import Gallery
from kiosk.gallery.looks import Look
from kiosk.gallery.phrase import new_phrase, phrase_key
from kiosk.gallery.records import MAX_FILE_BYTES, Group, Merged, Notice


class Manifest(Struct):
    origin: bytes
    age_s: float
    groups: list[Group]
    notices: list[Notice]


class Parcel(Struct):
    uid: bytes
    details: Details
    looks: list[Look]


def export_people(gallery: Gallery, people: Sequence[str], *, by: str) -> tuple[bytes, str]:
    """The file, and the phrase that opens it."""
    phrase, file = new_phrase(), BytesIO()
    with gallery.transaction():
        members = {member.uid: member for member in map(gallery.people.member, people)}.values()
        groups = {name for member in members for name in member.details.groups}
        versions = {consent.notice_version for member in members for consent in member.details.consents}
        manifest = Manifest(
            _origin(gallery),
            gallery.retention.age_s,
            [gallery.groups.require(name) for name in sorted(groups)],
            [notice for notice in map(gallery.notices.version, sorted(versions)) if notice],
        )
        parcels = [Parcel(member.uid, member.details, looks_of(gallery, member)) for member in members]
        write_archive(file, EXPORT, phrase_key(phrase), [], [manifest, *parcels])
        if file.tell() > MAX_FILE_BYTES:
            raise Invalid(f"an export holds up to {MAX_FILE_BYTES // 10**6} MB; export fewer people, or use a backup")
        for member in members:
            gallery.audit.append("exported", "kiosk", "Exported to another kiosk", person=member.details.id, admin=by)
    return file.getvalue(), phrase


def receive_people(gallery: Gallery, content: bytes, phrase: str, *, by: str) -> Merged:
    """Adds them with their consent and groups. A person or group that is already here stays as it is."""
    archive, key = Archive(BytesIO(content), EXPORT, "the export"), phrase_key(phrase)
    if not archive.opens_with(key):
        raise WrongKey("that phrase does not open the export; use the one shown when it was made")
    first, *rest = archive.parts(key)
    manifest = msgpack.decode(first, type=Manifest)
    added, kept, erased, problems = 0, 0, 0, []
    with gallery.transaction():
        for group in manifest.groups:
            if not gallery.groups.get(group.name):
                gallery.groups.set(group, by=by)
        for notice in manifest.notices:
            gallery.notices.keep(notice)
        gone, older_by_s = gallery.erased.all(), gallery.retention.age_s - manifest.age_s
        for parcel in (msgpack.decode(part, type=Parcel) for part in rest):
            # Erased here, someone cannot come back by this same file, but can by a new export from their own kiosk.
            uid = parcel.uid if manifest.origin == _origin(gallery) else blind(archive.header.salt, parcel.uid)
            if uid in gone:
                erased += 1
            elif is_here(gallery, parcel.details):
                kept += 1
            else:
                try:
                    admit(gallery, uid, parcel.details, parcel.looks, older_by_s)
                except Invalid as error:
                    problems.append(str(error))
                    continue
                gallery.audit.append("received", "kiosk", "From another kiosk", person=parcel.details.id, admin=by)
                added += 1
    return Merged(added, kept, erased, problems)


def _origin(gallery: Gallery) -> bytes:
    return blind(gallery.vault.keyring.index, b"\0origin")
