"""The snapshot's secret key."""

import hmac
import secrets
from base64 import urlsafe_b64encode
from typing import Self

from cryptography.fernet import Fernet

from response_feedback.snapshot.store import Store

KEY_FILE = "private/key"
KEY_BYTES = 32


class Key:
    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        # Unlike the id in an unsigned manifest, so that a signed one cannot be made to pass as one.
        self.id = self.digest("signing id").hex()[:16]

    @classmethod
    def kept_in(cls, store: Store) -> Self | None:
        secret = store.read(KEY_FILE)
        return cls(secret) if secret and len(secret) == KEY_BYTES else None

    @classmethod
    def new_in(cls, store: Store) -> Self:
        secret = secrets.token_bytes(KEY_BYTES)
        store.write(KEY_FILE, secret)
        return cls(secret)

    def pseudonym(self, name: str) -> str:
        """A signed 64-bit number, which is quick to group by in both engines."""
        digest = self.digest("pseudonym", name.encode())
        return str(int.from_bytes(digest[:8], signed=True))

    def cipher(self, purpose: str) -> Fernet:
        return Fernet(urlsafe_b64encode(self.digest(purpose)))

    def digest(self, purpose: str, data: bytes = b"") -> bytes:
        """An HMAC. One made for one purpose says nothing about another's."""
        return hmac.digest(self._secret, f"{purpose}\0".encode() + data, "sha256")
