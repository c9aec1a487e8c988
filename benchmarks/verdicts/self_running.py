"""Rollouts that run themselves: the real hash, the real step, and a simulated clock.

A step takes the engine a third of a second, and a run has up to 5,760. So `Screen` passes over
those that cannot change anything. Only the real step ever changes a run.
"""

import random
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator
from datetime import datetime, timedelta
from itertools import accumulate
from math import inf, sqrt
from statistics import median
from typing import NamedTuple

from response_feedback.analysis.load.run_answers import RunAnswers
from response_feedback.table.marked import MOST_ANSWERS

from benchmarks.raters import CORRELATION, geometric
from benchmarks.verdicts.every_answer import Answer, add_to, engine_with, loaded_at
from benchmarks.verdicts.oracle import Raters, add_thumb, compare
from benchmarks.verdicts.rollouts import ByDay
from benchmarks.verdicts.untidy import MONDAY, User
from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.decision.daily import choose
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.answers.marks import Mark
from response_feedback.answers.turn_facts import Turn
from response_feedback.jobs import STEP_ROLLOUTS
from response_feedback.rollouts.assessment import A_WHOLE_WEEK
from response_feedback.rollouts.check import RECENT_HOURS, check_of
from response_feedback.rollouts.pace import LOOKS_BACK, pace_of
from response_feedback.rollouts.plan import plan_for
from response_feedback.rollouts.run import Run
from response_feedback.rollouts.step import stepped
from response_feedback.rollouts.terms import AskedTerms, question_of, question_on
from response_feedback.settings import USUAL_MINIMUM_N, Settings
from response_feedback.snapshot.columns import TABLE

EVERY, HOUR = STEP_ROLLOUTS.every, timedelta(hours=1)
SETTINGS, NAME = Settings(), "cheaper-model"
USUAL_FAILURES = 0.01


class World(NamedTuple):
    """By default: equal arms, 300 thumbs a day, 20% down, and weekends 15 points harsher."""

    users: int = 3000
    answers_a_day: int = 600
    rated: float = 0.5
    harm: float = 0
    fails_after: timedelta = timedelta.max  # From then on, 30% of the candidate's answers fail.
    correlation: float = CORRELATION


