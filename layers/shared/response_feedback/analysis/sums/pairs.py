"""The sums behind the one comparison of two arms. docs/statistics.md explains each step."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from response_feedback.analysis.engine import Engine
from response_feedback.analysis.statistics.comparison import (
    MOST_THUMBS_FROM_ONE_USER,
    Comparison,
    Side,
    clustered,
)

# One query takes many pairs, since planning is most of a small one's time. These bound its memory.
MOST_PAIRS_AT_ONCE = 50
MOST_THUMBS_AT_ONCE = 2_000_000


class Pair(NamedTuple):
    """Two sets of thumbs, as conditions that no thumb meets both of."""

    arm: str
    reference: str
    within: Sequence[str] = ()  # The columns that make the strata. Null is a value like any other.
    where: str = "true"  # Of both.


def compare(
    engine: Engine, pairs: Sequence[Pair], table: str = "thumbs"
) -> Iterator[Comparison | None]:
    """In their order, and worked out as they are asked for. None if the arms share no stratum."""
    ((thumbs,),) = engine.rows(f"SELECT count(*) FROM {table}")
    at_once = min(MOST_THUMBS_AT_ONCE // (thumbs + 1) + 1, MOST_PAIRS_AT_ONCE)
    for first in range(0, len(pairs), at_once):
        batch = pairs[first : first + at_once]
        sides, variances = {}, {}
        for number, is_arm, variance, rate, *sizes in engine.rows(_query(batch, table)):
            # Rounded, so that a rate of exactly 0 or 1 is known for one.
            sides[number, is_arm], variances[number] = Side(round(rate, 12), *sizes), variance
        for number in range(len(batch)):
            if number not in variances:
                yield None
                continue
            yield clustered(
                Comparison(sides[number, True], sides[number, False]), variances[number]
            )


def _tallies(number: int, pair: Pair, table: str) -> str:
    return f"""
        SELECT {number} AS pair, hash({", ".join(pair.within) or 0}) AS stratum, rater,
            coalesce({pair.arm}, false) AS is_arm, count(*) AS n, count_if(hit)::bigint AS hits
        FROM {table} WHERE {pair.where} AND ({pair.arm} OR {pair.reference}) GROUP BY 2, 3, 4"""


def _query(pairs: Sequence[Pair], table: str) -> str:
    """The Mantel-Haenszel risk difference, with each user's weight capped.

    It is also the arm's coefficient in a regression with a term for each stratum, and its variance
    is that regression's, clustered by user.
    """
    tallies = " UNION ALL ".join(_tallies(number, pair, table) for number, pair in enumerate(pairs))
    return f"""
        WITH tallies AS MATERIALIZED ({tallies}),
        shared AS (
            FROM tallies SEMI JOIN (
                SELECT pair, stratum FROM tallies GROUP BY ALL HAVING min(is_arm) < max(is_arm)
            ) USING (pair, stratum)
        ),
        -- One weight for both arms. A cap in each would bind more often in the larger, and so
        -- leave the heavy raters' opinions mostly in the smaller.
        people AS MATERIALIZED (
            SELECT pair, rater, least(1, {MOST_THUMBS_FROM_ONE_USER} / sum(n)::double) AS weight,
                sum(n)::bigint AS in_both, sum(n * is_arm::int)::bigint AS in_arm
            FROM shared GROUP BY ALL
        ),
        cells AS (
            SELECT pair, stratum, is_arm, count(*) AS users, sum(weight * n) AS size,
                sum(weight * hits) AS weighed_hits, sum(weight * weight * n) AS squares
            FROM shared JOIN people USING (pair, rater) GROUP BY ALL
        ),
        strata AS MATERIALIZED (
            SELECT *, 1 - size / sum(size) OVER stratum AS other_part, size * other_part AS overlap,
                sum(weighed_hits) OVER stratum / sum(size) OVER stratum AS pooled_rate,
                if(is_arm, other_part, -other_part) AS lean,
                -- A stratum's rate is fitted to its own users, so that a few look too much alike.
                sqrt(sum(users) OVER stratum / (sum(users) OVER stratum - 1)) AS correction
            FROM cells WINDOW stratum AS (PARTITION BY pair, stratum)
        ),
        rates AS MATERIALIZED (
            SELECT pair, is_arm, fsum(overlap) AS all_overlap,
                fsum(overlap * weighed_hits / size) / all_overlap AS rate,
                all_overlap ** 2 / fsum((overlap / size) ** 2 * squares) AS effective_n
            FROM strata GROUP BY pair, is_arm
        ),
        fits AS (
            SELECT pair, stratum, is_arm, correction * lean AS scale,
                pooled_rate + lean * gap AS fitted
            FROM strata JOIN (
                SELECT pair, sum(if(is_arm, rate, -rate)) AS gap FROM rates GROUP BY pair
            ) USING (pair)
        ),
        scores AS (
            SELECT pair, rater, sum(scale * (hits - fitted * n)) AS score
            FROM tallies JOIN fits USING (pair, stratum, is_arm) GROUP BY ALL
        ),
        sizes AS (
            SELECT pair, is_arm, sum((weight * score) ** 2) AS squared_scores,
                sum(if(is_arm, in_arm, in_both - in_arm)) AS n,
                count_if(if(is_arm, in_arm, in_both - in_arm) > 0) AS users,
                -- Kish's count.
                sum(weight * if(is_arm, in_arm, in_both - in_arm)) ** 2
                    / sum((weight * if(is_arm, in_arm, in_both - in_arm)) ** 2) AS effective_users
            FROM people JOIN scores USING (pair, rater), (VALUES (true), (false)) AS sides(is_arm)
            GROUP BY pair, is_arm
        )
        SELECT pair, is_arm, squared_scores / all_overlap ** 2,
            rate, n, users, effective_n, effective_users
        FROM rates JOIN sizes USING (pair, is_arm)"""
