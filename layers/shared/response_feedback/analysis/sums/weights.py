"""Weigh each user's answers, so that no one user can hide a guardrail's harm, or cause it."""

from collections.abc import Sequence
from typing import NamedTuple

from response_feedback.analysis.engine import Engine
from response_feedback.analysis.measures import Counted
from response_feedback.analysis.statistics.guardrails import CAP_QUANTILE, LEAST_CAP, PlainMean
from response_feedback.analysis.sums.shares import influence


class OfArm(NamedTuple):
    """One measure of one arm."""

    answers: int
    recorded: int  # These show that the app records the measure's fact.
    mean: PlainMean | None  # None if no answer counts.


def weights_query(rows: str, arm: str, measures: Sequence[Counted]) -> str:
    """It has a row for each arm's `code` and `person`, with `weight_0` for the first measure."""

    def each(sql: str) -> str:
        return ", ".join(
            sql.format(i=place, least=0 if one.measure.unit else LEAST_CAP, one=one)
            for place, one in enumerate(measures)
        )

    sums = "count({one.harm}) AS n_{i}, sum({one.harm}::double) AS hits_{i}, "
    sums += "count(*) FILTER ({one.is_recorded}) AS recorded_{i}"
    # For a rate, the next user may have done no harm. For a mean, that would leave a weight of 0.
    can_be_next = "hits_{i} > 0 OR {least} > 0"
    second_most = "list_min(max(weight * hits_{i}, 2) FILTER (" + can_be_next + ")) AS second_{i}"
    trimmed = "least(weight, greatest(second_{i}, {least}) / nullif(hits_{i}, 0)) AS weight_{i}"
    return f"""
        WITH given AS MATERIALIZED (
            SELECT {arm} AS code, person, count(*) AS answers, {each(sums)}
            FROM {rows} WHERE code IS NOT NULL GROUP BY code, person
        ),
        -- One cap serves all arms, because a cap in each would bind more often in the larger.
        people AS MATERIALIZED (SELECT person, sum(answers) AS in_all FROM given GROUP BY person),
        cap AS (
            SELECT floor({CAP_QUANTILE} * count(*))::int AS place,
                greatest({LEAST_CAP}, list_sort(list(in_all))[place]) AS most
            FROM people
        ),
        capped AS MATERIALIZED (
            SELECT given.*, least(1, most / in_all) AS weight
            FROM given JOIN people USING (person), cap
        )
        -- The user who adds the most harm to an arm then adds no more than the next one does.
        SELECT capped.*, {each(trimmed)} FROM capped
        JOIN (SELECT code, {each(second_most)} FROM capped GROUP BY code) USING (code)"""


def plain_means(engine: Engine, weights: str, measures: int) -> dict[int, list[OfArm]]:
    """`weights` is a table from that query. The result is by arm, and then by measure."""
    sums = []
    for i in range(measures):
        size = f"(weight_{i} * n_{i})"
        sums.append(
            f"(sum(recorded_{i}), any_value(all_hits_{i} / size_{i}), sum(n_{i}), "
            f"count_if(n_{i} > 0), fsum(moved_{i} ** 2), "
            f"sum({size}) ** 2 / sum(weight_{i} * {size}), sum({size}) ** 2 / sum({size} ** 2))"
        )
    found = engine.rows(f"""
        SELECT code, sum(answers), {", ".join(sums)}
        FROM ({_with_influences(weights, measures)}) GROUP BY code""")
    return {
        code: [
            OfArm(answers, recorded, None if mean[0] is None else PlainMean(*mean))
            for recorded, *mean in each
        ]
        for code, answers, *each in found
    }


def covariances(engine: Engine, weights: str, measures: int, codes: Sequence[int]) -> list[float]:
    """Of two arms' plain means, through the users who are in both."""
    sums = (f"coalesce(fsum(arm.moved_{i} * reference.moved_{i}), 0)" for i in range(measures))
    (found,) = engine.rows(f"""
        WITH users AS MATERIALIZED ({_with_influences(weights, measures)})
        SELECT {", ".join(sums)} FROM users AS arm JOIN users AS reference USING (person)
        WHERE arm.code = {codes[0]} AND reference.code = {codes[1]}""")
    return list(found)


def _with_influences(weights: str, measures: int) -> str:
    totals, moves = [], []
    for i in range(measures):
        size, hits = f"(weight_{i} * n_{i})", f"(weight_{i} * hits_{i})"
        totals.append(f"sum({size}) AS size_{i}, sum({hits}) AS all_hits_{i}")
        moves.append(f"{influence(size, hits, f'size_{i}', f'all_hits_{i}')} AS moved_{i}")
    return f"""
        SELECT *, {", ".join(moves)} FROM {weights}
        JOIN (SELECT code, {", ".join(totals)} FROM {weights} GROUP BY code) USING (code)"""
