"""Thumbs in order of time, and the facts of their turns that we stamp on them."""

import heapq
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple, Self

from response_feedback.answers.turn_facts import Turn
from response_feedback.answers.turns import SessionTurns, could_have_seen
from response_feedback.table import keys, time_keys, values
from response_feedback.table.feedback_codec import (
    HAS_A_THUMB,
    decode_earlier_clicks,
    decode_feedback,
    index_keys,
)
from response_feedback.table.judgements import decode_judgement
from response_feedback.table.projections import Projection
from response_feedback.table.reading import decode_live
from response_feedback.table.stamp_codec import decode_earlier_stamp, decode_stamp, encode_turn
from response_feedback.table.table import ConditionFailed, Table
from response_feedback.table.time_keys import Spelling
from response_feedback.table.values import Item
from response_feedback.thumbs.thumb import StoredThumb

_NOT_IN_THE_INDEX = (
    "attribute_not_exists(#GSI1SK) OR attribute_not_exists(#GSI1PK) OR #GSI1PK <> :GSI1PK"
)


class RatedAnswer(NamedTuple):
    thumb: StoredThumb
    turn: Turn | None  # None: no cost row.


class StampedThumb(NamedTuple):
    thumb: StoredThumb
    stamped: bool  # Its stamp is current, so it needs no join.
    turn: Turn | None  # From its stamp, current or not. None if that says "no cost row".
    indexed: bool
    # The row's earlier clicks, newest first. One has a turn only if it is that attempt's thumb.
    earlier: tuple[RatedAnswer, ...] = ()

    @property
    def clicks(self) -> list[StoredThumb]:
        return [self.thumb, *(click for click, _ in self.earlier)]

    def rated(self) -> list[RatedAnswer]:
        """The thumbs that count, by the stamp: the last, and then one for each earlier attempt."""
        return [RatedAnswer(self.thumb, self.turn), *(one for one in self.earlier if one.turn)]

    def restamped(self, turns: SessionTurns) -> Self:
        """The row as it would read with a new stamp."""
        counted = turns.of_earlier_attempts([self.thumb], self.clicks[1:])
        earlier = tuple(
            RatedAnswer(click, answer.turn if click in counted else None)
            if (answer := turns.seen_by(click))
            else RatedAnswer(click, stamped)
            for click, stamped in self.earlier
        )
        return self._replace(stamped=True, turn=self.joined(turns), earlier=earlier)

    def joined(self, turns: SessionTurns) -> Turn | None:
        """From the cost rows while they exist. After that, the stamp is all that is left."""
        if fresh := turns.rated_by(self.thumb):
            return fresh
        return (
            self.turn if self.turn and could_have_seen(self.thumb, self.turn.answered_at) else None
        )


Placed = tuple[str, StampedThumb]

_by_time = attrgetter("thumb.updated_at")


class Stamps:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._decode = partial(decode_stamped, own_paths=table.own_paths)

    def newest_first(
        self,
        start: datetime,
        end: datetime,
        first_page: int | None = None,
    ) -> Iterator[StampedThumb]:
        """In strict order of true time, ups and downs alike, so stopping early favours neither.

        A thumb written at -07:00 is seven hours down the index. So this reads 12 to 36 hours
        ahead of what it has yielded, and a caller who wants only a few uses `in_index_order`.
        """
        held: list[StampedThumb] = []  # Oldest first, once sorted.
        placed = self.in_index_order(start, end, first_page=first_page)
        for day, rows in groupby(placed, lambda pair: pair[0][:10]):
            held.sort(key=_by_time)
            unread_before = time_keys.later_than_all_from(day)
            while held and unread_before and held[-1].thumb.updated_at >= unread_before:
                yield held.pop()
            held += (row for _, row in rows)
        yield from sorted(held, key=_by_time, reverse=True)

    def in_index_order(
        self,
        start: datetime,
        end: datetime,
        first_page: int | None = None,
        up_to: str | None = None,
    ) -> Iterator[Placed]:
        """Every thumb whose true time is in the span, with its place, highest place first.

        That is newest first by the clock time as written: see `time_keys`. With `up_to`, an
        earlier thumb's place, it takes up again there or a little before.
        """

        def read(value: int, spelling: Spelling) -> Iterator[Placed]:
            partition = keys.thumb_partition(value)
            items = (
                item
                for bounds in time_keys.key_ranges(spelling, start, end, up_to)
                for item in self._table.query_backwards(
                    keys.BY_TIME, partition, bounds, Projection.STAMPED, first_page
                )
                # From 2033, the seconds since 1970 start with the same digits as a year.
                if time_keys.spelling_of(_time_key(item)) is spelling
                # The ranges are wider than the span. A row with no time goes on, to be counted.
                and start <= (values.time_in(item, "updatedAt") or start) <= end
            )
            return decode_live(items, self._decode_placed, self._table.now())

        seen = set()
        streams = [read(value, spelling) for value in (1, -1) for spelling in Spelling]
        for place, row in heapq.merge(*streams, key=itemgetter(0), reverse=True):
            # A thumb that flips during the read can show in both partitions.
            if row.thumb.message not in seen:
                seen.add(row.thumb.message)
                yield place, row

    def in_session(self, session_id: str) -> Iterator[Placed]:
        """Every user's thumbs under this session id, highest place first."""
        partition = keys.session_partition(session_id)
        prefix = keys.FEEDBACK_PREFIX
        items = self._table.query(keys.BY_SESSION, partition, prefix, Projection.STAMPED)
        rows = decode_live(items, self._decode, self._table.now())
        # A row that is missing from the time index has no place of its own.
        placed = ((f"{row.thumb.updated_at.astimezone(UTC):%FT%T}", row) for row in rows)
        return iter(sorted(placed, key=itemgetter(0), reverse=True))

    def stamp(self, row: StampedThumb) -> None:
        earlier = {click.updated_at: turn for click, turn in row.earlier}
        # The condition keeps a thumb that was withdrawn meanwhile from coming back.
        with suppress(ConditionFailed):
            self._table.update(
                keys.feedback_key(row.thumb.message),
                "SET #turnFacts = :facts",
                {":facts": encode_turn(row.turn, row.thumb.updated_at, earlier)},
                only_if=HAS_A_THUMB,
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
                only_if=f"#value = :value AND ({_NOT_IN_THE_INDEX})",
                may_repeat=True,
            )

    def _decode_placed(self, item: Item) -> Placed | None:
        row = self._decode(item)
        return (time_keys.place_of(_time_key(item)), row) if row else None


def _time_key(item: Item) -> str:
    return values.text(item, keys.BY_TIME.sort) or ""


def decode_stamped(item: Item, own_paths: Collection[str] = ()) -> StampedThumb | None:
    thumb = decode_feedback(item)
    if not isinstance(thumb, StoredThumb):
        return None
    if judgement := decode_judgement(item):
        thumb = thumb._replace(scores=judgement.scores)
    stamp = decode_stamp(item, thumb.updated_at, own_paths)
    is_current, earlier = stamp.is_current, []
    for click in decode_earlier_clicks(item, thumb):
        its_stamp = decode_earlier_stamp(item, click.updated_at, own_paths)
        is_current = is_current and its_stamp.is_current
        earlier.append(RatedAnswer(click, its_stamp.turn))
    return StampedThumb(
        thumb,
        stamped=is_current,
        turn=stamp.turn,
        indexed="GSI1SK" in item
        and values.text(item, "GSI1PK") == keys.thumb_partition(thumb.value),
        earlier=tuple(earlier),
    )
