"""Where a snapshot is kept: a folder, or a prefix in S3. A write lands whole or not at all."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Protocol, TypeVar

from botocore.client import BaseClient
from botocore.exceptions import BotoCoreError, ClientError

from response_feedback.aws_clients import client_for
from response_feedback.background import in_background
from response_feedback.deadline import seconds_left
from response_feedback.errors import InvalidInput, SnapshotUnavailable

T = TypeVar("T")

LONGEST_CALL_SECONDS = 600


class Store(Protocol):
    def read(self, name: str) -> bytes | None: ...
    def write(self, name: str, data: bytes) -> None: ...
    def delete(self, name: str) -> None: ...
    def sizes_in(self, folder: str) -> dict[str, int]: ...


def _own_s3_client() -> BaseClient:
    return client_for("s3")


def store_at(location: str, s3_client: Callable[[], BaseClient] = _own_s3_client) -> Store:
    location = location.strip()
    if in_s3 := re.fullmatch(r"s3://([\w.-]+)(?:/(.*))?", location, re.IGNORECASE):
        return S3Store(s3_client(), in_s3[1].lower(), in_s3[2] or "")
    path = re.sub("^file://", "", location, flags=re.IGNORECASE)
    if re.match(r"[a-z][a-z0-9+.-]+:/", path, re.IGNORECASE):
        raise InvalidInput("A snapshot's location must be a folder, or s3://BUCKET/PREFIX.")
    return FolderStore(Path(path).expanduser())


class FolderStore:
    def __init__(self, root: Path) -> None:
        self._root = root

    def read(self, name: str) -> bytes | None:
        with _as_our_error(), suppress(FileNotFoundError, NotADirectoryError):
            return (self._root / name).read_bytes()
        return None

    def write(self, name: str, data: bytes) -> None:
        with _as_our_error():
            path = self._root / name
            self._root.mkdir(parents=True, exist_ok=True)
            path.parent.mkdir(mode=0o700 if name.startswith("private/") else 0o777, exist_ok=True)
            with TemporaryDirectory(prefix=".", suffix=".partial", dir=path.parent) as folder:
                partial = Path(folder, "file")
                partial.write_bytes(data)
                partial.replace(path)

    def delete(self, name: str) -> None:
        with _as_our_error():
            (self._root / name).unlink(missing_ok=True)

    def sizes_in(self, folder: str) -> dict[str, int]:
        sizes = {}
        with _as_our_error():
            for path in (self._root / folder).glob("*"):
                with suppress(FileNotFoundError):  # Deleted since it was listed.
                    if path.is_file():
                        sizes[f"{folder}/{path.name}"] = path.stat().st_size
        return sizes


class S3Store:
    def __init__(self, client: BaseClient, bucket: str, prefix: str) -> None:
        self._s3: Any = client
        self._bucket = bucket
        self._prefix = f"{prefix.strip('/')}/".lstrip("/")

    def url_of(self, folder: str) -> str:
        return f"s3://{self._bucket}/{self._prefix}{folder}/"

    def read(self, name: str) -> bytes | None:
        def get() -> bytes | None:
            try:
                return bytes(self._s3.get_object(**self._object(name))["Body"].read())
            except self._s3.exceptions.NoSuchKey:
                return None

        return _in_time(get)

    def write(self, name: str, data: bytes) -> None:
        _in_time(lambda: self._s3.put_object(**self._object(name), Body=data))

    def delete(self, name: str) -> None:
        _in_time(lambda: self._s3.delete_object(**self._object(name)))

    def sizes_in(self, folder: str) -> dict[str, int]:
        pages = self._s3.get_paginator("list_objects_v2").paginate(
            Bucket=self._bucket, Prefix=f"{self._prefix}{folder}/"
        )
        found = _in_time(lambda: [one for page in pages for one in page.get("Contents", ())])
        return {
            one["Key"].removeprefix(self._prefix): one["Size"]
            for one in found
            if not one["Key"].endswith("/")  # S3's console makes such a key for a folder.
        }

    def _object(self, name: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._prefix + name}


def _in_time(call: Callable[[], T]) -> T:
    with _as_our_error():
        if not (seconds := seconds_left(at_most=LONGEST_CALL_SECONDS)):
            raise TimeoutError
        return in_background(call).result(timeout=seconds)


@contextmanager
def _as_our_error() -> Iterator[None]:
    try:
        yield
    except ClientError as error:
        refusal = f"{error.operation_name} ({error.response['Error'].get('Code')})"
        raise SnapshotUnavailable(f"The snapshot's bucket refused {refusal}.") from None
    except (BotoCoreError, OSError) as error:
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise SnapshotUnavailable(f"The snapshot's location cannot be used ({cause}).") from None
