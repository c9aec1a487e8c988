"""A synthetic fleet, and the watch's real rules on it every hour."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.raters import A_FEW_EACH, Floats, Regulars, downs_of, raters_giving
from benchmarks.verdicts.answers import (
    FAILED,
    HOUR,
    MONDAY,
    TICKS_A_DAY,
    TICKS_AN_HOUR,
    Answers,
    Arms,
    is_weekend,
    thumbs_of,
    ticks_after,
)
from benchmarks.verdicts.hour_screen import Screen
from benchmarks.verdicts.judging import incidents_after
from response_feedback.analysis.calendar import DAY
from response_feedback.incidents.models import Tracked
from response_feedback.incidents.series import TOOLS_WORKED

ArmsByName = Mapping[str, Arms]
# These take the days since the story began, which are negative in its history.
ArmsOf = Callable[[Generator, Floats], ArmsByName]
RateOf = Callable[[ArmsByName, Floats], Floats | float]


def ten_series(rng: Generator, days: Floats) -> ArmsByName:
    """They are all answers together, three models, four agents and two releases."""
    arms = {"model": "abc", "agent": "abcd", "appVersion": "ab"}
    return {name: Arms.at_random(rng, len(days), *letters) for name, letters in arms.items()}


class Fleet(NamedTuple):
    start: datetime
    hours: int
    answers: Answers


def fleet_of(
    rng: Generator,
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
    start, user = _start(rng), raters_giving(rng, (history + days) * a_day, A_FEW_EACH)
    since = np.sort(rng.uniform(-history, days, user[-1] + 1))
    came_at, arms = ticks_after(start, since), arms_of(rng, since)
    day = came_at // TICKS_A_DAY
    untidiness = 0.15 * is_weekend(came_at) + rng.normal(0, 0.02, day[-1] + 1)[day]
    is_down = downs_of(rng, user, rate_of(arms, since) + is_untidy * untidiness)
    at = came_at[user] + rng.integers(TICKS_AN_HOUR // 2, size=len(user))
    no_tool_errors = Arms((str(TOOLS_WORKED.arm),), np.zeros_like(day))
    arms = {str(TOOLS_WORKED.dimension): no_tool_errors, **arms}
    answers = Answers(at, user, thumbs_of(is_down), {k: v.taking(user) for k, v in arms.items()})
    return Fleet(start, days * 24, answers.taking(at.argsort()))


def failing_fleet(
    rng: Generator, hours: int, an_hour: int, rate_of: Callable[[Floats], Floats | float]
) -> Fleet:
    """Nobody rates. Users come back, ask five times a day on average, and differ in their luck.

    `rate_of` gives the share that fails, from the hours since the story began.
    """
    start, history = _start(rng), 31 * 24
    since = np.sort(rng.uniform(-history, hours, (history + hours) * an_hour))
    people = Regulars(rng, an_hour * 24 // 5, len(since))
    user, harms = people.of_answer, {FAILED: people.draws() < rate_of(since)}
    at = ticks_after(start, since / 24)
    return Fleet(
        start, hours, Answers(at, user, np.zeros_like(user), ten_series(rng, since), harms)
    )


def steady_fleet(rng: Generator, hours: int, an_hour: int, rates: Mapping[str, float]) -> Fleet:
    """Nobody rates. Each of those measures keeps its rate, and has its own unlucky users."""
    fleet = failing_fleet(rng, hours, an_hour, lambda _: 0)
    people = Regulars(rng, an_hour * 24 // 5, len(fleet.answers))
    harms = {name: people.draws() < rate for name, rate in rates.items()}
    return fleet._replace(answers=replace(fleet.answers, user=people.of_answer, harms=harms))


def checks(fleet: Fleet, *, skips_calm_hours: bool = True) -> Iterator[list[Tracked]]:
    """The result has the incidents after each hour's check."""
    screen, incidents = Screen(fleet.answers) if skips_calm_hours else None, list[Tracked]()
    for hour in range(1, fleet.hours + 1):
        now = fleet.start + hour * HOUR
        if not screen:
            incidents = incidents_after(incidents, fleet.answers, now)
        elif names := screen.to_check(now, incidents):
            harms = {name: hits for name, hits in fleet.answers.harms.items() if name in names}
            incidents = incidents_after(incidents, replace(fleet.answers, harms=harms), now)
        yield incidents


def _start(rng: Generator) -> datetime:
    return MONDAY + 70 * DAY + int(rng.integers(7 * 24)) * HOUR
