"""Small values that must survive a restart, and the consent notice."""

from hashlib import sha256
from pathlib import Path
from typing import TypeVar

from msgspec import Struct, msgpack

from kiosk.gallery.audit import Audit
from kiosk.gallery.errors import Invalid
from kiosk.gallery.records import Notice
from kiosk.gallery.vault import Vault

T = TypeVar("T")
MAX_NOTICE = 20_000


class Setting(Struct):
    key: str
    value: bytes


class Settings:
    def __init__(self, vault: Vault) -> None:
        self._vault = vault

    def get(self, key: str, shape: type[T]) -> T | None:
        """Raises `Damaged` rather than fall back to a default that may be laxer."""
        with self._vault.reading():
            stored = self._vault.get("setting", self._vault.blind(key), Setting)
        return None if stored is None else msgpack.decode(stored.value, type=shape)

    def set(self, key: str, value: object) -> None:
        """Anything that msgspec encodes; None removes the value."""
        with self._vault.writing():
            if value is None:
                self._vault.delete("setting", self._vault.blind(key))
            else:
                self._vault.put("setting", self._vault.blind(key), Setting(key, msgpack.encode(value)))


def shipped_notice() -> Notice:
    return _versioned(Path(__file__).with_name("notice.txt").read_text(encoding="utf-8"))


def _versioned(text: str) -> Notice:
    text = text.replace("\r\n", "\n").strip()
    return Notice(sha256(text.encode()).hexdigest()[:8], text)


class Notices:
    """A version is named by its text's hash, so it means the same on every kiosk. Each one agreed to is kept."""

    def __init__(self, vault: Vault, audit: Audit) -> None:
        self._vault, self._audit = vault, audit

    def current(self) -> Notice:
        with self._vault.reading():
            return self._vault.intact("notice", b"", Notice) or shipped_notice()

    def set(self, text: str, *, by: str) -> Notice:
        notice = _versioned(text)
        if not 0 < len(notice.text) <= MAX_NOTICE:
            raise Invalid(f"the notice must have 1 to {MAX_NOTICE:,} characters")
        with self._vault.writing():
            self.keep(self.current())  # an enrolment under way may have shown it
            self._vault.put("notice", b"", notice)
            self._audit.append("notice", "changed", f"Notice changed to version {notice.version}", admin=by)
        return notice

    def version(self, version: str) -> Notice | None:
        with self._vault.reading():
            current = self.current()
            return current if current.version == version else self._kept(version)

    def keep(self, notice: Notice) -> None:
        with self._vault.writing():
            if not self._kept(notice.version):
                self._vault.put("notice", self._vault.blind(notice.version), notice)

    def _kept(self, version: str) -> Notice | None:
        return self._vault.intact("notice", self._vault.blind(version), Notice)
