"""Which comparisons a check makes, and at what error rates. See docs/statistics.md."""

from collections.abc import Iterable, Iterator, Mapping
from math import sqrt
from typing import NamedTuple

from response_feedback.analysis.statistics.movement import within_bounds
from response_feedback.analysis.statistics.two_rates import minimum_users
from response_feedback.incidents.series import (
    KEPT_ROLLOUTS,
    OVERALL,
    TOOLS_FAILED,
    TOOLS_WORKED,
    Series,
    is_watched,
)

DAY_HOURS = 24
WEEKDAYS = range(7)


class Period(NamedTuple):
    """In whole hours before the check. The older end is not in it."""

    newer: int
    older: int

    @classmethod
    def of_days(cls, newer: int, older: int) -> "Period":
        return cls(newer * DAY_HOURS, older * DAY_HOURS)

    @property
    def days(self) -> float:
        return (self.older - self.newer) / DAY_HOURS


class Horizon(NamedTuple):
    recent: Period
    usual: Period
    alpha: float  # At one look. Chosen by simulation, for hourly looks all year.

    @property
    def is_short(self) -> bool:
        return self.recent.days < 1


FOUR_WEEKS = Period.of_days(3, 31)
STEEP = Horizon(Period.of_days(0, 1), FOUR_WEEKS, 0.00002)
QUICK = Horizon(Period.of_days(0, 3), FOUR_WEEKS, 0.0016)
SLOW = Horizon(Period.of_days(0, 14), Period.of_days(42, 70), 0.0008)
HORIZONS = STEEP, QUICK, SLOW
# Every answer is evidence enough to show an outage within hours, even in an app's first days.
SHORT_HORIZONS = tuple(
    Horizon(Period(0, hours), Period(hours, FOUR_WEEKS.older), 0.0002) for hours in (1, 6)
)
SLOW_NEEDS_HOURS = 63 * DAY_HOURS
NEW_FOR_HOURS = 11 * DAY_HOURS  # Until its own earlier days include every weekday.
OVERALL_PART = 0.5  # Of the error rate. The other series share the rest by their size.
SAME_WEEKDAYS_FROM = 0.8  # The part of the recent thumbs whose weekday has earlier ones.


class Tally(NamedTuple):
    n: int = 0
    users: int = 0  # They are counted only for the whole of a recent period.
    size: float = 0  # By weight, as `hits` is.
    hits: float = 0

    def less(self, other: "Tally") -> "Tally":
        return Tally(self.n - other.n, 0, self.size - other.size, self.hits - other.hits)

    def has_enough(self, minimum_n: int) -> bool:
        return self.n >= minimum_n and self.users >= minimum_users(minimum_n)


class Tallies(NamedTuple):
    counted: Mapping[tuple[Series, Period, int | None], Tally]  # None: on any weekday.
    ages: Mapping[Series, int]  # Of each one's oldest thumb, in hours.

    def of(self, series: Series, period: Period, weekday: int | None = None) -> Tally:
        return self.counted.get((series, period, weekday), Tally())

    def usual(
        self, series: Series, period: Period, weekday: int | None = None, *, is_new: bool
    ) -> Tally:
        own = self.of(series, period, weekday)
        return self.of(OVERALL, period, weekday).less(own) if is_new else own

    def is_young(self, series: Series) -> bool:
        """A bad arm would soon pass for normal if it were set against its own first days."""
        newer_than = min(NEW_FOR_HOURS, self.ages[OVERALL] - QUICK.recent.older)
        return self.ages[series] < newer_than and series.dimension != KEPT_ROLLOUTS.name

    def is_new(self, series: Series, minimum_n: int) -> bool:
        is_scarce = self.of(series, FOUR_WEEKS).n < minimum_n
        if series == TOOLS_FAILED:
            # These are always worse than the rest, which is no news if they were not tracked.
            return is_scarce and self.of(TOOLS_WORKED, FOUR_WEEKS).n >= minimum_n
        if series.dimension == KEPT_ROLLOUTS.name:
            return False  # It may cover only the harder work, so only its own past can judge it.
        return series != OVERALL and (is_scarce or self.is_young(series))


class HorizonTest(NamedTuple):
    series: Series
    horizon: Horizon
    is_new: bool  # And so set against the rest of the fleet.
    by_weekday: bool
    alpha: float
    usual_days: float
    rise: float  # In standard errors, were every thumb independent, so it overstates.


def horizon_tests(
    tallies: Tallies, minimum_n: int, horizons: Iterable[Horizon] = HORIZONS
) -> Iterator[HorizonTest]:
    watched = [series for series in tallies.ages if is_watched(series)]
    for horizon in horizons:
        if horizon is SLOW and tallies.ages.get(OVERALL, 0) < SLOW_NEEDS_HOURS:
            continue
        usable = {}
        for series in watched:
            is_new = horizon is not SLOW and tallies.is_new(series, minimum_n)
            recent = tallies.of(series, horizon.recent)
            usual = tallies.usual(series, horizon.usual, is_new=is_new)
            if recent.has_enough(minimum_n) and usual.n >= minimum_n:
                usable[series] = is_new, recent.size
        of_arms = sum(size for series, (_, size) in usable.items() if series != OVERALL)
        for series, (is_new, size) in usable.items():
            part = OVERALL_PART if series == OVERALL else (1 - OVERALL_PART) * size / of_arms
            yield _test(tallies, series, horizon, is_new, horizon.alpha * part, minimum_n)


def _test(
    tallies: Tallies, series: Series, horizon: Horizon, is_new: bool, alpha: float, minimum_n: int
) -> HorizonTest:
    def sides(weekday: int | None) -> tuple[Tally, Tally]:
        usual = tallies.usual(series, horizon.usual, weekday, is_new=is_new)
        return tallies.of(series, horizon.recent, weekday), usual

    flat = sides(None)
    strata = [(recent, usual) for recent, usual in map(sides, WEEKDAYS) if recent.n and usual.n]
    by_weekday = not horizon.is_short and (
        sum(recent.n for recent, _ in strata) >= max(SAME_WEEKDAYS_FROM * flat[0].n, minimum_n)
        and sum(usual.n for _, usual in strata) >= minimum_n
    )
    strata = strata if by_weekday else [flat]
    size, usual_size = (sum(one.size for one in side) for side in zip(*strata, strict=True))
    rate = sum(recent.hits for recent, _ in strata) / size
    usual_rate = within_bounds(sum(new.size * old.hits / old.size for new, old in strata) / size)
    rise = (rate - usual_rate) / sqrt(usual_rate * (1 - usual_rate) * (1 / size + 1 / usual_size))
    age = min(tallies.ages[OVERALL if is_new else series], horizon.usual.older)
    days = Period(horizon.usual.newer, age).days
    if by_weekday:
        days *= min(horizon.recent.days / len(WEEKDAYS), 1)
    return HorizonTest(series, horizon, is_new, by_weekday, alpha, max(days, 1), rise)
