"""The down rate by day, and by week where days have too few thumbs."""

from collections.abc import Sequence

from response_feedback.analysis.calendar import Days, monday_of
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.models import shown_rate
from response_feedback.analysis.report.models import Day, Week
from response_feedback.analysis.sums.shares import shares, thumbs_by_user


def daily(engine: Engine, days: Days, minimum_n: int) -> list[Day]:
    rates = shares(engine, thumbs_by_user("day"))
    return [Day(date=day, **dict(shown_rate(rates.get(day), minimum_n))) for day in days.each()]


def weekly(engine: Engine, days: Sequence[Day], minimum_n: int) -> list[Week] | None:
    rated = [day for day in days if day.n]
    if sum(day.below_floor for day in rated) <= len(rated) / 2:
        return None
    rates = shares(engine, thumbs_by_user("date_trunc('week', day)::date"))
    return [
        Week(
            first_day=first,
            last_day=last,
            **dict(shown_rate(rates.get(monday_of(first)), minimum_n)),
        )
        for first, last in Days(days[0].date, days[-1].date).weeks()
    ]
