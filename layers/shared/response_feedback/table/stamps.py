"""Thumbs in order of time, and the facts of their turns that we stamp on them."""

import heapq
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import NamedTuple

from response_feedback.answers.turn_facts import Turn
from response_feedback.answers.turns import SessionTurns, could_have_seen
from response_feedback.table import keys, values
from response_feedback.table.feedback_codec import decode_feedback, index_keys
from response_feedback.table.judgements import decode_judgement
from response_feedback.table.projections import Projection
from response_feedback.table.reading import decode_live
from response_feedback.table.stamp_codec import decode_stamp, encode_turn
from response_feedback.table.table import ROW_EXISTS, ConditionFailed, Table
from response_feedback.table.values import Item
from response_feedback.thumbs.thumb import StoredThumb

__all__ = ["StampedThumb", "Stamps", "decode_stamped", "encode_turn"]


class StampedThumb(NamedTuple):
    thumb: StoredThumb
    stamped: bool  # Its stamp is current, so it needs no join.
    turn: Turn | None  # From its stamp, current or not. None if that says "no cost row".
    indexed: bool

    def joined(self, turns: SessionTurns) -> Turn | None:
        """From the cost rows while they exist. After that, the stamp is all that is left."""
        if fresh := turns.rated_by(self.thumb):
            return fresh
        return (
            self.turn if self.turn and could_have_seen(self.thumb, self.turn.answered_at) else None
        )


class Stamps:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._decode = partial(decode_stamped, own_paths=table.own_paths)

    def newest_first(
        self,
        start: datetime,
        end: datetime,
        with_values: Collection[int] = (1, -1),
        first_page: int | None = None,
    ) -> Iterator[StampedThumb]:
        """Ups and downs in one order of time, so that stopping early favours neither."""

        def with_value(value: int) -> Iterator[StampedThumb]:
            # Whole seconds, and "~" to sort last, so that any spelling of the rest is in range.
            bounds = f"{start:%Y-%m-%dT%H:%M:%S}", f"{end:%Y-%m-%dT%H:%M:%S}~"
            items = self._table.query_backwards(
                keys.BY_TIME, keys.thumb_partition(value), bounds, Projection.STAMPED, first_page
            )
            return decode_live(items, self._decode, self._table.now())

        seen = set()
        merged = heapq.merge(
            *map(with_value, with_values), key=lambda row: row.thumb.updated_at, reverse=True
        )
        for row in merged:
            # A thumb that flips during the read can show in both partitions.
            if row.thumb.message not in seen and start <= row.thumb.updated_at <= end:
                seen.add(row.thumb.message)
                yield row

    def scan(self) -> Iterator[StampedThumb]:
        """Every thumb, indexed or not. This reads the whole table."""
        items = self._table.scan([keys.FEEDBACK_PREFIX], Projection.STAMPED)
        thumbs = (item for item in items if values.text(item, "signal") != "implicit")
        return decode_live(thumbs, self._decode, self._table.now())

    def stamp(self, thumb: StoredThumb, turn: Turn | None) -> None:
        # The condition keeps a thumb that was withdrawn meanwhile from coming back.
        with suppress(ConditionFailed):
            self._table.update(
                keys.feedback_key(thumb.message),
                "SET #turnFacts = :facts",
                {":facts": encode_turn(turn, thumb.updated_at)},
                only_if=ROW_EXISTS,
                may_repeat=True,
            )

    def add_to_index(self, thumb: StoredThumb) -> None:
        operands = {f":{name}": value for name, value in index_keys(thumb).items()}
        # The condition yields to any click since the thumb was read.
        with suppress(ConditionFailed):
            self._table.update(
                keys.feedback_key(thumb.message),
                "SET #GSI1PK = :GSI1PK, #GSI1SK = :GSI1SK",
                operands | {":value": values.encode(thumb.value)},
                only_if="#value = :value AND (attribute_not_exists(#GSI1PK) OR #GSI1PK <> :GSI1PK)",
                may_repeat=True,
            )


def decode_stamped(item: Item, own_paths: Collection[str] = ()) -> StampedThumb | None:
    thumb = decode_feedback(item)
    if not isinstance(thumb, StoredThumb):
        return None
    if judgement := decode_judgement(item):
        thumb = thumb._replace(scores=judgement.scores)
    stamp = decode_stamp(item, thumb.updated_at, own_paths)
    return StampedThumb(
        thumb,
        stamped=stamp.is_current,
        turn=stamp.turn,
        indexed=values.text(item, "GSI1PK") == keys.thumb_partition(thumb.value),
    )
