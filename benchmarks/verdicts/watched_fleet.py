"""A synthetic fleet, and the real check on it every hour."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, timedelta
from itertools import accumulate, count, product
from math import sqrt
from typing import NamedTuple

from benchmarks.raters import geometric, leaning, raters_giving
from benchmarks.verdicts.every_answer import Answer, engine_with, thumbs_at
from response_feedback.analysis.load.loader import FromSnapshot
from response_feedback.analysis.statistics.movement import LEAST_BETWEEN_DAYS
from response_feedback.answers.turn_facts import Turn
from response_feedback.incidents.detector import Detector, span_before
from response_feedback.incidents.horizons import HORIZONS, SLOW, Horizon
from response_feedback.incidents.models import Tracked
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.series import OVERALL, TOOLS_FAILED, Series
from response_feedback.settings import USUAL_MINIMUM_N, Settings

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
FIRST_MIDNIGHT = datetime(2026, 1, 5, tzinfo=UTC)
A_FEW_EACH = geometric(2)
QUESTION = WatchQuestion.deployed_with(
    Settings.model_validate({"FEEDBACK_DIMENSIONS": "variant"})
)()

Arms = Mapping[str, str]
# Each takes the days since the story began, which are negative in its history.
ArmsOf = Callable[[random.Random, float], Arms]
RateOf = Callable[[Arms, float], float]


def ten_series(rng: random.Random, _days: float) -> Arms:
    """Overall, three models, four agents and two releases."""
    arms = {"model": "abc", "agent": "abcd", "appVersion": "ab"}
    return {name: rng.choice(letters) for name, letters in arms.items()}


class Rated(NamedTuple):
    at: datetime
    user: int
    is_down: bool
    arms: Arms


class Fleet(NamedTuple):
    start: datetime
    days: int
    thumbs: list[Rated]


def fleet_of(
    rng: random.Random,
    days: int,
    a_day: int,
    rate_of: RateOf,
    arms_of: ArmsOf = ten_series,
    *,
    is_untidy: bool = False,
    history: int = 70,
) -> Fleet:
    """Each user gives their thumbs within half an hour, in one arm.

    An untidy fleet's weekends are 15 points harsher, and each day's rate moves by 2 points.
    """
    start = FIRST_MIDNIGHT + 70 * DAY + rng.randrange(7 * 24) * HOUR
    moves: dict[int, float] = defaultdict(lambda: rng.gauss(0, 0.02))
    thumbs, users = [], count()
    for _, given in raters_giving(rng, (history + days) * a_day, A_FEW_EACH, ""):
        since = rng.uniform(-history, days)
        at, arms, user = start + since * DAY, arms_of(rng, since), next(users)
        rate = rate_of(arms, since) + is_untidy * (
            0.15 * (at.weekday() > 4) + moves[at.toordinal()]
        )
        own_rate = leaning(rng, rate)
        for _ in range(given):
            thumbs.append(Rated(at + rng.random() * HOUR / 2, user, rng.random() < own_rate, arms))
    return Fleet(start, days, thumbs)


def checks(fleet: Fleet, *, skips_calm_hours: bool = True) -> Iterator[list[Tracked]]:
    """The incidents after each hour's check."""
    screen, incidents = _Screen(fleet), list[Tracked]()
    with engine_with(map(_as_answer, fleet.thumbs)) as engine:
        for hour in range(1, fleet.days * 24 + 1):
            now = fleet.start + hour * HOUR
            if not (skips_calm_hours and screen.is_calm(now, incidents)):
                loaded = thumbs_at(now, engine, QUESTION, span_before(now), FromSnapshot())
                incidents = Detector(QUESTION, loaded, USUAL_MINIMUM_N).after(incidents).incidents
            yield incidents


def _as_answer(thumb: Rated) -> Answer:
    at, user, is_down, arms = thumb
    turn = Turn(at, None, None, arms["model"], arms["agent"], arms["appVersion"], False, None)
    has_errors = arms.get(TOOLS_FAILED.dimension or "") == TOOLS_FAILED.arm
    facts = {"tool_errors": int(has_errors), "own_values": {"variant": arms.get("variant")}}
    return Answer(user, turn._replace(**facts), is_down)  # type: ignore[arg-type]


