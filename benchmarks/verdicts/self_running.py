"""Rollouts that run themselves: the real hash, the real step, and a simulated clock.

A run has up to 11,520 steps, so `Screen` passes over those that cannot change anything. Only the
real step ever changes a run.
"""

from datetime import timedelta
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.raters import CORRELATION, Regulars
from benchmarks.verdicts.answers import (
    FAILED,
    HOUR,
    MONDAY,
    Answers,
    Arms,
    is_weekend,
    thumbs_of,
    ticks,
    ticks_after,
)
from benchmarks.verdicts.judging import check_of, pace_of
from benchmarks.verdicts.step_screen import EVERY, Screen
from response_feedback.analysis.calendar import DAY, INSTANT
from response_feedback.analysis.dimensions import MARKED_ARM, STAGE
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.rollouts.assessment import A_WHOLE_WEEK
from response_feedback.rollouts.pace import LOOKS_BACK
from response_feedback.rollouts.plan import plan_for
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.step import stepped
from response_feedback.rollouts.terms import AskedTerms
from response_feedback.settings import USUAL_MINIMUM_N, Settings
from response_feedback.state.assignment import gets_candidate

SETTINGS, NAME = Settings(), "cheaper-model"
USUAL_FAILURES = 0.01


class World(NamedTuple):
    """By default: equal arms, 300 thumbs a day, 20% down, and weekends 15 points harsher."""

    users: int = 3000
    answers_a_day: int = 600
    rated: float = 0.5
    harm: float = 0
    fails_after: timedelta | None = None  # From then on, 30% of the candidate's answers fail.
    candidate_fails: float = USUAL_FAILURES  # This is its rate until then.
    correlation: float = CORRELATION
    lasts: timedelta | None = None  # The run is played to its end, unless this cuts it short.
    has_a_past: bool = False  # The same people were there for the four weeks before the start.


class Simulation:
    """Every draw is made at the start. The arm that an answer is given sets what they lead to."""

    def __init__(self, rng: Generator, world: World, **terms: str) -> None:
        self._rng, self._world = rng, world
        self.now = MONDAY + LOOKS_BACK + EVERY * int(rng.integers(A_WHOLE_WEEK // EVERY))
        fixed = AskedTerms.model_validate(terms).fixed(SETTINGS, self.now)
        self.run = Run.started(NAME, fixed, rng.bytes(8).hex(), "command", self.now, None)
        # These are steps that the screen passed over, and that did something.
        self.steps_hidden = 0

        first = self.now - LOOKS_BACK * world.has_a_past
        self._end = self.now + world.lasts if world.lasts else self.run.ends_by
        steps = (self._end - first) // EVERY
        in_step = (world.answers_a_day * (EVERY / DAY) + rng.random(steps)).astype(np.int64)
        step = np.repeat(np.arange(steps), in_step)
        self._at = ticks_after(first, np.sort(step + rng.random(len(step))) * (EVERY / DAY))
        people = Regulars(rng, world.users, len(step), world.correlation)
        self._user, self._to_fail, self._to_down = people.of_answer, people.draws(), people.draws()
        self._would_rate = rng.random(len(step)) < world.rated
        self._is_candidate, self._version = np.zeros(len(step), bool), np.zeros_like(step)
        self._mark_from_now()

    @property
    def age(self) -> timedelta:
        return self.now - self.run.started_at

    def past(self) -> Answers:
        return self._answers.between(MONDAY, self.run.started_at - INSTANT)

    def so_far(self) -> Answers:
        return self._answers.between(self.run.started_at, self.now - INSTANT)

    def planned_days(self) -> int:
        pace = pace_of(self.past(), self.now)
        return plan_for(self.run.terms, pace, None, self.now, USUAL_MINIMUM_N).days or MOST_DAYS

    def play(self, doubted: float = 0) -> "Simulation":
        """`doubted` is the share of the screened steps that are taken all the same."""
        screen, broken_after = self._screen(), self._world.fails_after
        while self.run.is_open and self.now < self._end:
            self.now += EVERY
            is_broken = broken_after is not None and self.age > broken_after
            is_due = is_broken or screen.is_due(self.run, self.now)
            if is_due or (doubted and self._rng.random() < doubted):
                before = self.run
                self.run = stepped(before, check_of(before, self.so_far(), self.now), self.now)
                if self.run.version != before.version:
                    self.steps_hidden += not is_due
                    if self.run.is_open:
                        self._mark_from_now()
                        screen = self._screen()
        return self

    def _screen(self) -> Screen:
        return Screen(self.run, self._answers.between(self.run.started_at, self._end), self._end)

    def _mark_from_now(self) -> None:
        run, world = self.run, self._world
        later = slice(self._at.searchsorted(ticks(self.now)), None)
        marks = (run.mark_for(f"user-{number}", self.now) for number in range(world.users))
        self._is_candidate[later] = np.fromiter(map(gets_candidate, marks), bool)[self._user[later]]
        self._version[later] = run.version

        is_candidate, version = self._is_candidate.copy(), self._version.copy()
        breaks_at = self._end if world.fails_after is None else run.started_at + world.fails_after
        is_broken = is_candidate & (self._at >= ticks(breaks_at))
        usual = np.where(is_candidate, world.candidate_fails, USUAL_FAILURES)
        has_failed = self._to_fail < np.where(is_broken, 0.3, usual)
        is_down = self._to_down < 0.2 + 0.15 * is_weekend(self._at) + world.harm * is_candidate
        self._answers = Answers(
            self._at,
            self._user,
            thumbs_of(is_down, self._would_rate & ~has_failed),
            {
                MARKED_ARM.name: Arms.either("control", "candidate", is_candidate),
                STAGE.name: Arms(tuple(map(str, range(run.version + 1))), version),
            },
            {FAILED: has_failed},
            np.where(is_candidate, 0.01, 0.03),
        )


def failures_are_rolled_back(rng: Generator, *, after: timedelta, hours: int) -> bool:
    world = World(answers_a_day=400 * 24, rated=0, fails_after=after, lasts=after + hours * HOUR)
    ended = Simulation(rng, world, stages="10%").play()
    return ended.run.state == "rolledBack" and ended.age > after


def ending(rng: Generator, harm: float, days: int = 60) -> str:
    return Simulation(rng, World(harm=harm, lasts=days * DAY)).play().run.state


def equal_failures_are_rolled_back(rng: Generator) -> bool:
    """The run has no guardrail margin, and no thumbs to end it early."""
    return Simulation(rng, World(rated=0), guardMargin="0").play().run.state == "rolledBack"


def planned_and_taken(rng: Generator, users: int, correlation: float) -> tuple[float, float]:
    world = World(users=users, correlation=correlation, has_a_past=True)
    simulation = Simulation(rng, world, maxDays="120")
    planned, is_kept = simulation.planned_days(), simulation.play().run.state == "kept"
    return planned, simulation.age / DAY if is_kept else MOST_DAYS


def factor_apart(runs: list[tuple[float, float]]) -> float:
    planned, taken = map(median, zip(*runs, strict=True))
    return float(max(planned / taken, taken / planned))


def median_days(runs: list[tuple[float, float]]) -> str:
    planned, taken = (
        "over a year" if days >= MOST_DAYS else f"{round(days, 1):g} days"
        for days in map(median, zip(*runs, strict=True))
    )
    return f" ({planned} against {taken})"


def screen_hides_a_change(rng: Generator) -> bool:
    world = World(harm=0.1 * int(rng.integers(2)), lasts=21 * DAY)
    return Simulation(rng, world).play(doubted=0.1).steps_hidden > 0
