"""Thumb and signal rows: the only rows that we create."""

from collections.abc import Iterable
from contextlib import suppress

from response_feedback.errors import TableUnavailable
from response_feedback.rules.counters import PreviousThumb
from response_feedback.rules.thumbs import MessageRef, SignalKind, StoredSignal, StoredThumb
from response_feedback.table import keys, values
from response_feedback.table.feedback_codec import (
    decode_feedback,
    decode_replaced,
    encode_signal,
    encode_thumb,
)
from response_feedback.table.projections import Projection
from response_feedback.table.reading import decode_live
from response_feedback.table.table import ConditionFailed, Table
from response_feedback.table.values import Attribute, Item


class FeedbackRows:
    def __init__(self, table: Table) -> None:
        self._table = table

    def put(self, thumb: StoredThumb, *, counted: bool) -> PreviousThumb:
        """An update, not a put, so that attributes which others add to the row survive.

        While the counters are off, `countedAs` keeps what they hold for this row: its value
        when they last moved, or 0 if they never did. A row without it is counted as its value.
        """
        assignments, operands = _assign(encode_thumb(thumb))
        removals = [] if thumb.reason else ["#reason"]
        if counted:
            removals.append("#countedAs")
        else:
            assignments += ", #countedAs = if_not_exists(#countedAs, :zero)"
            operands[":zero"] = values.encode(0)
        expression = f"SET {assignments}" + (f" REMOVE {', '.join(removals)}" if removals else "")
        old = self._table.replace(keys.feedback_key(thumb.message), expression, operands)
        replaced = decode_replaced(old)
        if not counted and replaced.counted_as and "countedAs" not in old:
            self._mark_counted_as(thumb, replaced.counted_as)
        return replaced

    def remove(self, message: MessageRef, kind: SignalKind | None = None) -> PreviousThumb:
        return decode_replaced(self._table.delete(keys.feedback_key(message, kind)))

    def add_signal(self, signal: StoredSignal) -> None:
        assignments, operands = _assign(encode_signal(signal, self._table.now()))
        self._table.update(
            keys.feedback_key(*signal),
            f"SET {assignments} ADD #count :one",
            operands | {":one": values.encode(1)},
        )

    def thumbs_of(self, user_id: str, session_id: str) -> list[StoredThumb]:
        """From the base table: a reload straight after a click must show the click."""
        partition, prefix = keys.user_partition(user_id), keys.feedback_prefix(session_id)
        rows = self._decode(self._table.query(keys.BASE, partition, prefix, Projection.FEEDBACK))
        return [row for row in rows if isinstance(row, StoredThumb)]

    def in_session(self, session_id: str) -> list[StoredThumb | StoredSignal]:
        """Every user's rows, from the index."""
        partition = keys.session_partition(session_id)
        return self._decode(
            self._table.query(keys.BY_SESSION, partition, keys.FEEDBACK_PREFIX, Projection.FEEDBACK)
        )

    def _mark_counted_as(self, thumb: StoredThumb, value: int) -> None:
        # If a later click or a fault gets in the way, the mark stays 0, which errs upwards.
        with suppress(ConditionFailed, TableUnavailable):
            self._table.update(
                keys.feedback_key(thumb.message),
                "SET #countedAs = :value",
                {":value": values.encode(value), ":ours": values.encode(thumb.updated_at)},
                only_if="#updatedAt = :ours",
                may_repeat=True,
            )

    def _decode(self, items: Iterable[Item]) -> list[StoredThumb | StoredSignal]:
        return list(decode_live(items, decode_feedback, self._table.now()))


def _assign(attributes: Item) -> tuple[str, dict[str, Attribute]]:
    return (
        ", ".join(f"#{name} = :{name}" for name in attributes),
        {f":{name}": value for name, value in attributes.items()},
    )
