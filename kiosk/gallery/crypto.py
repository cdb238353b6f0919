"""The few ways in which `cryptography` is used."""

import hmac
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

KEY_BYTES = 32
NONCE_BYTES = 12


def new_key() -> bytes:
    return os.urandom(KEY_BYTES)


def derive(secret: bytes, purpose: bytes) -> bytes:
    return HKDF(SHA256(), KEY_BYTES, salt=None, info=b"kiosk " + purpose).derive(secret)


def blind(key: bytes, text: bytes) -> bytes:
    """A stand-in for `text` that says nothing without the key."""
    return hmac.digest(key, text, "sha256")[:16]


class Cipher:
    """AES-256-GCM. Sealed bytes are a random nonce (12), the ciphertext and a tag (16), which also covers `place`."""

    def __init__(self, key: bytes) -> None:
        self._aes = AESGCM(key)

    def seal(self, place: bytes, plain: bytes) -> bytes:
        nonce = os.urandom(NONCE_BYTES)
        return nonce + self._aes.encrypt(nonce, plain, place)

    def open(self, place: bytes, sealed: bytes) -> bytes | None:
        """None unless these very bytes were sealed with this key for this place."""
        try:
            return self._aes.decrypt(sealed[:NONCE_BYTES], sealed[NONCE_BYTES:], place)
        except (InvalidTag, ValueError, TypeError):  # the last two: cut short, or no longer a blob
            return None
