"""Rows as the host writes them, for a boto3 table resource."""

import uuid
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from boto3.dynamodb.types import TypeDeserializer, TypeSerializer

from response_feedback.answers.marks import Mark
from response_feedback.answers.turn_facts import TurnClass
from response_feedback.recording.cost_row import Spent
from response_feedback.recording.cost_row import cost_row as recorded_row
from response_feedback.recording.inputs import Facts, Message
from response_feedback.table import values
from response_feedback.table.values import Item
from response_feedback.thumbs.thumb import MessageRef

if TYPE_CHECKING:
    from mypy_boto3_dynamodb.service_resource import Table

Row = dict[str, Any]


def session_row(user_id: str, session_id: str, at: datetime, **attributes: Any) -> Row:
    return _row(user_id, session_id, f"S#{session_id}", "META") | {
        "status": "active",
        "createdAt": at.isoformat(),
        "lastMessageAt": at.isoformat(),
        **attributes,
    }


def cost_row(user_id: str, session_id: str, at: datetime, **attributes: Any) -> Row:
    timestamp = at.isoformat()
    return _row(user_id, session_id, f"C#{timestamp}#{uuid.uuid4()}", f"C#{timestamp}") | {
        "GSI1PK": f"USER#{user_id}",
        "GSI1SK": timestamp,
        "timestamp": timestamp,
        "ttl": _a_year_after(at),
        **attributes,
    }


def recorded_item(
    message: MessageRef, at: datetime, facts: Facts, calls: Sequence[Spent], marks: Sequence[Mark]
) -> Item:
    """An attempt as the recorder writes it, but for its place in the time index."""
    user_id, session_id, message_id = message
    ids = Message(user_id=user_id, session_id=session_id, message_id=message_id)
    recorded = recorded_row(ids, facts, calls, is_attempt=True, marks=marks)
    item: Item = values.encode(cost_row(user_id, session_id, at) | recorded)["M"]
    return item


def thumb_row(
    user_id: str, session_id: str, index: int, value: int, at: datetime, **attributes: Any
) -> Row:
    return _row(user_id, session_id, f"F#{session_id}#{index}", f"F#{index}") | {
        "GSI1PK": "FEEDBACK#up" if value == 1 else "FEEDBACK#down",
        "GSI1SK": at.isoformat(),
        "messageId": index,
        "value": value,
        "signal": "explicit",
        "updatedAt": at.isoformat(),
        "ttl": _a_year_after(at),
        **attributes,
    }


def signal_row(user_id: str, session_id: str, index: int, kind: str, at: datetime) -> Row:
    return _row(user_id, session_id, f"F#{session_id}#{index}#{kind}", f"F#{index}#{kind}") | {
        "messageId": index,
        "signal": "implicit",
        "kind": kind,
        "count": 1,
        "updatedAt": at.isoformat(),
        "ttl": _a_year_after(at),
    }


def document_fields(turn_class: TurnClass | None) -> Row:
    """The cost-row attributes that make a turn this class. Old rows have none."""
    if turn_class is None:
        return {}
    pages = 3 if turn_class == "retrieved" else 0
    return {
        "hasDocuments": turn_class == "full",
        "documentDigests": int(turn_class in ("digestOnly", "retrieved")),
        "documentReads": document_reads(pages),
    }


def document_reads(pages: int) -> Row:
    return {"calls": min(pages, 1), "pages": pages, "bytes": pages * 2048}


def dollars(amount: float) -> Decimal:
    return Decimal(f"{amount:.6f}")


def as_item(row: Row) -> Item:
    item: Any = TypeSerializer().serialize(row)["M"]
    return dict(item)


def as_row(item: Item) -> Row:
    encoded: Any = {"M": item}
    return dict(TypeDeserializer().deserialize(encoded))


def write_rows(table: "Table", rows: Iterable[Row]) -> None:
    with table.batch_writer() as batch:
        for row in rows:
            batch.put_item(Item=row)


def _row(user_id: str, session_id: str, sort_key: str, index_sort_key: str) -> Row:
    return {
        "PK": f"USER#{user_id}",
        "SK": sort_key,
        "GSI_PK": f"SESSION#{session_id}",
        "GSI_SK": index_sort_key,
        "userId": user_id,
        "sessionId": session_id,
    }


def _a_year_after(at: datetime) -> int:
    return int((at + timedelta(days=365)).timestamp())
