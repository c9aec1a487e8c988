"""The sums behind the one comparison of two arms. See docs/statistics.md.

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


def _pooled(overlap: str, size: str, hits: str, squares: str) -> tuple[str, str]:
    """One arm's rate and effective n, by Mantel and Haenszel's weights for the strata."""
    return (
        f"fsum({overlap} * {hits} / {size}) / fsum({overlap})",
        f"fsum({overlap}) ** 2 / fsum(({overlap} / {size}) ** 2 * {squares})",
    )


def as_independent(engine: Engine, counted: str, measures: int) -> list[TwoRates | None]:
    """Each measure's rates, with every row taken for a user of its own.

    `counted` has a row for each `stratum` and `is_arm`. For the first measure it has `n_0`, and the
    sums of the weights (`size_0`), of their `squares_0`, and of the weighted `hits_0`.
    """
    overlaps, sums = [], []
    for i in range(measures):
        own, other = f"own.size_{i}", f"other.size_{i}"
        overlaps.append(f"nullif({own} * {other}, 0) / ({own} + {other}) AS overlap_{i}")
        rate, effective_n = _pooled(f"overlap_{i}", f"size_{i}", f"hits_{i}", f"squares_{i}")
        sums.append(f"(sum(n_{i} * (overlap_{i} > 0)::int)::bigint, {rate}, {effective_n})")
    sides = engine.rows(f"""
        WITH counted AS MATERIALIZED ({counted})
        SELECT {", ".join(sums)} FROM (
            SELECT own.*, {", ".join(overlaps)} FROM counted AS own
            JOIN counted AS other ON own.stratum = other.stratum AND own.is_arm <> other.is_arm
        ) GROUP BY is_arm ORDER BY is_arm DESC""")
    if not sides:
        return [None] * measures
    return [
        TwoRates(*(Side(round(rate, 12), n, n, effective_n, n) for n, rate, effective_n in both))
        if both[0][0]
        else None
        for both in zip(*sides, strict=True)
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
    rate, effective_n = _pooled("overlap", "size", "weighed_hits", "squares")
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
        rates AS MATERIALIZED (
            SELECT pair, is_arm, fsum(overlap) AS all_overlap, {rate} AS rate,
                {effective_n} AS effective_n
            FROM strata GROUP BY pair, is_arm
        ),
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
