"""The snapshot's secret key, and all that is done with it."""

import hashlib
import hmac
import secrets
import zlib
from typing import Self

from response_feedback.snapshot.store import Store

KEY_FILE = "private/key"
KEY_BYTES = 32
_NONCE_BYTES = 16


class Key:
    def __init__(self, secret: bytes) -> None:
        self._secret = secret
        self.id = self._digest("id", b"").hex()[:16]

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
        digest = self._digest("pseudonym", name.encode())
        return str(int.from_bytes(digest[:8], signed=True))

    def checksum(self, name: str, *parts: memoryview) -> bytes:
        """Also wrong for a sound file under another name, or from another snapshot."""
        sums = [zlib.crc32(part) for part in parts]
        return self._digest("checksum", f"{name} {sums}".encode()).hex().encode()

    def seal(self, data: bytes) -> bytes:
        """Encrypt, for a Scan's position, which is a row's key and so names a user."""
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return nonce + self._masked(nonce, data)

    def unseal(self, sealed: bytes) -> bytes:
        return self._masked(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:])

    def _masked(self, nonce: bytes, data: bytes) -> bytes:
        # SHAKE as a stream cipher, because the standard library has no other.
        stream = hashlib.shake_256(self._digest("seal", nonce)).digest(len(data))
        return (int.from_bytes(data) ^ int.from_bytes(stream)).to_bytes(len(data))

    def _digest(self, purpose: str, data: bytes) -> bytes:
        return hmac.digest(self._secret, f"{purpose}\0".encode() + data, "sha256")
