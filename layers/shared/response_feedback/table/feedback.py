"""Thumb and signal rows: the only rows that we create."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial

from response_feedback.errors import TableUnavailable, TooManyThumbs
from response_feedback.table import keys, values
from response_feedback.table.feedback_codec import (
    HAS_A_THUMB,
    decode_earlier_clicks,
    decode_feedback,
    decode_replaced,
    encode_only_thumbs,
    encode_signal,
    encode_thumb,
    encode_withdrawal,
    keeping_clicks,
)
from response_feedback.table.projections import Change, Projection
from response_feedback.table.reading import decode_live
from response_feedback.table.table import ConditionFailed, OnLostReply, Table
from response_feedback.table.values import Attribute, Item
from response_feedback.thumbs.counters import PreviousThumb
from response_feedback.thumbs.thumb import MessageRef, StoredSignal, StoredThumb

_NO_LATER_CLICK = "(attribute_not_exists(#requestedAt) OR #requestedAt <= :requestedAt)"
_NO_RETRY_LINK = "attribute_not_exists(#retryMessageId)"


class Overtaken(Exception):
    """A later click on this message has already been stored. `by` is None for a withdrawal."""

    def __init__(self, row: Item | None = None) -> None:
        super().__init__()
        later = decode_feedback(row) if row else None
        self.by = later if isinstance(later, StoredThumb) else None


class FeedbackRows:
    def __init__(self, table: Table) -> None:
        self._table = table

    def put(
        self,
        thumb: StoredThumb,
        *,
        counted: bool,
        requested_at: int | None = None,
        may_be_new: bool = True,
        on_lost_reply: OnLostReply = None,
    ) -> PreviousThumb:
        """An update, not a put, so that attributes which others add to the row survive.

        While the counters are off, `countedAs` keeps what they hold for this row: its value
        when they last moved, or 0 if they never did. A row without it is counted as its value.
        """
        attributes = encode_thumb(thumb)
        assignments, operands = _assign(attributes)
        keeping, kept = keeping_clicks(attributes)
        # Keeping comes first, because an emulator may let an assignment see those before it.
        assignments = f"{keeping}, {assignments}"
        operands |= kept
        conditions = [] if may_be_new else [HAS_A_THUMB]
        if requested_at is not None:
            assignments += ", #requestedAt = :requestedAt"
            operands[":requestedAt"] = values.encode(requested_at)
            conditions.append(_NO_LATER_CLICK)
        removals = [] if thumb.reason else ["#reason"]
        if counted:
            removals.append("#countedAs")
        else:
            assignments += ", #countedAs = if_not_exists(#countedAs, :zero)"
            operands[":zero"] = values.encode(0)
        expression = f"SET {assignments}" + (f" REMOVE {', '.join(removals)}" if removals else "")
        key = keys.feedback_key(thumb.message)

        def write(*also_if: str) -> Item:
            only_if = " AND ".join([*conditions, *also_if])
            return self._table.replace(
                key, expression, operands, only_if=only_if, on_lost_reply=on_lost_reply
            )

        try:
            old = self._write_confined(thumb, write) if self._table.is_confined else write()
        except ConditionFailed as failure:
            is_late = (values.integer(failure.row or {}, "requestedAt") or 0) > (requested_at or 0)
            raise Overtaken(failure.row) if is_late or may_be_new else TooManyThumbs from None
        replaced = decode_replaced(old)
        if not counted and replaced.counted_as and "countedAs" not in old:
            self._mark_counted_as(thumb, replaced.counted_as)
        return replaced

    def withdraw(
        self,
        message: MessageRef,
        keeping: Sequence[StoredThumb] = (),
        *,
        counted: bool,
        requested_at: int | None = None,
        on_lost_reply: OnLostReply = None,
    ) -> PreviousThumb:
        """The row stays, because only a condition on it can keep out a put that arrives late.

        It goes back to the thumbs in `keeping`, newest first. With none, it becomes a marker.
        """
        attributes = (
            encode_only_thumbs(keeping) if keeping else encode_withdrawal(self._table.now())
        )
        conditions = [HAS_A_THUMB] if keeping else []
        if requested_at is not None:
            attributes["requestedAt"] = values.encode(requested_at)
            conditions.append(_NO_LATER_CLICK)
        if keeping and not counted:
            attributes["countedAs"] = values.encode(0)
        assignments, operands = _assign(attributes)
        removals = [f"#{name}" for name in Change.WITHDRAWAL.paths if name not in attributes]
        try:
            old = self._table.replace(
                keys.feedback_key(message),
                f"SET {assignments} REMOVE {', '.join(removals)}",
                operands,
                only_if=" AND ".join(conditions),
                on_lost_reply=on_lost_reply,
            )
        except ConditionFailed:
            raise Overtaken from None
        # Some emulators leave out an attribute that was set to what it held.
        removed = decode_replaced({"value": attributes["value"], **old} if keeping else old)
        if keeping and not counted and removed.counted_as:
            self._mark_counted_as(keeping[0], removed.counted_as)
        return removed

    def clicks_on(self, message: MessageRef) -> list[StoredThumb]:
        """The message's thumb and the clicks that it replaced, newest first."""
        row = self._table.get(keys.feedback_key(message), Projection.CLICKS)
        last = decode_feedback(row) if row else None
        if not (row and isinstance(last, StoredThumb)):
            return []
        return [last, *decode_earlier_clicks(row, last)]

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

    def _write_confined(self, thumb: StoredThumb, write: Callable[..., Item]) -> Item:
        """The old row, where an update may return only the attributes that it names.

        A retry link that the click does not name makes the first write fail, and is then read.
        """
        read = partial(self._table.get, keys.feedback_key(thumb.message), Projection.FEEDBACK)
        link: Item = {}
        try:
            old = write(*([_NO_RETRY_LINK] if thumb.retry_message_id is None else []))
        except ConditionFailed:
            row = read()
            if not (row and "retryMessageId" in row):
                raise ConditionFailed(row) from None
            link = {"retryMessageId": row["retryMessageId"]}
            try:
                old = write()
            except ConditionFailed:
                raise ConditionFailed(read()) from None
        # Some emulators leave out an attribute that was set to what it held.
        return {"value": values.encode(thumb.value), **link, **old} if old else {}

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
