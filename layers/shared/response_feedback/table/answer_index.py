"""The recorder's cost rows and scores in the order of their writing, from the time index."""

import heapq
from collections.abc import Iterable, Iterator
from datetime import datetime
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from response_feedback.answers.calls import Call, read_call
from response_feedback.answers.scores import MessageScores
from response_feedback.table import keys, values
from response_feedback.table.projections import Projection
from response_feedback.table.reading import decode_live
from response_feedback.table.scores import decode_scores, is_score_row
from response_feedback.table.table import Table
from response_feedback.table.values import Item

FIRST_PAGE = 500  # Every partition is read a page ahead.
ROWS_FOR_A_CALL = 3  # At most, because an import can fill the index with scores.


class WrittenCall(NamedTuple):
    written_at: datetime
    sort_key: str
    session_id: str
    call: Call


class WrittenScores(NamedTuple):
    written_at: datetime
    row: MessageScores


Written = WrittenCall | WrittenScores


def newest_first(streams: Iterable[Iterable[Written]]) -> Iterator[Written]:
    return heapq.merge(*streams, key=attrgetter("written_at"), reverse=True)


def latest_calls(table: Table, start: datetime, end: datetime, most: int) -> list[Call]:
    """The newest come first. It reads only a few times as many rows, however busy the app is."""
    first_page = 2 * most // len(keys.ANSWER_PARTITIONS)
    writes = islice(
        written_between(table, start, end, first_page=first_page), ROWS_FOR_A_CALL * most
    )
    return list(islice((one.call for one in writes if isinstance(one, WrittenCall)), most))


def written_between(
    table: Table,
    start: datetime,
    end: datetime,
    partitions: Iterable[str] = keys.ANSWER_PARTITIONS,
    first_page: int = FIRST_PAGE,
) -> Iterator[Written]:
    """The rows come newest first, so that a reader who stops early has the latest."""
    bounds, now = (values.spelt(start), values.spelt(end)), table.now()

    def decode(item: Item) -> Written | None:
        written_at = values.time_in(item, keys.BY_TIME.sort)
        if is_score_row(item):
            row = decode_scores(item)
            return WrittenScores(written_at, row) if written_at and row else None
        at = keys.called_at(item)
        if not (written_at and at):
            return None
        call = read_call(keys.owner(item), at, values.plain(item), table.own_paths)
        return WrittenCall(written_at, item["SK"]["S"], keys.session_id_of(item), call)

    shards = (
        table.query_backwards(keys.BY_TIME, partition, bounds, Projection.WRITTEN, first_page)
        for partition in (partitions if start <= end else ())
    )
    return newest_first(decode_live(items, decode, now) for items in shards)
