"""When a run's two sides had answers. Time in which one had none is no evidence."""

from datetime import UTC, datetime, timedelta

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.sql import literal
from response_feedback.model import Output


class Activity(Output):
    first_at: datetime | None = None  # This is of either side's answers.
    last_at: datetime | None = None  # This is of the quieter side, and None if that has none.
    # These begin each 24 hours in which both sides had answers, from the run's or stage's start.
    days: list[datetime] | None = None
    days_in_stage: list[datetime] | None = None


def activity_of(
    loaded: Loaded, sides: tuple[str, str], in_stage: str, began: tuple[datetime, datetime]
) -> Activity:
    """`sides` and `in_stage` are conditions on an answer. `began` has the run and its stage."""
    candidate, control = sides
    # A host's answers may be known only by their thumbs.
    rows = " UNION ALL ".join(
        f"SELECT answered_at, {candidate} AS is_candidate, {in_stage} AS in_stage "
        f"FROM {table} WHERE {candidate} OR {control}"
        for table in ("answers", "thumbs")
    )

    def days(origin: datetime, where: str) -> list[datetime]:
        elapsed = f"epoch_us(answered_at) - epoch_us({literal(origin)})"
        found = loaded.engine.rows(f"""
            SELECT floor(({elapsed}) / {DAY // timedelta.resolution})::int AS day FROM ({rows})
            WHERE {where} GROUP BY day HAVING min(is_candidate) < max(is_candidate) ORDER BY day""")
        return [origin + day * DAY for (day,) in found]

    ends = loaded.engine.rows(
        f"SELECT min(answered_at), max(answered_at) FROM ({rows}) GROUP BY is_candidate"
    )
    firsts, lasts = ([side[end].replace(tzinfo=UTC) for side in ends] for end in (0, 1))
    return Activity(
        first_at=min(firsts, default=None),
        last_at=min(lasts) if len(lasts) == len(sides) else None,
        days=days(began[0], "true"),
        days_in_stage=days(began[1], "in_stage"),
    )
