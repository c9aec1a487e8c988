"""Named JSON records in the state table. docs/reference/data.md describes its rows."""

import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from typing import NamedTuple, TypeVar

from pydantic import BaseModel, ValidationError

from response_feedback.errors import Conflict, StateUnreadable, TableUnavailable
from response_feedback.model import ModelT
from response_feedback.settings import STATE_TABLE_VARIABLE
from response_feedback.table import keys, values
from response_feedback.table.projections import Projection
from response_feedback.table.table import ConditionFailed, Table
from response_feedback.table.values import Item

FORMAT_VERSION = 1
CHANGED_MEANWHILE = "Something else changed it meanwhile. Look at it, and then try again."
_NAME_PREFIX = "NAME#"
ATTEMPTS = 5
T = TypeVar("T")


class Record(NamedTuple):
    name: str
    format: int | None
    revision: str  # Different after every write.
    body: str

    def read_as(self, model: type[ModelT]) -> ModelT:
        if self.format != FORMAT_VERSION:
            raise StateUnreadable(f"{self.name} was stored by a later release. Upgrade this one.")
        try:
            return model.model_validate_json(self.body)
        except ValidationError:
            raise StateUnreadable(f"The state table's row for {self.name} is damaged.") from None


class Records:
    """Those of one kind. They share a partition, so one read gives them all."""

    def __init__(self, table: Table, kind: str) -> None:
        self._table = table
        self._kind = kind

    def all(self, beginning: str = "") -> list[Record]:
        with self._naming_the_table():
            prefix = _NAME_PREFIX + beginning
            items = self._table.query(keys.BASE, self._kind, prefix, Projection.STATE)
            return list(map(_record, items))

    def get(self, name: str) -> Record | None:
        with self._naming_the_table():
            item = self._table.get(self._key(name), Projection.STATE)
        return _record(item) if item else None

    def put(self, name: str, body: BaseModel, replacing: Record | None) -> Record:
        """Raises `Conflict` unless `replacing` is still what is stored."""
        unchanged = "#revision = :read" if replacing else "attribute_not_exists(#PK)"
        read = {":read": replacing.revision} if replacing else {}
        # A write whose reply was lost finds its own revision when it is sent again.
        only_if = f"{unchanged} OR #revision = :new"
        try:
            return self._write(name, body, uuid.uuid4().hex, only_if, read)
        except ConditionFailed:
            raise Conflict(CHANGED_MEANWHILE) from None

    def put_if_latest(self, name: str, body: BaseModel, at: datetime) -> None:
        is_latest = "attribute_not_exists(#PK) OR #revision <= :new"
        with suppress(ConditionFailed):
            self._write(name, body, values.spelt(at), is_latest, {})

    def _write(
        self, name: str, body: BaseModel, revision: str, only_if: str, more: dict[str, str]
    ) -> Record:
        record = Record(name, FORMAT_VERSION, revision, body.model_dump_json(by_alias=False))
        operands = {":format": FORMAT_VERSION, ":new": revision, ":body": record.body, **more}
        with self._naming_the_table():
            self._table.update(
                self._key(name),
                "SET #format = :format, #revision = :new, #body = :body",
                values.encode(operands)["M"],
                only_if=only_if,
                may_repeat=True,
            )
        return record

    def _key(self, name: str) -> Item:
        return {"PK": {"S": self._kind}, "SK": {"S": _NAME_PREFIX + name}}

    @contextmanager
    def _naming_the_table(self) -> Iterator[None]:
        if not self._table.name:
            raise TableUnavailable(f"No state table: set {STATE_TABLE_VARIABLE}.")
        try:
            yield
        except TableUnavailable as error:
            raise type(error)(error.detail.replace("The table", "The state table")) from None


def until_written(
    read: T,
    change: Callable[[T], ModelT | None],
    put: Callable[[ModelT, T], T],
    read_again: Callable[[], T],
) -> T:
    """If something else wrote meanwhile, the change is worked out again. None is no change."""
    for _ in range(ATTEMPTS):
        if (changed := change(read)) is None:
            return read
        with suppress(Conflict):
            return put(changed, read)
        read = read_again()
    raise Conflict(CHANGED_MEANWHILE)


def _record(item: Item) -> Record:
    name, revision, body = (values.text(item, one) or "" for one in ("SK", "revision", "body"))
    return Record(name.removeprefix(_NAME_PREFIX), values.integer(item, "format"), revision, body)
