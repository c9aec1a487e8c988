"""Compare two sets of thumbs: several pairs at a time, or one pair as it stood on each day."""

from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from response_feedback.analysis.engine import QUICK_KEY_BITS, Engine
from response_feedback.analysis.sql import literal, values
from response_feedback.analysis.statistics.two_rates import Size, TwoRates
from response_feedback.analysis.sums.regression import comparisons

# Planning a query is slow, so comparisons share one. These bound its memory.
MOST_PAIRS_AT_ONCE = 50
MOST_THUMBS_AT_ONCE = 3_000_000


class Pair(NamedTuple):
    """Two sets of thumbs, as conditions that no thumb meets both of."""

    arm: str
    reference: str
    within: Sequence[str] = ()  # The columns that make the strata. Null is a value like any other.
    where: str = "true"  # Of both.


def compare(
    engine: Engine, pairs: Sequence[Pair], rows: str = "thumbs"
) -> Iterator[TwoRates | None]:
    """In their order, and worked out as they are asked for. None if the arms share no stratum."""
    at_once = _at_once(engine, rows)
    for first in range(0, len(pairs), at_once):
        batch = pairs[first : first + at_once]
        counted = " UNION ALL ".join(
            _counted(number, pair, rows=rows) for number, pair in enumerate(batch)
        )
        engine.table(
            "tallies",
            f"""
            WITH counted AS MATERIALIZED ({counted}), shared AS (
                SELECT pair, stratum, row_number() OVER (PARTITION BY pair)::int AS place
                FROM counted GROUP BY pair, stratum HAVING min(is_arm) < max(is_arm)
            )
            SELECT pair, 2 * place + is_arm AS cell, person, n, hits, 1 AS is_first
            FROM counted JOIN shared USING (pair, stratum)""",
        )
        yield from comparisons(engine, "FROM tallies", len(batch))


def compare_by_day(engine: Engine, pair: Pair, days: Sequence[date]) -> Iterator[TwoRates | None]:
    """On the thumbs up to the end of each day. They are counted once, for all the days."""
    engine.table(
        "tallies",
        f"""
        WITH counted AS MATERIALIZED ({_counted(0, pair, day="day")}), shared AS (
            SELECT stratum, row_number() OVER ()::int AS place,
                greatest(min(day) FILTER (is_arm = 1), min(day) FILTER (is_arm = 0)) AS shared_since
            FROM counted GROUP BY stratum HAVING min(is_arm) < max(is_arm)
        )
        SELECT 2 * place + is_arm AS cell, person, n, hits, greatest(day, shared_since) AS since,
            (day = min(day) OVER (PARTITION BY cell, person))::int AS is_first
        FROM counted JOIN shared USING (stratum) ORDER BY since""",
    )
    at_once = _at_once(engine, "tallies")
    for first in range(0, len(days), at_once):
        so_far = [
            f"SELECT {number} AS pair, * FROM tallies WHERE since <= {literal(day)}"
            for number, day in enumerate(days[first : first + at_once])
        ]
        yield from comparisons(engine, " UNION ALL ".join(so_far), len(so_far))


def sizes_by_day(engine: Engine, pair: Pair, days: Sequence[date]) -> dict[date, list[Size]]:
    """Of the arm and of the reference up to the end of each day, in all their strata."""
    if not days:
        return {}
    rows = engine.rows(f"""
        WITH daily AS (
            SELECT day, is_arm, sum(n) AS n, count(DISTINCT person) FILTER (is_new) AS users
            FROM (
                SELECT *, day = min(day) OVER (PARTITION BY person, is_arm) AS is_new
                FROM ({_counted(0, pair, day="day")}) WHERE day <= {literal(max(days))}
            ) GROUP BY ALL
        )
        SELECT look, is_arm, sum(n), sum(users)
        FROM daily JOIN {values([day] for day in days)} AS looks(look) ON day <= look
        GROUP BY ALL""")
    found = {(day, is_arm): Size(n, users) for day, is_arm, n, users in rows}
    return {day: [found.get((day, is_arm), Size(0, 0)) for is_arm in (1, 0)] for day in days}


def _counted(number: int, pair: Pair, day: str = "NULL", rows: str = "thumbs") -> str:
    return f"""
        SELECT {number} AS pair, hash({", ".join(pair.within) or 0}) AS stratum, person,
            coalesce({pair.arm}, false)::int AS is_arm, {day} AS day,
            count(*)::int AS n, sum(hit::double) AS hits
        FROM {rows} WHERE {pair.where} AND ({pair.arm} OR {pair.reference}) GROUP BY 2, 3, 4, 5"""


def _at_once(engine: Engine, table: str) -> int:
    ((rows, people),) = engine.rows(f"SELECT count(*), coalesce(max(person), 0) + 1 FROM {table}")
    # A query has a key for each pair and person.
    with_quick_keys = (2**QUICK_KEY_BITS - 2) // int(people) or 1
    return min(MOST_THUMBS_AT_ONCE // (int(rows) + 1) + 1, with_quick_keys, MOST_PAIRS_AT_ONCE)
