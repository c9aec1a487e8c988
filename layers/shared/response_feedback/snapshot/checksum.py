"""What is noted about a file, to recognise it later."""

import zlib
from typing import Self

from pydantic import BaseModel


class Checksum(BaseModel, frozen=True):
    """A CRC is enough to catch accidents, and is much quicker than a hash."""

    size: int
    crc32: int

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(size=len(data), crc32=zlib.crc32(data))
