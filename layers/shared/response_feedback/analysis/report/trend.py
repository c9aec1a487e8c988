"""The down rate by day, by week where days have too few thumbs, and over the whole window."""

from collections.abc import Callable, Sequence
from typing import Any

from response_feedback.analysis.calendar import Days, monday_of
from response_feedback.analysis.dimensions import RELEASE
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import shown_rate
from response_feedback.analysis.report.models import CappedRate, Day, Release, Week
from response_feedback.analysis.sums.shares import shares, thumbs_by_user

SURELY_MISSED = 10  # Thumbs that a release would have had before its first, at its later share.


def overall(engine: Engine, minimum_n: int) -> CappedRate:
    return CappedRate(**_figures_by(engine, "0", minimum_n)(0))


def daily(engine: Engine, days: Days, minimum_n: int) -> list[Day]:
    figures_of = _figures_by(engine, "day", minimum_n)
    return [Day(date=day, **figures_of(day)) for day in days.each()]


def weekly(engine: Engine, days: Sequence[Day], minimum_n: int) -> list[Week] | None:
    rated = [day for day in days if day.n]
    if sum(day.below_floor for day in rated) <= len(rated) / 2:
        return None
    figures_of = _figures_by(engine, "date_trunc('week', day)::date", minimum_n)
    return [
        Week(first_day=first, last_day=last, **figures_of(monday_of(first)))
        for first, last in Days(days[0].date, days[-1].date).weeks()
    ]


def releases(loaded: Loaded) -> list[Release]:
    """A small one may have been running unrated, so it must have been surely absent before."""
    column = loaded.arms.columns[RELEASE]
    names = {code: name for name, code in column.codes.items()}
    began = loaded.engine.rows(f"""
        WITH days AS (SELECT day, count(*) AS n FROM all_thumbs GROUP BY day), lives AS (
            SELECT {column.name} AS code, min(day) AS first, max(day) AS last, count(*) AS own
            FROM all_thumbs WHERE code IS NOT NULL GROUP BY code
        )
        SELECT first, code FROM lives JOIN days ON day <= last GROUP BY first, code, own
        HAVING own * sum(n) FILTER (day < first) / sum(n) FILTER (day >= first)
            >= {SURELY_MISSED}""")
    in_order = sorted((day, names[code]) for day, code in began)
    return [Release(name=name, first_day=day) for day, name in in_order]


def _figures_by(engine: Engine, key: str, minimum_n: int) -> Callable[[object], dict[str, Any]]:
    raw, capped = (shares(engine, thumbs_by_user(key, capped=one)) for one in (False, True))

    def figures_of(period: object) -> dict[str, Any]:
        rate = shown_rate(raw.get(period), minimum_n)
        if rate.below_floor:
            return dict(rate)
        value, low, high = (round(one, 4) for one in capped[period].interval())
        return dict(rate, down_rate=value, low=low, high=high)

    return figures_of
