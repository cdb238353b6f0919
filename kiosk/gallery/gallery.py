"""The gallery as its users see it."""

import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import msgspec

from kiosk.config.paths import Paths
from kiosk.gallery.admins import Admins
from kiosk.gallery.audit import Audit
from kiosk.gallery.chain import Head
from kiosk.gallery.database import building, gallery_file
from kiosk.gallery.directory import Directory
from kiosk.gallery.erased import Erased
from kiosk.gallery.errors import Damaged, Invalid, NotSetUp, StorageFault, WrongKey
from kiosk.gallery.failures import Failures, person_subject
from kiosk.gallery.files import exclusive, replacing
from kiosk.gallery.groups import Groups
from kiosk.gallery.keyring import Keyring
from kiosk.gallery.looks import Looks
from kiosk.gallery.master import PROTECTION, RECOVER, MasterKey
from kiosk.gallery.people import People
from kiosk.gallery.phrase import new_phrase, phrase_key
from kiosk.gallery.retention import Retention
from kiosk.gallery.settings import Notices, Settings
from kiosk.gallery.vault import PERSONAL_KINDS, Vault, place

Now = Callable[[], datetime]


def utc_now() -> datetime:
    return datetime.now(UTC)


class Gallery:
    """Any thread may call it, and other processes may have the same gallery open."""

    def __init__(
        self, paths: Paths, vault: Vault, now: Now = utc_now, monotonic: Callable[[], float] = time.monotonic
    ) -> None:
        self.paths, self.vault, self.now = paths, vault, now
        self.directory = Directory(vault)
        self.erased = Erased(vault)
        self.retention = Retention(vault, now)
        self.audit = Audit(vault, self.directory, now)
        self.failures = Failures(vault, monotonic)
        self.admins = Admins(vault, self.failures, self.audit)
        self.groups = Groups(vault, self.directory, self.audit)
        self.notices = Notices(vault, self.audit)
        self.settings = Settings(vault)
        self.looks = Looks(vault, self.directory)
        self.people = People(self)

    @staticmethod
    def exists(paths: Paths) -> bool:
        try:
            return gallery_file(paths.state).exists()
        except PermissionError as error:
            raise StorageFault(f"{paths.state}: permission denied; run this as root") from error

    @classmethod
    def create(cls, paths: Paths, owner: str, passphrase: str, now: Now = utc_now) -> str:
        """Gives the recovery phrase. Uses the master key that is there, or makes one."""
        phrase = new_phrase()
        with first_gallery(paths) as draft:
            with building(draft):
                pass
            with cls.scratch(paths, draft, Keyring.new(), now) as gallery, gallery.transaction():
                gallery.vault.put("head", b"", Head())
                gallery.retention.tick()
                gallery.admins.add(owner, "owner", passphrase, by=owner.strip())
                gallery.add_slot("recovery", phrase_key(phrase))
                gallery.add_slot("master", MasterKey(paths).read_or_make())
        return phrase

    @classmethod
    def open(
        cls,
        paths: Paths,
        now: Now = utc_now,
        monotonic: Callable[[], float] = time.monotonic,
        phrase: str | None = None,
    ) -> Self:
        """With the master key, or else the recovery phrase. Never makes a gallery."""
        file, master = gallery_file(paths.state), MasterKey(paths)
        if not cls.exists(paths):
            raise NotSetUp(f"{file}: there is no gallery; run `kiosk init`, or `kiosk restore` with a backup")

        def unlock(slots: list[bytes]) -> Keyring:
            if keyring := Keyring.unlock(slots, master.read() if phrase is None else phrase_key(phrase)):
                return keyring
            if phrase is None:
                raise WrongKey(f"{master.path}: this key does not open {file}; put the right one back, or {RECOVER}")
            raise WrongKey(f"{file}: that is not this gallery's recovery phrase; each rotation gives a new one")

        gallery = cls(paths, Vault(file, unlock), now, monotonic)
        gallery.erased.mirror()
        return gallery

    @classmethod
    def scratch(cls, paths: Paths, file: Path, keyring: Keyring, now: Now = utc_now) -> Self:
        """A gallery that is being made, or unpacked from a backup."""
        return cls(paths, Vault(file, lambda _: keyring, live=False), now)

    def close(self) -> None:
        self.vault.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def transaction(self) -> AbstractContextManager[None]:
        """Makes several changes all or nothing, with one wait for the disk."""
        return self.vault.writing()

    @property
    def epoch(self) -> int:
        """Changes when another process wrote, or a write was undone: whatever was read before may be stale."""
        with self.vault.reading():
            return self.vault.epoch

    @property
    def sealed_to(self) -> str:
        return MasterKey(self.paths).sealed_to

    @property
    def protection(self) -> str:
        return PROTECTION[self.sealed_to]

    @property
    def last_backup(self) -> datetime | None:
        with self.vault.reading():
            return self.vault.intact("backup", b"", datetime)

    def add_slot(self, name: str, secret: bytes) -> None:
        self.vault.db.execute("INSERT INTO slots VALUES (?, ?)", (name, self.vault.keyring.slot(secret)))

    def damaged_people(self) -> dict[bytes, str]:
        """Reads every person's records."""
        with self.vault.reading():
            for member in self.directory.index.by_uid.values():
                with suppress(Damaged):  # which the directory notes
                    self.directory.read(member, "surfaces")
                    self.directory.read(member, "templates")
            return dict(self.directory.index.damaged)

    def check(self) -> list[str]:
        """Reads every record, and names each one that is damaged."""
        vault = self.vault
        with vault.reading():
            problems = [f"the record of {person} is damaged" for person in sorted(self.damaged_people().values())]
            others = f"SELECT kind, CAST(name AS BLOB), body FROM records WHERE kind NOT IN {(*PERSONAL_KINDS, 'key')}"
            for kind, name, body in vault.db.execute(others):
                if vault.cipher.open(place(kind, name), body) is None:
                    problems.append(f"a record of kind '{kind}' is damaged")
        return problems

    def report(self, person: str, *, by: str) -> dict[str, Any]:
        """All that is held on someone, as plain JSON values."""
        with self.vault.writing():
            consents = self.people.member(person).details.consents
            self.audit.append("report", "made", "Report of what is held", person=person, admin=by)
            report = {
                **msgspec.structs.asdict(self.people.require(person)),
                "consents": consents,
                "notices": [self.notices.version(each) for each in sorted({c.notice_version for c in consents})],
                "face_data_bytes": [len(surface) for surface in self.looks.surfaces(person)],
                "failures_in_a_row": self.failures.standing(person_subject(person)).failures,
                "history": self.audit.find(person=person, limit=None),
            }
        return dict(msgspec.to_builtins(report))


def make_room(paths: Paths) -> None:
    """Makes the state folder, and refuses if a gallery is in it."""
    try:
        paths.state.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        fix = "run this as root, or set KIOSK_STATE to a folder of your own"
        raise StorageFault(f"{paths.state}: {error.strerror}; {fix}") from error
    if Gallery.exists(paths):
        raise Invalid(f"{gallery_file(paths.state)}: there is already a gallery, and it stays as it is")


@contextmanager
def first_gallery(paths: Paths) -> Iterator[Path]:
    """A file to fill, which then becomes the gallery. It never takes the place of one."""
    make_room(paths)
    with exclusive(paths.state):
        make_room(paths)  # another process may have been first
        file = gallery_file(paths.state)
        for stray in paths.state.glob(f"{file.name}-*"):  # SQLite would replay a former gallery's log into this one
            stray.replace(stray.with_name(f"former-{stray.name}"))
        with replacing(file) as draft:
            yield draft
