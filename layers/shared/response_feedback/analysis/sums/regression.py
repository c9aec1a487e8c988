"""The sums behind the one comparison of two arms. docs/statistics.md explains each step.

The difference is the Mantel-Haenszel one, with each user's weight capped. That is also the arm's
coefficient in a regression with a term for each stratum, whose variance is clustered by user.
"""

from response_feedback.analysis.engine import Engine
from response_feedback.analysis.statistics.two_rates import (
    MOST_THUMBS_FROM_ONE_USER,
    Side,
    TwoRates,
    clustered,
)

# Mantel and Haenszel's weights, on one arm's side of each stratum.
_POOLED = """
    fsum(overlap) AS all_overlap, fsum(overlap * weighed_hits / size) / all_overlap AS rate,
    all_overlap ** 2 / fsum((overlap / size) ** 2 * squares) AS effective_n"""


def as_independent(engine: Engine, counted: str, measures: int) -> list[TwoRates | None]:
    """Each measure's rates, with every row taken for a user of its own.

    `counted` has a row for each stratum. For the first measure it has `arm_n_0`, `other_n_0`, and
    likewise the sums of the weights (`size`), of their `squares`, and of the weighted `hits`.
    """
    sides = " UNION ALL ".join(
        f"SELECT {place} AS place, {side == 'arm'} AS is_arm, {side}_n_{place} AS n, "
        f"{side}_size_{place} AS size, {side}_squares_{place} AS squares, "
        f"{side}_hits_{place} AS weighed_hits, "
        f"1 / (1 / arm_size_{place} + 1 / other_size_{place}) AS overlap "
        f"FROM counted WHERE arm_n_{place} > 0 AND other_n_{place} > 0"
        for place in range(measures)
        for side in ("arm", "other")
    )
    found = {
        (place, is_arm): Side(round(rate, 12), n, n, effective_n, n)
        for place, is_arm, n, _, rate, effective_n in engine.rows(
            f"WITH counted AS MATERIALIZED ({counted}) SELECT place, is_arm, sum(n)::bigint, "
            f"{_POOLED} FROM ({sides}) GROUP BY place, is_arm"
        )
    }
    return [
        TwoRates(found[place, True], found[place, False]) if (place, True) in found else None
        for place in range(measures)
    ]


def comparisons(engine: Engine, tallies: str, pairs: int) -> list[TwoRates | None]:
    """`tallies` is a query on the table of that name, for the strata that both arms have:

    - `pair`, from 0;
    - `cell`: twice the stratum's number, plus 1 in the arm and 0 in the reference;
    - `person`, with `n` thumbs and `hits` in that cell;
    - `is_first`: 1 on just one of that person's rows in that cell, and otherwise 0.
    """
    ((cells, people),) = engine.rows("SELECT max(cell | 1) + 1, max(person) + 1 FROM tallies")
    sides, variances = {}, {}
    for pair, is_arm, variance, rate, *sizes in engine.rows(
        _query(tallies, cells or 2, people or 1)
    ):
        # Rounded, so that a rate of exactly 0 or 1 is known for one.
        sides[pair, is_arm], variances[pair] = Side(round(rate, 12), *sizes), variance
    return [
        clustered(TwoRates(sides[pair, True], sides[pair, False]), variances[pair])
        if pair in variances
        else None
        for pair in range(pairs)
    ]


def _query(tallies: str, cells: int, people: int) -> str:
    return f"""
        -- The pair goes into each key, as the engine is far quicker with one small number than two.
        WITH tallied AS NOT MATERIALIZED (
            SELECT pair * {cells} + cell AS cell, pair * {people} + person AS person,
                n, hits, is_first
            FROM ({tallies})
        ),
        -- One weight for both arms. A cap in each would bind more often in the larger, and so
        -- leave the heavy raters' opinions mostly in the smaller.
        people AS MATERIALIZED (
            SELECT person, sum(n)::bigint AS in_both, sum(n * (cell & 1))::bigint AS in_arm,
                least(1, {MOST_THUMBS_FROM_ONE_USER} / in_both) AS weight
            FROM tallied GROUP BY person
        ),
        cells AS (
            SELECT cell, cell // {cells} AS pair, cell & 1 = 1 AS is_arm, sum(is_first) AS users,
                sum(weight * n) AS size, sum(weight * hits) AS weighed_hits,
                sum(weight * weight * n) AS squares
            FROM tallied JOIN people USING (person) GROUP BY cell
        ),
        strata AS MATERIALIZED (
            SELECT *, 1 - size / sum(size) OVER stratum AS other_part, size * other_part AS overlap,
                sum(weighed_hits) OVER stratum / sum(size) OVER stratum AS pooled_rate,
                if(is_arm, other_part, -other_part) AS lean,
                -- A stratum's rate is fitted to its own users, so that a few look too much alike.
                sqrt(sum(users) OVER stratum / (sum(users) OVER stratum - 1)) AS correction
            FROM cells WINDOW stratum AS (PARTITION BY cell // 2)
        ),
        rates AS MATERIALIZED (SELECT pair, is_arm, {_POOLED} FROM strata GROUP BY pair, is_arm),
        fits AS (
            SELECT cell, correction * lean AS scale, pooled_rate + lean * gap AS fitted
            FROM strata JOIN (
                SELECT pair, sum(if(is_arm, rate, -rate)) AS gap FROM rates GROUP BY pair
            ) USING (pair)
        ),
        scores AS (
            SELECT person, sum(scale * (hits - fitted * n)) AS score
            FROM tallied JOIN fits USING (cell) GROUP BY person
        ),
        sizes AS (
            SELECT pair, is_arm, sum(influence * influence) AS squared_scores, sum(given) AS n,
                count_if(given > 0) AS users,
                -- Kish's count.
                sum(weight * given) ** 2 / sum(weight * given * weight * given) AS effective_users
            FROM (
                SELECT person // {people} AS pair, is_arm, weight, weight * score AS influence,
                    if(is_arm, in_arm, in_both - in_arm) AS given
                FROM people JOIN scores USING (person), (VALUES (true), (false)) AS sides(is_arm)
            ) GROUP BY pair, is_arm
        )
        SELECT pair, is_arm, squared_scores / all_overlap ** 2,
            rate, n, users, effective_n, effective_users
        FROM rates JOIN sizes USING (pair, is_arm)"""
