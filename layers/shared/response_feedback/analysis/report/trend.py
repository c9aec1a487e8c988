"""The down rate by day, and by week where days have too few thumbs."""

from collections.abc import Mapping, Sequence
from datetime import date, datetime, timedelta
from itertools import groupby

from response_feedback.analysis.report.arms import rate_of, shown_rate
from response_feedback.analysis.report.models import Day, Week
from response_feedback.analysis.tallies import Group


def monday_of(day: date) -> date:
    return day - timedelta(days=day.weekday())


def daily(
    by_day: Mapping[date, Group], start: datetime, end: datetime, minimum_n: int
) -> list[Day]:
    """Only the days that were read: a day that was cut off is unknown, not empty."""
    rates = {day: rate_of(group) for day, group in by_day.items()}
    days = [start.date() + timedelta(days=n) for n in range((end.date() - start.date()).days + 1)]
    return [Day(date=day, **dict(shown_rate(rates.get(day), minimum_n))) for day in days]


def weekly(by_day: Mapping[date, Group], days: Sequence[Day], minimum_n: int) -> list[Week] | None:
    rated = [day for day in days if day.n]
    if sum(day.below_floor for day in rated) <= len(rated) / 2:
        return None
    weeks = []
    for _, same_week in groupby((day.date for day in days), key=monday_of):
        dates, thumbs = list(same_week), Group()
        for day in dates:
            thumbs.add(by_day.get(day, Group()), times=1)
        rate = shown_rate(rate_of(thumbs), minimum_n)
        weeks.append(Week(first_day=dates[0], last_day=dates[-1], **dict(rate)))
    return weeks
