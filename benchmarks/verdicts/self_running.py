"""Rollouts that run themselves: the real hash, the real step, and a simulated clock.

A run has up to 11,520 steps, so `Screen` passes over those that cannot change anything. Only the
real step ever changes a run.
"""

from datetime import datetime, timedelta
from itertools import count
from statistics import median

from numpy.random import Generator

from benchmarks.verdicts.answers import HOUR, MONDAY, Answers
from benchmarks.verdicts.judging import SETTINGS, check_of, history_of
from benchmarks.verdicts.step_screen import Screen
from benchmarks.verdicts.traffic import EVERY, Traffic, World
from response_feedback.analysis.calendar import DAY, INSTANT
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.rollouts.conditions import A_WHOLE_WEEK
from response_feedback.rollouts.history import LOOKS_BACK
from response_feedback.rollouts.plan import plan_for
from response_feedback.rollouts.run import HOLDOUT_LASTS, Run
from response_feedback.rollouts.step import stepped
from response_feedback.rollouts.terms import AskedTerms, judging_start
from response_feedback.settings import USUAL_MINIMUM_N
from response_feedback.state.assignment import gets_candidate

NAME = "cheaper-model"


class Simulation:
    def __init__(self, rng: Generator, world: World, **terms: str) -> None:
        self._rng, self._world = rng, world
        self.now = MONDAY + LOOKS_BACK + EVERY * int(rng.integers(A_WHOLE_WEEK // EVERY))
        fixed = AskedTerms.model_validate(terms).fixed(SETTINGS, self.now)
        self.run = Run.started(NAME, fixed, rng.bytes(8).hex(), "command", self.now, None)
        if world.starts_kept:
            self.run = self.run.changed("kept", "noWorse", "step", self.now)
        # These are steps that the screen passed over, and that did something.
        self.steps_hidden = 0

        longest = fixed.max_days * DAY + HOLDOUT_LASTS * world.plays_holdout
        self._end = self.now + (world.lasts or longest)
        self._user_ids = [f"user-{number}" for number in range(world.users)]
        if world.app and world.app.account:
            self._user_ids.append(self._an_id_on(world.app.account.side))
        self._traffic = Traffic(rng, world, self.now, self._end)
        self._mark_from_now()

    @property
    def age(self) -> timedelta:
        return self.now - self.run.started_at

    def past(self) -> Answers:
        return self._answers.between(MONDAY, self.run.started_at - INSTANT)

    def since(self, start: datetime) -> Answers:
        return self._answers.between(start, self.now - INSTANT)

    def planned_days(self) -> int:
        history = history_of(self.run, self.past(), self.now)
        return plan_for(self.run.terms, history, None, self.now, USUAL_MINIMUM_N).days or MOST_DAYS

    def play(self, doubted: float = 0) -> "Simulation":
        """`doubted` is the share of the screened steps that are taken all the same."""
        screen, broken_after = self._screen(), self._world.fails_after
        while self._goes_on():
            screen = screen if self.now < screen.end else self._screen()
            self.now += EVERY
            is_broken = broken_after is not None and self.age > broken_after
            is_due = is_broken or screen.is_due(self.run, self.now)
            if is_due or (doubted and self._rng.random() < doubted):
                # A step that was passed over would still have renewed the lease.
                before = self.run.renewed(self.now - EVERY)
                judged = self.since(judging_start(before, self.now))
                check = check_of(before, judged, self.now, self.since(MONDAY))
                self.run = stepped(before, check, self.now)
                if self.run.version != before.version:
                    self.steps_hidden += not is_due
                    if self._goes_on():
                        self._mark_from_now()
                        screen = self._screen()
        self.run = self.run.renewed(self.now)
        return self

    def _goes_on(self) -> bool:
        if self.now >= self._end:
            return False
        is_held_out = self._world.plays_holdout and self.run.holdout_at(self.now + EVERY)
        return self.run.is_open or bool(is_held_out)

    def _screen(self) -> Screen:
        start, holdout = judging_start(self.run, self.now), self.run.holdout
        # Most bad candidates last only hours, so a young run is screened just a few days ahead.
        ahead = self.now + 3 * DAY + 3 * self.age
        end = min(ahead, self._end, holdout.until if holdout else self.run.ends_by)
        return Screen(self.run, self._answers.between(MONDAY, end - INSTANT), start, end)

    def _an_id_on(self, side: str) -> str:
        """The real hash gives it that side at every stage, and in the holdout."""
        share = self.run.terms.stages[0] if side == "candidate" else 1 - self.run.terms.holdout
        run = self.run.model_copy(update={"state": "running", "share": share})
        ids = (f"account-{number}" for number in count())
        return next(one for one in ids if (at := run.mark_for(one, self.now)) and at.arm == side)

    def _mark_from_now(self) -> None:
        run, now = self.run, self.now

        def has_candidate(user: int, session: int) -> bool:
            return gets_candidate(run.mark_for(self._user_ids[user], now, session_id=str(session)))

        self._answers = self._traffic.marked_from(now, has_candidate, run.version, run.split_by)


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
