"""The sums behind a rate and its interval."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from response_feedback.analysis.engine import Engine
from response_feedback.analysis.measures import Counted
from response_feedback.analysis.sql import among, values
from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.statistics.two_rates import MOST_THUMBS_FROM_ONE_USER


def influence(n: str, hits: str, all_n: str, all_hits: str) -> str:
    return f"coalesce(({hits} - {all_hits} / {all_n} * {n}) / nullif({all_n} - {n}, 0), 0)"


def shares(engine: Engine, tallies: str) -> dict[Any, Share]:
    """By key. Each row of the query `tallies` says that so many `users` have an `n` and `hits`."""
    rows = engine.rows(f"""
        WITH alike AS (
            SELECT key, n, hits, sum(users) AS users FROM ({tallies}) WHERE n > 0 GROUP BY ALL
        ), totals AS (
            SELECT key, sum(n * users) AS all_n, sum(hits * users) AS all_hits
            FROM alike GROUP BY key
        )
        SELECT key, sum(users), all_n, all_hits, sum(n * n * users),
            fsum({influence("n", "hits", "all_n", "all_hits")} ** 2 * users)
        FROM alike JOIN totals USING (key) GROUP BY ALL""")
    return {key: Share(*sums) for key, *sums in rows}


def shares_of_measures(
    engine: Engine, rows: str, key: str, measures: Sequence[Counted], *, only_recorded: bool = False
) -> dict[str, dict[int, Share]]:
    """By each measure's name, and then by a key that is SQL on those answers.

    With `only_recorded`, a key none of whose answers shows a measure's fact has no share of it.
    """
    sums = ", ".join(
        f"[count({one.harm}), sum({one.harm}), count_if({one.is_recorded})]::double[]"
        for one in measures
    )
    by_user = f"""
        SELECT code, unnest(range({len(measures)})) AS place, unnest(sums) AS summed FROM (
            SELECT {key} AS code, [{sums}] AS sums FROM {rows}
            WHERE code IS NOT NULL GROUP BY code, person
        )"""
    needs_fact = [at for at, one in enumerate(measures) if only_recorded and one.measure.recorded]
    tallies = (
        f"SELECT code * {len(measures)} + place AS key, summed[1]::bigint AS n, summed[2] AS hits, "
        f"1 AS users FROM ({by_user}) "
        f"QUALIFY NOT {among('place', needs_fact)} OR max(summed[3]) OVER (PARTITION BY key) > 0"
    )
    found: dict[str, dict[int, Share]] = {one.measure.name: {} for one in measures}
    for number, share in shares(engine, tallies).items():
        code, place = divmod(number, len(measures))
        found[measures[place].measure.name][code] = share
    return found


def thumbs_by_user(
    key: str, where: str = "true", *, rows: str = "thumbs", capped: bool = False
) -> str:
    """Tallies for `shares`, by a key that is SQL on a thumb. Null leaves the thumb out."""
    n, hits = "count(*)", "sum(hit::double)"
    if capped:
        n = f"least(count(*), {MOST_THUMBS_FROM_ONE_USER})"
        hits = f"{n} * {hits} / count(*)"
    return (
        f"SELECT {key} AS key, person, {n} AS n, {hits} AS hits, 1 AS users "
        f"FROM {rows} WHERE {where} AND {key} IS NOT NULL GROUP BY 1, 2"
    )


def shared_influences(
    engine: Engine, table: str, found: Mapping[int, Share], pairs: Iterable[tuple[int, int]]
) -> dict[tuple[int, int], float]:
    """For pairs of keys in a table of `thumbs_by_user`, what `raw_difference` needs."""
    wanted = dict.fromkeys(pairs, 0.0)
    if not wanted:
        return {}
    totals = values((a, found[a].n, found[a].hits, b, found[b].n, found[b].hits) for a, b in wanted)
    rows = engine.rows(f"""
        SELECT a, b, sum({influence("of_a.n", "of_a.hits", "a_n", "a_hits")}
            * {influence("of_b.n", "of_b.hits", "b_n", "b_hits")})
        FROM {totals} AS pairs(a, a_n, a_hits, b, b_n, b_hits)
        JOIN {table} AS of_a ON of_a.key = a
        JOIN {table} AS of_b ON of_b.key = b AND of_b.person = of_a.person
        GROUP BY a, b""")
    return wanted | {(a, b): both for a, b, both in rows}