class Simulation:
    def __init__(self, rng: random.Random, world: World, **terms: str) -> None:
        self._rng, self._world = rng, world
        self._people = [User(rng, number, world.correlation) for number in range(world.users)]
        self._odds = list(accumulate(geometric(2)(rng) for _ in self._people))
        self.now = MONDAY + EVERY * rng.randrange(A_WHOLE_WEEK // EVERY)
        fixed = AskedTerms.model_validate(terms).fixed(SETTINGS, self.now)
        self.run = Run.started(NAME, fixed, rng.randbytes(8).hex(), "command", self.now, None)
        self.steps_hidden = 0  # Steps that the screen passed over, and that did something.

    @property
    def age(self) -> timedelta:
        return self.now - self.run.started_at

    def planned_days(self) -> int:
        """From four weeks of the same people before the start."""
        start, terms = self.now - LOOKS_BACK, self.run.terms
        past = [one for one, _ in self._answers(start, LOOKS_BACK, lambda _: None)]
        question = question_on(terms, start, SETTINGS)
        with engine_with(past) as engine:
            loaded = loaded_at(self.now, engine, question)
            pace = pace_of(question, loaded, self.now, USUAL_MINIMUM_N)
        return plan_for(terms, pace, None, self.now, USUAL_MINIMUM_N).days or MOST_DAYS

    def play(self, for_at_most: timedelta = timedelta.max, doubted: float = 0) -> "Simulation":
        """`doubted` is the share of the screened steps that are taken all the same."""
        screen, unloaded = Screen(), []
        with engine_with([]) as engine:
            while self.run.is_open and self.age < for_at_most:
                for answer, mark in self._answers(self.now, EVERY, self.run.mark_for):
                    unloaded.append(answer)
                    screen.count(answer, mark)
                self.now += EVERY
                is_due = self.age > self._world.fails_after or screen.is_due(self.run, self.now)
                if is_due or self._rng.random() < doubted:
                    add_to(engine, unloaded)
                    before, unloaded = self.run, []
                    self.run = self._stepped(engine)
                    self.steps_hidden += not is_due and self.run.version != before.version
        return self

    def _stepped(self, engine: Engine) -> Run:
        run, now = self.run, self.now
        question = question_of(run, SETTINGS, now)
        engine.table("newest", f"FROM {TABLE} ORDER BY answered_at DESC LIMIT {MOST_ANSWERS}")
        answers = RunAnswers(engine, "FROM newest", now, None, now)
        loaded = loaded_at(now, engine, question, answers.summed(question, question.span(now)))
        check = check_of(run, question, loaded, answers.summed, now, USUAL_MINIMUM_N)
        return stepped(run, check, now)

    def _answers(
        self, start: datetime, lasting: timedelta, mark_for: Callable[[str], Mark | None]
    ) -> Iterator[tuple[Answer, Mark | None]]:
        rng, world = self._rng, self._world
        many = int(world.answers_a_day * (lasting / DAY) + rng.random())
        for user in rng.choices(self._people, cum_weights=self._odds, k=many):
            at, mark = start + lasting * rng.random(), mark_for(f"user-{user.number}")
            is_candidate = bool(mark and mark.arm == "candidate")
            is_broken = is_candidate and at - self.run.started_at >= world.fails_after
            has_failed = user.meets("failed", 0.3 if is_broken else USUAL_FAILURES)
            turn = Turn(at, 0.01 if is_candidate else 0.03, None, None, None, None, False, None)
            turn = turn._replace(
                outcome="error" if has_failed else "completed",
                rollouts={NAME: mark.code} if mark else None,
            )
            rate = 0.2 + 0.15 * (at.weekday() >= 5) + world.harm * is_candidate
            is_rated = not has_failed and rng.random() < world.rated
            yield Answer(user.number, turn, user.meets("down", rate) if is_rated else None), mark


class _Stretch(NamedTuple):
    answers: deque[tuple[datetime, tuple[bool, bool]]]
    outcomes: Counter[tuple[bool, bool]]


class Screen:
    """Says whether a step could change anything, from the oracle and from plain counts."""

    # A guardrail needs about 2.9 standard errors over the run, and over 4.2 in recent hours.
    WHOLE_RUN, RECENT = 2.5, 3.6

    def __init__(self) -> None:
        self._thumbs: dict[bool, ByDay] = {arm: defaultdict(dict) for arm in (True, False)}
        self._n = self._next_look_at_n = 0
        self._outcomes: Counter[tuple[bool, bool]] = Counter()  # By arm and failure.
        self._recent = {hours: _Stretch(deque(), Counter()) for hours in RECENT_HOURS}
        self._highest = self.WHOLE_RUN
        self._could_keep = False

    def count(self, answer: Answer, mark: Mark | None) -> None:
        assert mark
        at, is_candidate = answer.turn.answered_at, mark.arm == "candidate"
        key = is_candidate, answer.turn.outcome == "error"
        self._outcomes[key] += 1
        for answers, outcomes in self._recent.values():
            answers.append((at, key))
            outcomes[key] += 1
        if answer.is_down is not None:
            stratum = self._thumbs[is_candidate][mark.version, at.date()]
            add_thumb(stratum, str(answer.user), is_down=answer.is_down)
            self._n += 1

    def is_due(self, run: Run, now: datetime) -> bool:
        past_hold = run.ran_for(now, run.stage) - timedelta(hours=run.terms.hold_hours)
        is_held = past_hold >= timedelta(0)
        if run.told and past_hold % DAY >= EVERY:  # A wrong split is looked at again daily.
            is_held = False
        may_keep = is_held and run.is_at_last_stage and run.ran_for(now) >= A_WHOLE_WEEK
        by_clock = now >= run.ends_by or (is_held and not run.is_at_last_stage)
        return by_clock or self._may_breach(run, now) or self._thumbs_decide(run, may_keep)

    def _may_breach(self, run: Run, now: datetime) -> bool:
        for hours, (answers, outcomes) in self._recent.items():
            while answers and answers[0][0] < now - hours * HOUR:
                outcomes[answers.popleft()[1]] -= 1
        margin = run.terms.guard_margin_points / 100
        # A few unlucky users can keep this high for weeks, so it must also keep up with its peak.
        whole_run = _excess(self._outcomes, margin)
        is_high = whole_run > self._highest
        self._highest = whole_run + 0.05 if is_high else max(self._highest - 0.002, self.WHOLE_RUN)
        recent = (_excess(one.outcomes, margin) for one in self._recent.values())
        return is_high or max(recent) > self.RECENT

    def _thumbs_decide(self, run: Run, may_keep: bool) -> bool:
        if self._n < self._next_look_at_n and may_keep <= self._could_keep:
            return False
        self._could_keep, margin = may_keep, run.terms.margin_points / 100
        comparison = compare(Raters(self._thumbs[True]), Raters(self._thumbs[False]))
        choice, gap = choose(comparison, margin, USUAL_MINIMUM_N)
        errors_away = 0.0
        if gap:
            away = min(-gap.low, gap.high - margin if may_keep else inf)
            errors_away = max(away, 0) / ((gap.high - gap.low) / 6)
        # More thumbs by a part p move the estimate by about the root of p standard errors.
        self._next_look_at_n = int(self._n * (1 + min((errors_away / 7) ** 2, 0.1))) + 1
        return choice == "rollBack" or (may_keep and choice == "keep")


def _excess(outcomes: Counter[tuple[bool, bool]], margin: float) -> float:
    """Standard errors by which the candidate's failures pass control's and the margin."""
    ours, theirs = (outcomes[arm, True] + outcomes[arm, False] for arm in (True, False))
    if not (ours and theirs):
        return 0
    usual = max(outcomes[False, True], 1) / theirs
    allowed = outcomes[False, True] / theirs + margin
    variance = (usual + margin) / ours + usual / theirs
    return (outcomes[True, True] / ours - allowed) / sqrt(variance)


def failures_are_rolled_back(rng: random.Random, *, after: timedelta, hours: int) -> bool:
    world = World(answers_a_day=400 * 24, rated=0, fails_after=after)
    ended = Simulation(rng, world, stages="10%").play(after + hours * HOUR)
    return ended.run.state == "rolledBack" and ended.age > after


def ending(rng: random.Random, harm: float, days: int = 60) -> str:
    return Simulation(rng, World(harm=harm)).play(days * DAY).run.state


def equal_failures_are_rolled_back(rng: random.Random) -> bool:
    """With no guardrail margin, and no thumbs to end it early."""
    return Simulation(rng, World(rated=0), guardMargin="0").play().run.state == "rolledBack"


def planned_and_taken(rng: random.Random, users: int, correlation: float) -> tuple[float, float]:
    simulation = Simulation(rng, World(users=users, correlation=correlation), maxDays="120")
    planned, is_kept = simulation.planned_days(), simulation.play().run.state == "kept"
    return planned, simulation.age / DAY if is_kept else MOST_DAYS


def factor_apart(runs: list[tuple[float, float]]) -> float:
    planned, taken = map(median, zip(*runs, strict=True))
    print(f"<!-- Median days: planned {planned:.0f}, taken {taken:.1f}. -->")
    return float(max(planned / taken, taken / planned))


def screen_hides_a_change(rng: random.Random) -> bool:
    world = World(harm=rng.choice([0, 0.1]))
    return Simulation(rng, world).play(21 * DAY, doubted=0.1).steps_hidden > 0
