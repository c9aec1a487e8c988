"""Tally every answer in the snapshot."""

from datetime import datetime

from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.question import Scope, Span
from response_feedback.analysis.report.models import SpendApart
from response_feedback.analysis.traffic import SHARES, TrafficTallies, known_sum
from response_feedback.snapshot.columns import ANSWER, SIDE_CALL, TABLE
from response_feedback.snapshot.scope import (
    admitted,
    arms_left_out,
    between,
    count_where,
    in_each_arm,
    listed_arms,
)
from response_feedback.snapshot.spend_query import spending_where
from response_feedback.snapshot.sql import Engine, literal

_RETRIED = "thumb = -1 AND retry_message_id IS NOT NULL"
_HITS = {
    "rated": "thumb IS NOT NULL",
    "copied": "copied",
    "continued": "continued",
    "retried": _RETRIED,
}


def traffic_tallies(engine: Engine, question: Scope, span: Span, as_of: datetime) -> TrafficTallies:
    """Only up to `as_of`: after it, the snapshot has some users' answers and not others'."""
    window, wanted = (span.start, min(span.end, as_of)), admitted(question)
    answered = between("answered_at", *window)
    # A retry of an answer that has no cost row has only its thumb's time.
    retried = f"{_RETRIED} AND {between('coalesce(answered_at, rated_at)', *window)}"
    signs = {"copied": f"copied AND {answered}", "continued": f"continued AND {answered}"}
    tracked = _found(engine, signs | {"retried": retried}) | {"rated"}
    tallies = TrafficTallies(as_of, tracked, _apart(engine, answered, wanted))
    arms, answers = listed_arms(question), f"kind = '{ANSWER}' AND {answered} AND {wanted}"
    _add_answers(tallies, engine, arms, answers)
    _add_retries(tallies, engine, arms, f"{retried} AND {wanted}")
    tallies.spending = spending_where(engine, question, answers)
    tallies.left_out = arms_left_out(engine, question, f"kind = '{ANSWER}' AND {answered}")
    if isinstance(question, DecisionQuestion) and question.share:
        known = tallies.answers_by_arm(question.dimension)
        tallies.split = _split(
            engine, arms[question.dimension], question.arms_among(known), answers
        )
    return tallies


def _split(
    engine: Engine, arm: str, arms: tuple[str, str], where: str
) -> dict[tuple[int, int], int]:
    candidate, control = (count_where(f"{arm} = {literal(key)}") for key in arms)
    by_user = (
        f"SELECT {control} AS misses, {candidate} AS hits FROM {TABLE} WHERE {where} GROUP BY rater"
    )
    rows = engine.rows(
        f"SELECT misses, hits, count(*) FROM ({by_user}) AS by_user "
        "WHERE misses + hits > 0 GROUP BY 1, 2"
    )
    return {(misses, hits): users for misses, hits, users in rows}


def _add_answers(tallies: TrafficTallies, engine: Engine, arms: dict[str, str], where: str) -> None:
    conditions = {"n": "rateable"} | {name: f"rateable AND {_HITS[name]}" for name in SHARES}
    by_user = in_each_arm(
        arms,
        ", ".join(
            ["cost_usd", *(f"CASE WHEN {c} THEN true END AS {n}" for n, c in conditions.items())]
        ),
        "count(*) AS answers, count(cost_usd) AS cost_n, sum(cost_usd) AS cost_usd, "
        + ", ".join(f"count({name}) AS {name}" for name in conditions),
        where,
        by="rater",
    )
    # A row for each arm's totals, and one for each tally that its users have of each share.
    share = " ".join(f"WHEN grouping({name}) = 0 THEN '{name}'" for name in SHARES)
    sets = ", ".join(f"(dimension, arm, n, {name})" for name in SHARES)
    for dimension, arm, name, n, hits, users, answers, cost_n, cost_usd in engine.rows(
        f"SELECT dimension, arm, CASE {share} END, n, coalesce({', '.join(SHARES)}), count(*), "
        f"sum(answers), sum(cost_n), sum(cost_usd) FROM ({by_user}) AS by_user "
        f"GROUP BY GROUPING SETS ((dimension, arm), {sets})"
    ):
        group = tallies.groups[dimension, arm]
        if name is None:
            group.users, group.answers = users, answers
            group.cost_n, group.cost_usd = cost_n, cost_usd or 0
        elif n:
            group.users_with[name][n - hits, hits] = users


def _add_retries(tallies: TrafficTallies, engine: Engine, arms: dict[str, str], where: str) -> None:
    measures = "count(*), count(rework_usd), sum(rework_usd)"
    query = in_each_arm(arms, "rework_usd", measures, where, by="rework_incomplete")
    for dimension, arm, is_incomplete, retries, known, usd in engine.rows(query):
        group = tallies.groups[dimension, arm]
        group.retries += retries
        group.rework_n += known
        group.rework_usd += usd or 0
        group.rework_incomplete |= bool(is_incomplete)


def _found(engine: Engine, conditions: dict[str, str]) -> set[str]:
    query = " UNION ALL ".join(
        f"(SELECT '{name}' FROM {TABLE} WHERE {condition} LIMIT 1)"
        for name, condition in conditions.items()
    )
    return {name for (name,) in engine.rows(query)}


def _apart(engine: Engine, answered: str, wanted: str) -> SpendApart:
    rows = engine.rows(
        "SELECT CASE WHEN answered_at IS NULL THEN 'undated' ELSE kind END, "
        f"count(*), count(known_cost_usd), coalesce(sum(known_cost_usd), 0) FROM {TABLE} "
        f"WHERE (kind = '{SIDE_CALL}' OR kind = '{ANSWER}' AND cost_usd IS NULL) "
        f"AND ({answered} OR answered_at IS NULL) AND {wanted} GROUP BY 1"
    )
    found = {part: (n, known, known_sum(usd, parts=n, known=known)) for part, n, known, usd in rows}
    side, unpriced, undated = (
        found.get(one, (0, 0, 0.0)) for one in (SIDE_CALL, ANSWER, "undated")
    )
    return SpendApart(
        side_calls=side[0],
        side_calls_usd=side[2],
        unpriced_side_calls=side[0] - side[1],
        unpriced_answers=unpriced[0],
        unpriced_answers_usd=unpriced[2],
        undated_calls=undated[0],
        undated_calls_usd=undated[2],
    )
