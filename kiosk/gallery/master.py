"""Where the master key comes from: a systemd credential in production, a private file in trials."""

import os
import subprocess
from base64 import b64decode
from pathlib import Path

from kiosk.config.paths import Paths
from kiosk.gallery.crypto import KEY_BYTES, new_key
from kiosk.gallery.errors import WrongKey
from kiosk.gallery.files import replacing

NAME = "master-key"
TPM = Path("/dev/tpmrm0")
RECOVER = "run `kiosk keys recover` with the recovery phrase"
# The first 16 bytes of a credential say what sealed it (systemd's creds-util.h). The other kinds all use the TPM.
SEALED_TO = {"5a1c6a86df9d4096b1d5a65e0862f19a": "host", "058469daf6f54324800549da0f8ea2fb": "file"}
PROTECTION = {
    "tpm": "sealed to this machine's TPM",
    "host": "sealed with systemd's host key, which lies on the same disk",
    "credential": "a systemd credential",
    "file": "a private file on the same disk",
}


class MasterKey:
    def __init__(self, paths: Paths) -> None:
        self._sealed = paths.config / f"{NAME}.cred"
        self._plain = paths.state / "master.key"
        folder = os.environ.get("CREDENTIALS_DIRECTORY")
        self._delivered = Path(folder, NAME) if folder and Path(folder, NAME).exists() else None

    @property
    def path(self) -> Path:
        return self._delivered or (self._sealed if self._sealed.exists() else self._plain)

    @property
    def sealed_to(self) -> str:
        """A key of PROTECTION."""
        if self.path == self._plain:
            return "file"
        try:
            return SEALED_TO.get(b64decode(self._sealed.read_bytes())[:16].hex(), "tpm")
        except (OSError, ValueError):
            return "credential"

    def read(self) -> bytes:
        path = self.path
        try:
            key = self._systemd_creds("decrypt", str(path), "-") if path == self._sealed else path.read_bytes()
        except FileNotFoundError as error:
            raise WrongKey(f"{path}: the master key is missing; put it back, or {RECOVER}") from error
        except OSError as error:
            raise WrongKey(f"{path}: the master key cannot be read ({error.strerror}); run this as root") from error
        if len(key) != KEY_BYTES:
            raise WrongKey(f"{path}: not a master key; put the right one back, or {RECOVER}")
        return key

    def read_or_make(self) -> bytes:
        if not self.path.exists():
            self.write(new_key())
        return self.read()

    def seal(self) -> None:
        """Moves the key from its plain file into a credential, or seals a new key if there is none."""
        if not self._sealed.exists():
            self._sealed.parent.mkdir(parents=True, exist_ok=True)
            self._write(self._sealed, self.read() if self._plain.exists() else new_key())
        key = self.read()
        if self._plain.exists() and self._plain.read_bytes() == key:
            self._plain.unlink()

    def write(self, key: bytes) -> None:
        if self._delivered:
            raise WrongKey(f"{self._delivered}: a service cannot change its own key; run `kiosk keys` as root")
        self._write(self.path, key)

    def hand_to_service(self) -> None:
        """systemd delivers a credential only at start. A plain file is read again without this."""
        if self.path == self._sealed and Path("/run/systemd/system").is_dir() and not os.environ.get("KIOSK_STATE"):
            subprocess.run(["systemctl", "reset-failed", "kiosk.service"], capture_output=True)
            if subprocess.run(["systemctl", "restart", "kiosk.service"], capture_output=True).returncode:
                raise WrongKey("the key was changed, but the service did not restart; see `systemctl status kiosk`")

    def _write(self, path: Path, key: bytes) -> None:
        content = key
        if path == self._sealed:
            # Left to choose, systemd passes over a TPM that the firmware does not report, as on a Raspberry Pi.
            with_key = "host+tpm2" if TPM.exists() else "host"
            content = self._systemd_creds(f"--with-key={with_key}", "encrypt", "-", "-", given=key)
            if self._systemd_creds("decrypt", "-", "-", given=content) != key:
                raise WrongKey(f"{path}: the new key does not unseal; the old one stays")
        with replacing(path) as draft:
            draft.write_bytes(content)
            if path == self._sealed:
                draft.chmod(0o644)  # it is ciphertext, and the daemon reads from its header how it was sealed

    def _systemd_creds(self, *arguments: str, given: bytes = b"") -> bytes:
        try:
            done = subprocess.run(["systemd-creds", f"--name={NAME}", *arguments], input=given, capture_output=True)
        except OSError as error:
            raise WrongKey(f"{self._sealed}: systemd-creds cannot be run ({error.strerror})") from error
        if done.returncode:
            cause = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            fix = "run this as root" if os.geteuid() else f"after a board or Secure Boot change, {RECOVER}"
            raise WrongKey(f"{self._sealed}: {cause}; {fix}")
        return done.stdout
