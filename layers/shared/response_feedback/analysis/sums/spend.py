"""What each arm's answers cost, by day and kind of work, and how that varies between users."""

from collections import defaultdict
from collections.abc import Hashable
from datetime import UTC
from functools import cache
from typing import NamedTuple

from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import Arms
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.load.tallies import PRICED, PRICED_SUCCESS
from response_feedback.analysis.load.traffic import AllAnswers, rows_for
from response_feedback.analysis.measures import SUCCEEDED
from response_feedback.analysis.question import Scope
from response_feedback.analysis.savings import ArmCosts, ArmSpend, Spend, Spending
from response_feedback.analysis.sums.shares import influence


class _Rows(NamedTuple):
    """Three queries, each with the arms' columns, and those that `_spending` reads of it."""

    totals: str
    by_day: str
    by_user: str


_EACH_THUMB = """
    SELECT * REPLACE (
            succeeded::int AS succeeded, coalesce(several_models::int, 0) AS several_models
        ),
        person AS rater, 1 AS answers, (cost_usd IS NOT NULL)::int AS cost_n, cost_usd AS known_usd,
        (cost_usd IS NOT NULL AND succeeded)::int AS priced_successes,
        answered_at AS first_at, answered_at AS last_at
    FROM thumbs"""


def arm_costs(question: Scope, loaded: Loaded, dimension: Dimension, minimum_n: int) -> ArmCosts:
    engine, traffic, span = loaded.engine, loaded.snapshot.traffic, loaded.span
    rated = cache(lambda: _spending(engine, loaded.arms, dimension, _Rows(*[_EACH_THUMB] * 3)))
    if not (traffic and dimension in traffic.by_hour):
        return ArmCosts(rated, {}, range(0), minimum_n)
    every_answer = _spending(engine, traffic.arms, dimension, _of(question, traffic, dimension))
    whole_days = question.calendar.whole_days(span.start, min(span.end, traffic.as_of))
    if traffic.complete_after:
        not_whole = question.calendar.days_of(span.start, traffic.complete_after).each()
        whole_days = range(len(not_whole), whole_days.stop)
    return ArmCosts(rated, every_answer, whole_days, minimum_n)


def _of(question: Scope, traffic: AllAnswers, dimension: Dimension) -> _Rows:
    tallies, needed = traffic.tallies, (dimension, *declaration(dimension).within)
    successes = f"{tallies[PRICED_SUCCESS]} AS priced_successes"
    hours = traffic.arms.added_to(f"FROM {traffic.by_hour[dimension]}", *needed)
    return _Rows(
        totals="FROM answers",
        by_day=f"SELECT *, {tallies[SUCCEEDED]} AS succeeded, {tallies[PRICED]} AS cost_n, "
        f"{successes} FROM ({hours})",
        by_user=f"SELECT *, {successes} FROM ({rows_for(question, traffic, 'by_user', dimension)})",
    )


def _spending(engine: Engine, arms: Arms, dimension: Dimension, rows: _Rows) -> Spending:
    column = arms.merged[dimension]
    arm, in_an_arm = column.name, f"{column.name} IS NOT NULL"
    by_day: dict[int, dict[int, dict[Hashable, Spend]]] = defaultdict(lambda: defaultdict(dict))
    for code, day, kind, *sums in engine.rows(f"""
        SELECT {arm}, answer_day, hash({", ".join(arms.strata(dimension)) or 0}), sum(succeeded),
            sum(priced_successes), sum(cost_n), coalesce(sum(cost_usd), 0)
        FROM ({rows.by_day}) WHERE {in_an_arm} GROUP BY 1, 2, 3"""):
        by_day[code][day][kind] = Spend(*sums)
    spreads = {
        code: (users or 0, variance or 0)
        for code, users, variance in engine.rows(_spread(arm, rows.by_user))
    }
    names, spending = {code: name for name, code in column.codes.items()}, {}
    for code, answers, cost_n, known_usd, several_models, *times in engine.rows(f"""
        SELECT {arm}, sum(answers), sum(cost_n), sum(known_usd), sum(several_models),
            min(first_at), max(last_at)
        FROM ({rows.totals}) WHERE {in_an_arm} GROUP BY 1"""):
        first_at, last_at = (time.replace(tzinfo=UTC) for time in times)
        spending[names[code]] = ArmSpend(
            answers,
            cost_n,
            known_usd,
            several_models,
            first_at,
            last_at,
            *spreads[code],
            dict(by_day[code]),
        )
    return spending


def _spread(arm: str, rows: str) -> str:
    """Kish's count of users, and the relative variance of the mean by the jackknife."""
    return f"""
        WITH users AS MATERIALIZED (
            SELECT {arm} AS code, sum(priced_successes) AS n, coalesce(sum(cost_usd), 0) AS usd
            FROM ({rows}) GROUP BY code, rater
        ), totals AS (SELECT code, sum(n) AS all_n, sum(usd) AS all_usd FROM users GROUP BY code)
        SELECT code, all_n ** 2 / nullif(sum(n * n), 0),
            fsum({influence("n", "usd", "all_n", "all_usd")} ** 2)
                * (all_n / nullif(all_usd, 0)) ** 2
        FROM users JOIN totals USING (code) GROUP BY code, all_n, all_usd"""
