"""What each arm's answers cost, by day and kind of work, and how that varies between users."""

from collections import defaultdict
from collections.abc import Hashable
from datetime import UTC
from functools import cache

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.load.totals import OF_ANSWERS
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.question import Scope
from response_feedback.analysis.savings import ArmCosts, ArmSpend, Spend, Spending
from response_feedback.analysis.sums.shares import influence

_PRICED_SUCCESSES = "count(CASE WHEN succeeded THEN cost_usd END)"


def arm_costs(question: Scope, loaded: Loaded, dimension: Dimension, minimum_n: int) -> ArmCosts:
    calendar, span, extent = question.calendar, loaded.span, loaded.completeness.answers
    of_thumbs = "(SELECT *, cost_usd AS known_cost_usd FROM thumbs)"
    rated = cache(lambda: _spending(loaded, dimension, of_thumbs))
    column = loaded.arms.columns[dimension]
    totals = dict(
        loaded.engine.rows(
            f"SELECT {column.name}, sum(answers) FROM totals WHERE {OF_ANSWERS} GROUP BY 1"
        )
    )
    every_answer = {
        arm: spend._replace(stands_for=totals[column.codes[arm]] / spend.answers)
        for arm, spend in _spending(loaded, dimension, loaded.answers.of(dimension)).items()
    }
    whole_days = range(0)
    if extent.since and extent.until:
        skipped = (calendar.day_of(extent.since) - calendar.day_of(span.start)).days
        days = calendar.whole_days(extent.since, extent.until)
        whole_days = range(skipped + days.start, skipped + days.stop)
    ended_on = calendar.day_of(span.end) if span.end < loaded.relation.now - DAY else None
    return ArmCosts(rated, every_answer, whole_days, minimum_n, ended_on)


def _spending(loaded: Loaded, dimension: Dimension, rows: str) -> Spending:
    engine, column = loaded.engine, loaded.arms.columns[dimension]
    arm, in_an_arm = column.name, f"{rows} WHERE {column.name} IS NOT NULL"
    kinds = ", ".join(loaded.arms.strata(dimension)) or 0
    by_day: dict[int, dict[int, dict[Hashable, Spend]]] = defaultdict(lambda: defaultdict(dict))
    for code, day, kind, *sums in engine.rows(f"""
        SELECT {arm}, answer_day, hash({kinds}), count_if(succeeded), {_PRICED_SUCCESSES},
            count(cost_usd), coalesce(sum(cost_usd), 0)
        FROM {in_an_arm} GROUP BY 1, 2, 3"""):
        by_day[code][day][kind] = Spend(*sums)
    names, spending = {code: name for name, code in column.codes.items()}, {}
    for code, *sums, first_at, last_at, users, variance in engine.rows(_by_user(arm, in_an_arm)):
        answers, cost_n, known_usd, several_models, estimated = sums
        spending[names[code]] = ArmSpend(
            answers,
            cost_n,
            known_usd,
            several_models,
            first_at.replace(tzinfo=UTC),
            last_at.replace(tzinfo=UTC),
            users or 0,
            variance or 0,
            dict(by_day[code]),
            estimated=estimated,
        )
    return spending


def _by_user(arm: str, rows: str) -> str:
    """Each arm's totals, Kish's count of its users, and its mean's relative jackknife variance."""
    return f"""
        WITH users AS MATERIALIZED (
            SELECT {arm} AS code, {_PRICED_SUCCESSES} AS n, coalesce(sum(cost_usd), 0) AS usd,
                count(*) AS answers, count(cost_usd) AS cost_n, sum(known_cost_usd) AS known_usd,
                count(CASE WHEN several_models THEN true END) AS several_models,
                count(CASE WHEN usage_estimated THEN cost_usd END) AS estimated,
                min(answered_at) AS first_at, max(answered_at) AS last_at
            FROM {rows} GROUP BY code, person
        ), sums AS (SELECT code, sum(n) AS all_n, sum(usd) AS all_usd FROM users GROUP BY code)
        SELECT code, sum(answers), sum(cost_n), sum(known_usd), sum(several_models),
            sum(estimated), min(first_at), max(last_at), all_n ** 2 / nullif(sum(n * n), 0),
            fsum({influence("n", "usd", "all_n", "all_usd")} ** 2)
                * (all_n / nullif(all_usd, 0)) ** 2
        FROM users JOIN sums USING (code) GROUP BY code, all_n, all_usd"""