class _Screen:
    """A check takes about 0.1 s, and a year has 8,760. This finds those that can change nothing.

    It takes thumbs for independent, and days for as alike as they can be, which overstates a rise.
    """

    def __init__(self, fleet: Fleet) -> None:
        hours = self._hour_of(fleet.start) + (fleet.days + 1) * 24
        counted: dict[Series, list[list[int]]] = defaultdict(lambda: [[0] * hours, [0] * hours])
        for at, _, is_down, arms in fleet.thumbs:
            for series in (OVERALL, *(Series(*arm) for arm in arms.items())):
                n, downs = counted[series]
                n[self._hour_of(at)] += 1
                downs[self._hour_of(at)] += is_down
        self._calm_until: dict[tuple[Series, Horizon], int] = {}
        self._before = {
            series: [list(accumulate(one, initial=0)) for one in both]
            for series, both in counted.items()
        }

    def is_calm(self, now: datetime, incidents: Sequence[Tracked]) -> bool:
        hour = self._hour_of(now)
        if still_open := [one for one in incidents if one.state == "open"]:
            # A second incident is then looked for only twice a day.
            return hour % 12 > 0 and not any(self._may_be_over(one, now) for one in still_open)
        for series, horizon in product(self._before, HORIZONS):
            if self._calm_until.get((series, horizon), 0) <= hour:
                rise = self._rise(series, hour, horizon)
                if rise > (3.5 if series == OVERALL else 4):
                    return False
                self._calm_until[series, horizon] = hour + 4 * (rise < 1)
        return True

    def _may_be_over(self, incident: Tracked, now: datetime) -> bool:
        series, hour, start = (
            incident.series.as_series(),
            *map(self._hour_of, (now, incident.start)),
        )
        usual = sum(incident.baseline.rates) / 7 if incident.baseline else 0
        for first in range(hour - 24, start, -24):
            (n, downs), (then_n, then) = (
                self._count(series, *ends) for ends in ((first, hour), (start, first))
            )
            if n and then_n and downs / n - usual < 0.5 * (then / then_n - usual):
                return True
        return False

    def _rise(self, series: Series, hour: int, horizon: Horizon) -> float:
        first, (newest, oldest) = hour - horizon.recent.older, (hour - one for one in horizon.usual)
        is_new = self._count(series, oldest, hour - 11 * 24)[0] < USUAL_MINIMUM_N
        usual_series = OVERALL if is_new and horizon is not SLOW else series
        n = excess = usual_n = usual_downs = 0.0
        # Whole weeks need no matching of weekdays.
        for midnight in [None] if horizon is SLOW else range(first - first % 24, hour, 24):
            if midnight is None:
                recent, earlier = (first, hour), [(oldest, newest)]
            else:
                recent = max(midnight, first), min(midnight + 24, hour)
                weeks = range(midnight - 168, oldest - 24, -168)
                earlier = [(max(one, oldest), min(one + 24, newest)) for one in weeks]
            its_n, its_downs = self._count(series, *recent)
            then_n, then = map(
                sum, zip(*(self._count(usual_series, *one) for one in earlier), strict=True)
            )
            if then_n:
                n, excess = n + its_n, excess + its_downs - its_n * then / then_n
                usual_n, usual_downs = usual_n + then_n, usual_downs + then
        if not (n and 0 < usual_downs < usual_n):
            return 0
        usual = usual_downs / usual_n
        spread = 1 / n + 1 / usual_n + LEAST_BETWEEN_DAYS / horizon.recent.days
        return excess / n / sqrt(usual * (1 - usual) * spread)

    def _count(self, series: Series, first: int, end: int) -> tuple[int, int]:
        n, downs = self._before[series]
        return n[end] - n[first], downs[end] - downs[first]

    @staticmethod
    def _hour_of(moment: datetime) -> int:
        return (moment - FIRST_MIDNIGHT) // HOUR
