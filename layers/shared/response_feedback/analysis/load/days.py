"""Local days and hours in SQL. They come from our calendar: DuckDB's zones are an extension."""

from datetime import timedelta
from itertools import groupby

from response_feedback.analysis.calendar import Calendar, Span
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.analysis.sql import literal


def local_day(moment: str, calendar: Calendar, span: Span) -> str:
    """Null after the window's last day."""
    cases = []
    for offset, same in groupby(calendar.days_of(span.start, span.end).each(), calendar.offset_on):
        *_, last = same
        on_the_clock = f"{moment} + to_seconds({offset.total_seconds()})"
        # The last hour of a 25-hour day would otherwise fall on the next.
        day = f"least(({on_the_clock})::date, {literal(last)})"
        cases.append(f"WHEN {moment} <= {literal(calendar.end_of(last))} THEN {day}")
    return f"CASE {' '.join(cases)} END"


def day_number(moment: str, calendar: Calendar, span: Span) -> str:
    """From 0, for the window's first day. All that are a year before it count as one day."""
    earliest = span.start - timedelta(days=MOST_DAYS)
    near = f"least(greatest({moment}, {literal(earliest)}), {literal(span.end)})"
    return f"({local_day(near, calendar, span)} - {literal(calendar.day_of(span.start))})::int"


def hour_number(moment: str, calendar: Calendar, span: Span) -> str:
    """The hours are those of the zone's clocks, which can be 30 or 45 minutes off UTC's."""
    minutes = calendar.offset_on(calendar.day_of(span.end)) // timedelta(minutes=1) % 60
    return f"date_diff('hour', {literal(span.start)}, {moment} + to_minutes({minutes}))::int"
