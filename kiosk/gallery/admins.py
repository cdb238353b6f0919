"""Admins' accounts, and signing in."""

import hmac
import os
import threading
import unicodedata
from typing import get_args

from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from msgspec import Struct

from kiosk.gallery.audit import Audit
from kiosk.gallery.errors import Invalid, SignInRefused
from kiosk.gallery.failures import Failures
from kiosk.gallery.fields import clean_id, same
from kiosk.gallery.records import Account, Role
from kiosk.gallery.vault import Vault

MIN_PASSPHRASE, MAX_PASSPHRASE = 8, 1024


def check_passphrase(passphrase: str) -> None:
    if not MIN_PASSPHRASE <= len(passphrase) <= MAX_PASSPHRASE:
        raise Invalid(f"a passphrase has {MIN_PASSPHRASE} to {MAX_PASSPHRASE} characters")


class Verifier(Struct, frozen=True):
    salt: bytes
    digest: bytes = b""
    # OWASP's recommendation for Argon2id. The costs are stored, so a later release can raise them.
    memory_kib: int = 19 * 1024
    passes: int = 2

    @classmethod
    def of(cls, passphrase: str) -> "Verifier":
        check_passphrase(passphrase)
        salt = os.urandom(16)
        return cls(salt, cls(salt).hash(passphrase))

    def hash(self, passphrase: str) -> bytes:
        argon = Argon2id(salt=self.salt, length=32, iterations=self.passes, lanes=1, memory_cost=self.memory_kib)
        return argon.derive(unicodedata.normalize("NFKC", passphrase).encode(errors="surrogatepass"))


class Admin(Struct, frozen=True):
    account: Account
    verifier: Verifier


class Admins:
    """Hashing happens outside any transaction, so a sign-in on another thread holds nobody up."""

    def __init__(self, vault: Vault, failures: Failures, audit: Audit) -> None:
        self._vault, self._failures, self._audit = vault, failures, audit
        self._signing_in = threading.Lock()  # or tries made side by side would all pass the limit

    def all(self) -> list[Account]:
        with self._vault.reading():
            accounts = [admin.account for admin in self._vault.every("admin", Admin).values()]
        return sorted(accounts, key=lambda account: same(account.name))

    def get(self, name: str) -> Account | None:
        admin = self._find(name)
        return admin.account if admin else None

    def wait_s(self, name: str) -> int:
        return self._failures.standing(_subject(name)).wait_s

    def sign_in(self, name: str, passphrase: str) -> Account:
        """An unknown name gets the same answer, work and waits as a wrong passphrase."""
        subject = _subject(name)
        with self._signing_in:
            if wait_s := self.wait_s(name):
                raise SignInRefused(f"too many wrong passphrases; try again in {wait_s} s")
            admin = self._find(name)
            verifier = admin.verifier if admin else Verifier(bytes(16))
            right = hmac.compare_digest(verifier.hash(passphrase), verifier.digest)
            with self._vault.writing():
                if admin and right:
                    self._failures.clear(subject)
                    self._audit.append("sign_in", "accepted", "Signed in", admin=admin.account.name)
                    return admin.account
                self._failures.add(subject, known=admin is not None)
                # An unknown name is left out: it is often a passphrase typed in the wrong box.
                self._audit.append("sign_in", "refused", "Sign-in refused", admin=admin.account.name if admin else None)
        raise SignInRefused("wrong admin name or passphrase")

    def add(self, name: str, role: Role, passphrase: str, *, by: str) -> Account:
        admin = Admin(Account(clean_id(name, "admin's name"), role), Verifier.of(passphrase))
        with self._vault.writing():
            if self._find(name):
                raise Invalid(f"there is already an admin '{admin.account.name}'")
            self._save(admin, "added", by)
        return admin.account

    def update(self, name: str, role: Role | None = None, passphrase: str | None = None, *, by: str) -> Account:
        verifier = None if passphrase is None else Verifier.of(passphrase)
        with self._vault.writing():
            old = self._require(name)
            if role not in (None, "owner"):
                self._keep_an_owner(old.account)
            admin = Admin(Account(old.account.name, role or old.account.role), verifier or old.verifier)
            self._save(admin, "changed", by)
        return admin.account

    def remove(self, name: str, *, by: str) -> None:
        with self._vault.writing():
            account = self._require(name).account
            self._keep_an_owner(account)
            self._vault.delete("admin", self._vault.blind(same(name)))
            self._audit.append("admin", "removed", f"Admin {account.name} removed", admin=by)

    def _save(self, admin: Admin, what: str, by: str) -> None:
        name, role = admin.account.name, admin.account.role
        if role not in get_args(Role):
            raise Invalid(f"the roles are {', '.join(get_args(Role))}")
        self._vault.put("admin", self._vault.blind(same(name)), admin)
        self._failures.clear(_subject(name))
        self._audit.append("admin", what, f"Admin {name} {what} ({role})", admin=by)

    def _find(self, name: str) -> Admin | None:
        with self._vault.reading():
            return self._vault.intact("admin", self._vault.blind(same(name)), Admin)

    def _require(self, name: str) -> Admin:
        if admin := self._find(name):
            return admin
        raise Invalid(f"there is no admin '{name}'; see `kiosk admins list`")

    def _keep_an_owner(self, leaving: Account) -> None:
        if [account for account in self.all() if account.role == "owner"] == [leaving]:
            raise Invalid(f"'{leaving.name}' is the only owner; add another first")


def _subject(name: str) -> str:
    return f"admin {same(name)}"
