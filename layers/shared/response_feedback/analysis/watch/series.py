"""What the watch reads of each series: all thumbs, or those of one model, agent or release."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, NamedTuple

from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.sql import literal
from response_feedback.analysis.watch.models import LeadingReason
from response_feedback.analysis.watch.question import WATCHED


class Series(NamedTuple):
    dimension: Dimension | None = None
    arm: str | None = None


OVERALL = Series()


class Counts(NamedTuple):
    recent: int
    earlier: int
    first_at: datetime


def holds(loaded: Loaded, series: Series) -> str:
    """As a condition on a thumb, which is never null."""
    if not (series.dimension and series.arm):
        return "true"
    return f"coalesce({loaded.arms.merged[series.dimension].holds(series.arm)}, false)"


def counts(loaded: Loaded, recent_from: datetime) -> dict[Series, Counts]:
    is_recent = f"rated_at >= {literal(recent_from)}"
    sums = f"count_if({is_recent}), count_if(NOT {is_recent}), min(rated_at)"
    return {
        series: Counts(recent, earlier, first_at.replace(tzinfo=UTC))
        for series, (recent, earlier, first_at) in _by_series(loaded, sums, "true")
    }


def holders(loaded: Loaded, thumbs: str) -> set[Series]:
    """The series that hold most of the downs among those thumbs."""
    downs = {series: n for series, (n,) in _by_series(loaded, "count(*)", f"hit AND {thumbs}")}
    return {series for series, n in downs.items() if n > downs[OVERALL] / 2}


def onset(loaded: Loaded, thumbs: str, halfway: float) -> datetime:
    """The thumb from which a rate above `halfway` fits best. A user counts once."""
    ((at,),) = loaded.engine.rows(f"""
        WITH weighed AS (
            SELECT rated_at,
                (hit::int - {halfway}::double) / count(*) OVER (PARTITION BY rater) AS excess
            FROM thumbs WHERE {thumbs}
        )
        SELECT rated_at FROM weighed
        ORDER BY round(sum(excess) OVER (ORDER BY rated_at DESC), 9) DESC, rated_at DESC
        LIMIT 1""")
    found: datetime = at.replace(tzinfo=UTC)
    return found


def leading_reason(loaded: Loaded, thumbs: str) -> LeadingReason | None:
    """By people, so that one user cannot choose it."""
    downs = f"FROM thumbs WHERE hit AND {thumbs}"
    for reason, users, of_users in loaded.engine.rows(
        f"SELECT reason, count(DISTINCT rater) AS users, (SELECT count(DISTINCT rater) {downs}) "
        f"{downs} AND reason IS NOT NULL GROUP BY reason ORDER BY users DESC, reason LIMIT 1"
    ):
        return LeadingReason(reason=reason, users=users, of_users=of_users)
    return None


def _by_series(loaded: Loaded, sums: str, where: str) -> Iterable[tuple[Series, list[Any]]]:
    columns = {name: loaded.arms.merged[name] for name in WATCHED}
    named = {
        code: Series(name, arm) for name in WATCHED for arm, code in columns[name].codes.items()
    }
    keys, named = ["-1", *(column.name for column in columns.values())], named | {-1: OVERALL}
    query = " UNION ALL ".join(
        f"SELECT {key} AS key, {sums} FROM thumbs WHERE {where} GROUP BY key" for key in keys
    )
    return [(named[code], found) for code, *found in loaded.engine.rows(query) if code is not None]
