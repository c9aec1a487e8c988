"""The recorder's cost rows that are in a rollout, newest first, from the index."""

import heapq
from collections import defaultdict
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from response_feedback.answers.turns import JoinedCalls, SessionTurns
from response_feedback.table import keys, values
from response_feedback.table.costs import decode_calls
from response_feedback.table.projections import Projection
from response_feedback.table.table import Table
from response_feedback.table.values import Item

MOST_ANSWERS = 50_000
FIRST_PAGE = 500  # Every partition is read a page ahead.


class MarkedAnswers(NamedTuple):
    answers: list[JoinedCalls]  # Also some that are only in other rollouts.
    complete_after: datetime | None  # Set if there were more than the most that are read.


def newest_marked(
    table: Table, name: str, run: int, start: datetime, end: datetime
) -> MarkedAnswers:
    bounds = values.spelt(start), values.spelt(end)
    shards = [
        table.query_backwards(keys.BY_TIME, partition, bounds, Projection.MARKED, FIRST_PAGE)
        for partition in keys.marked_partitions(name, run)
    ]
    items = list(islice(heapq.merge(*shards, key=_time_key, reverse=True), MOST_ANSWERS))
    by_session: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        by_session[keys.session_id_of(item)].append(item)
    answers, now = [], table.now()
    for session_id, rows in by_session.items():
        answers += SessionTurns(session_id, decode_calls(rows, now, table.own_paths)).answers
    is_cut = len(items) == MOST_ANSWERS
    return MarkedAnswers(answers, values.moment(_time_key(items[-1])) if is_cut else None)


def _time_key(item: Item) -> str:
    return str(item[keys.BY_TIME.sort]["S"])
