"""Tally the snapshot's thumbs, as `rules.fleet.tallies.tally` does live ones."""

from collections.abc import Callable, Collection, Iterator
from datetime import UTC, date, datetime
from functools import cache
from typing import Any

from response_feedback.analysis.dimensions import RatedAnswer
from response_feedback.analysis.question import DAY, Scope
from response_feedback.analysis.tallies import UNITS_PER_USD, Group, Read, Tallies
from response_feedback.answers.turn_facts import Turn
from response_feedback.snapshot.columns import TABLE
from response_feedback.snapshot.scope import (
    DAY_OF_THUMB,
    admitted,
    arms_left_out,
    between,
    count_where,
    first_columns,
    in_each_arm,
    listed_arms,
    merged_arms,
)
from response_feedback.snapshot.spend_query import spending_where
from response_feedback.snapshot.sql import Engine, literal
from response_feedback.thumbs.thumb import MessageRef, StoredThumb

_JOINED = "answered_at IS NOT NULL"
_OF_THUMB = "rater, session_id, message_id, thumb, reason, retry_message_id, rated_at, scores"
_OF_ANSWER = ", ".join((_OF_THUMB, *Turn._fields))


def thumb_tallies(engine: Engine, question: Scope, start: datetime, end: datetime) -> Tallies:
    in_window, wanted = between("rated_at", start, end), admitted(question)
    (read,) = engine.rows(
        f"SELECT count(*), {count_where(_JOINED)}, count(DISTINCT session_id), "
        f"count(DISTINCT CASE WHEN {_JOINED} THEN session_id END), "
        f"{count_where(f'{_JOINED} AND {wanted}')} FROM {TABLE} WHERE {in_window}"
    )
    tallies = Tallies(Read(*read))
    arms = listed_arms(question) | {DAY: DAY_OF_THUMB}
    where, downs = f"{in_window} AND {wanted}", count_where("thumb = -1")

    def group(dimension: str, arm: str) -> Group:
        is_day = dimension == DAY
        return tallies.days[date.fromisoformat(arm)] if is_day else tallies.arms[dimension, arm]

    by_user = in_each_arm(arms, "thumb", f"count(*) AS n, {downs} AS down", where, by="rater")
    as_text = cache(str)  # So that a million tallies share one copy of each name.
    for dimension, arm, n, down, raters in engine.rows(
        f"SELECT dimension, arm, n, down, array_agg(rater) AS raters "
        f"FROM ({by_user}) AS by_user WHERE arm IS NOT NULL GROUP BY 1, 2, 3, 4"
    ):
        group(dimension, arm).by_user |= dict.fromkeys(map(as_text, raters), (n - down, down))

    columns = f"thumb, round(cost_usd * {UNITS_PER_USD:e}) AS units"
    by_reason = in_each_arm(arms, columns, f"{downs}, count(units), sum(units)", where, by="reason")
    for dimension, arm, reason, down, cost_n, units in engine.rows(by_reason):
        if arm is not None:
            found = group(dimension, arm)
            found.reasons[reason] += down
            found.cost_n += cost_n
            found.cost_units += units or 0

    judged = in_each_arm(arms, "thumb", "count(*)", f"{where} AND scores IS NOT NULL", by="scores")
    for dimension, arm, scores, n in engine.rows(judged):
        if arm is not None:
            group(dimension, arm).scores[scores] += n

    _add_cells(tallies, engine, question, f"{where} AND {_JOINED}", as_text)
    tallies.spending = spending_where(engine, question, f"{where} AND {_JOINED}")
    tallies.left_out = arms_left_out(engine, question, f"{in_window} AND {_JOINED}")
    return tallies


def _add_cells(
    tallies: Tallies, engine: Engine, question: Scope, where: str, as_text: Callable[[int], str]
) -> None:
    arms = merged_arms(question) | {DAY: DAY_OF_THUMB}
    for breakdown in question.breakdowns():
        keys = {f"arm_{number}": arms[name] for number, name in enumerate(breakdown)}
        by_user = (
            f"SELECT {', '.join(f'{arm} AS {key}' for key, arm in keys.items())}, rater, "
            f"count(*) AS n, {count_where('thumb = -1')} AS down FROM {TABLE} WHERE {where} "
            f"GROUP BY {first_columns(len(keys) + 1)}"
        )
        cells = tallies.cells[breakdown]
        for *key, n, down, raters in engine.rows(
            f"SELECT {', '.join(keys)}, n, down, array_agg(rater) AS raters "
            f"FROM ({by_user}) AS by_user GROUP BY {first_columns(len(keys) + 2)}"
        ):
            cells[tuple(key)] |= dict.fromkeys(map(as_text, raters), (n - down, down))


def messages_rated_in(
    engine: Engine, session_ids: Collection[str], start: datetime, end: datetime
) -> Iterator[tuple[MessageRef, bool]]:
    """Each with whether its thumb is joined."""
    columns = f"rater, session_id, message_id, {_JOINED}"
    for rater, session_id, index, joined in _look_up(engine, columns, session_ids, start, end):
        yield MessageRef(str(rater), session_id, index), joined


def thumbs_of_sessions(
    engine: Engine, session_ids: Collection[str], start: datetime, end: datetime
) -> Iterator[RatedAnswer]:
    return map(_rated_answer, _look_up(engine, _OF_ANSWER, session_ids, start, end))


def thumbs_between(engine: Engine, start: datetime, end: datetime, most: int) -> list[RatedAnswer]:
    query = f"SELECT {_OF_ANSWER} FROM {TABLE} WHERE {between('rated_at', start, end)} LIMIT {most}"
    return list(map(_rated_answer, engine.rows(query)))


def _rated_answer(row: tuple[Any, ...]) -> RatedAnswer:
    rater, session_id, index, value, reason, retry, rated_at, scores, answered_at, *facts = row
    message = MessageRef(str(rater), session_id, index)
    thumb = StoredThumb(message, value, reason, retry, rated_at.replace(tzinfo=UTC), scores)
    return RatedAnswer(thumb, answered_at and Turn(answered_at.replace(tzinfo=UTC), *facts))


def _look_up(
    engine: Engine, columns: str, session_ids: Collection[str], start: datetime, end: datetime
) -> Iterator[tuple[Any, ...]]:
    select = f"SELECT {columns} FROM {TABLE} WHERE {between('rated_at', start, end)}"
    # No id that can hold a thumb has a comma. One text spares the parser a very long list.
    ids, room = sorted(session_ids), engine.longest_query - len(select) - 100
    at_a_time = room // (max(map(len, ids), default=0) + 1)
    for first in range(0, len(ids), at_a_time):
        listed = literal(",".join(ids[first : first + at_a_time]))
        wanted = f"SELECT id FROM UNNEST(split({listed}, ',')) AS ids(id)"
        yield from engine.rows(f"{select} AND session_id IN ({wanted})")
