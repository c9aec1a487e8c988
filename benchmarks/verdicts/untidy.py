"""Rollouts with ramps, outages and uneven costs. Each world is one run's answers."""

from collections.abc import Mapping
from dataclasses import replace
from math import exp

import numpy as np
from numpy.random import Generator

from benchmarks.raters import Regulars
from benchmarks.verdicts.answers import (
    FAILED,
    MONDAY,
    Answers,
    Arms,
    is_weekend,
    thumbs_of,
    ticks_after,
)
from benchmarks.verdicts.judging import daily_breaches, daily_choices, saving

Steps = Mapping[float, float]  # The candidate has each share from that time on, in days.
ONE_STEP: Steps = {0: 0.1, 14: 0.5}
THREE_STEPS: Steps = {0: 0.05, 7: 0.1, 14.5: 0.25, 21: 0.5}
HALVES: Steps = {0: 0.5}
TRUE_SAVING_USD = 0.02 * exp((0.5**2 + 1**2) / 2)  # This is the mean in `uneven_costs`.


class _Traffic:
    """The candidate has the users whose place is under its share."""

    def __init__(self, rng: Generator, steps: Steps, *, days: int, a_day: int, users: int) -> None:
        self.day = np.sort(rng.uniform(0, days, days * a_day))
        self.people = Regulars(rng, users, len(self.day))
        user = self.people.of_answer
        share = np.array(list(steps.values()))[np.digitize(self.day, list(steps)) - 1]
        self.is_candidate = rng.random(users)[user] < share
        arms = {"model": Arms.either("dear", "cheap", self.is_candidate)}
        self.unrated = Answers(ticks_after(MONDAY, self.day), user, np.zeros_like(user), arms)


def is_ever_rolled_back(answers: Answers) -> bool:
    return "rollBack" in daily_choices(answers) or any(daily_breaches(answers))


def ramp(rng: Generator, steps: Steps, *, harm: float, change: float) -> Answers:
    """It has 42 days of 300 thumbs. The whole fleet's down rate changes with day 14's step."""
    changed_at, weekends = (14, 0) if steps is ONE_STEP else (14.5, 0.15)
    traffic = _Traffic(rng, steps, days=42, a_day=300, users=6000)
    rate = 0.3 + np.where(traffic.day >= changed_at, change, -change) / 2
    rate += weekends * is_weekend(traffic.unrated.at) + harm * traffic.is_candidate
    return replace(traffic.unrated, thumb=thumbs_of(traffic.people.draws() < rate))


def equal_arms_with_outages(rng: Generator, days: int = 90) -> Answers:
    """One outage begins ten minutes after a step at noon."""
    traffic = _Traffic(rng, {0: 0.1, 14.5: 0.5}, days=days, a_day=1000, users=5000)
    since = traffic.day[:, None] - [14.5 + 10 / 1440, *rng.uniform(0, days, 5)]
    outage = 0.6 * ((since >= 0) & (since < 0.25)).any(axis=1)
    usual = {FAILED: 0.01, "toolErrors": 0.05, "slow": 0.1}
    harms = {name: traffic.people.draws() < rate + outage for name, rate in usual.items()}
    is_rated = ~harms[FAILED] & (rng.random(len(outage)) < 0.05)
    thumb = thumbs_of(traffic.people.draws() < 0.2, is_rated)
    return replace(traffic.unrated, thumb=thumb, harms=harms)


def five_in_100_fail_against_one(rng: Generator) -> Answers:
    traffic = _a_week_of_500_users_an_arm(rng)
    has_failed = traffic.people.draws() < np.where(traffic.is_candidate, 0.05, 0.01)
    return replace(traffic.unrated, harms={FAILED: has_failed})


def uneven_costs(rng: Generator) -> Answers:
    traffic = _a_week_of_500_users_an_arm(rng)
    user = traffic.people.of_answer
    usd = np.where(traffic.is_candidate, 0.01, 0.03) * rng.lognormal(0, 0.5, 1000)[user]
    return replace(traffic.unrated, cost_usd=usd * rng.lognormal(0, 1, len(user)))


def saving_is_covered(rng: Generator) -> bool:
    found = saving(uneven_costs(rng))
    return bool(found and found.low <= TRUE_SAVING_USD <= found.high)


def _a_week_of_500_users_an_arm(rng: Generator) -> _Traffic:
    return _Traffic(rng, HALVES, days=7, a_day=1000, users=1000)
