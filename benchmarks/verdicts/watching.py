"""A fleet of ten series, checked every hour: overall, three models, four agents, two releases."""

import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from math import sqrt
from typing import NamedTuple

from benchmarks.raters import geometric, leaning, raters_giving
from benchmarks.verdicts.oracle import ByUser, Raters, add_thumb, compare
from response_feedback.analysis.watch.check import LOOKS_BACK, RECENT, drops, looks_to_take
from response_feedback.analysis.watch.series import OVERALL, Counts, Series
from response_feedback.settings import USUAL_MINIMUM_N

START = datetime(2026, 6, 1, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
A_FEW_EACH = geometric(2)
ARMS = {"model": "abc", "agent": "abcd", "appVersion": "ab"}


class Rated(NamedTuple):
    at: datetime
    user: str
    is_down: bool
    series: tuple[Series, ...]


def false_alarms(rng: random.Random, days: int, thumbs_a_day: int) -> int:
    """How often the alarm goes from quiet to raised, while nothing changes."""
    thumbs = _thumbs(rng, START - LOOKS_BACK, LOOKS_BACK.days + days, thumbs_a_day, 0.2)
    alarms, was_raised = 0, False
    for is_raised in _checks(thumbs, days, skips_calm_hours=True):
        alarms += is_raised and not was_raised
        was_raised = is_raised
    return alarms


def alarm_from_one_user(rng: random.Random) -> bool:
    """Whether 200 downs within an hour, from one user, raise an alarm that was otherwise quiet."""
    steady = _thumbs(rng, START - LOOKS_BACK, LOOKS_BACK.days, 100, 0.2)
    series = _series(rng)
    flood = [Rated(START - rng.random() * HOUR, "annoyed", True, series) for _ in range(200)]
    return _is_raised(steady + flood, START) and not _is_raised(steady, START)


def screen_hides_an_alarm(rng: random.Random) -> bool:
    """Whether skipping calm hours changes any hour's result."""
    seed = rng.random()
    every, some = (
        list(hours_of_20_to_35(random.Random(seed), skips_calm_hours=skips))
        for skips in (False, True)
    )
    return every != some


def hours_of_20_to_35(rng: random.Random, *, skips_calm_hours: bool = True) -> Iterator[bool]:
    """Whether the alarm is raised, for each hour of three days at 100 thumbs a day."""
    thumbs = _thumbs(rng, START - LOOKS_BACK, LOOKS_BACK.days, 100, 0.2)
    thumbs += _thumbs(rng, START, 3, 100, 0.35)
    return _checks(thumbs, days=3, skips_calm_hours=skips_calm_hours)


def _thumbs(rng: random.Random, start: datetime, days: int, a_day: int, rate: float) -> list[Rated]:
    """Each user gives theirs within half an hour, on one model, agent and release."""
    thumbs = []
    for user, given in raters_giving(rng, days * a_day, A_FEW_EACH, str(start)):
        at, own_rate, series = start + rng.random() * days * DAY, leaning(rng, rate), _series(rng)
        for _ in range(given):
            is_down = rng.random() < own_rate
            thumbs.append(Rated(at + rng.random() * HOUR / 2, user, is_down, series))
    return thumbs


def _series(rng: random.Random) -> tuple[Series, ...]:
    return OVERALL, *(Series(name, rng.choice(arms)) for name, arms in ARMS.items())


def _checks(thumbs: list[Rated], days: int, *, skips_calm_hours: bool) -> Iterator[bool]:
    thumbs = sorted(thumbs, key=lambda thumb: thumb.at)
    times, screen = [thumb.at for thumb in thumbs], _Screen(thumbs)
    for hour in range(1, days * 24 + 1):
        now = START + hour * HOUR
        first, last = bisect_left(times, now - LOOKS_BACK), bisect_left(times, now)
        is_skipped = skips_calm_hours and screen.is_calm(now)
        yield not is_skipped and _is_raised(thumbs[first:last], now)


class _Screen:
    """A check takes about 20 ms, and a year has 8,760. This finds those that could not alarm.

    It takes thumbs for independent, which overstates a rise, and still asks for only 3.5 standard
    errors where the watch asks for 3.8 or more.
    """

    def __init__(self, oldest_first: list[Rated]) -> None:
        self._times: dict[Series, list[datetime]] = defaultdict(list)
        self._downs_before: dict[Series, list[int]] = defaultdict(lambda: [0])
        for at, _, is_down, every_series in oldest_first:
            for series in every_series:
                self._times[series].append(at)
                self._downs_before[series].append(self._downs_before[series][-1] + is_down)

    def is_calm(self, now: datetime) -> bool:
        for series in self._times:
            usual_n, usual_downs = self._count(series, now - LOOKS_BACK, now - max(RECENT))
            usual = usual_downs / usual_n
            for n, downs in (self._count(series, now - length, now) for length in RECENT):
                if n and downs / n - usual > 3.5 * sqrt(
                    usual * (1 - usual) * (1 / n + 1 / usual_n)
                ):
                    return False
        return True

    def _count(self, series: Series, start: datetime, end: datetime) -> tuple[int, int]:
        first, last = (bisect_left(self._times[series], at) for at in (start, end))
        return last - first, self._downs_before[series][last] - self._downs_before[series][first]


def _is_raised(thumbs: list[Rated], now: datetime) -> bool:
    """The watch's own rules, on sums that are made here."""
    recent_from, of_series = now - max(RECENT), defaultdict(list)
    for thumb in thumbs:
        for series in thumb.series:
            of_series[series].append(thumb)
    found = {}
    for series, own in of_series.items():
        earlier = sum(one.at < recent_from for one in own)
        found[series] = Counts(len(own) - earlier, earlier, min(one.at for one in own))
    usable = {}
    for look in looks_to_take(found, now, USUAL_MINIMUM_N):
        own = of_series[look.series]
        usual = [one for one in thumbs if look.series not in one.series] if look.is_new else own
        comparison = compare(
            _raters(one for one in own if one.at >= now - look.length),
            _raters(one for one in usual if one.at < recent_from),
        )
        if comparison and comparison.has_enough(USUAL_MINIMUM_N):
            usable[look] = comparison
    return any(drops(usable, found))


def _raters(thumbs: Iterable[Rated]) -> Raters:
    by_user: ByUser = {}
    for thumb in thumbs:
        add_thumb(by_user, thumb.user, is_down=thumb.is_down)
    return Raters({(): by_user})
