"""The world of a rollout that runs itself: who asks when, and what each side would give them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from math import sqrt
from typing import Literal, NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.raters import CORRELATION, Flags, Floats, Ints, Regulars, draws_of, lognormal_users
from benchmarks.verdicts.answers import (
    FAILED,
    FAILED_CALLS,
    INCOMPLETE,
    REGENERATED,
    STOPPED,
    TOOL_ERRORS,
    Answers,
    Arms,
    is_weekend,
    thumbs_of,
    ticks,
    ticks_after,
)
from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.dimensions import MARKED_ARM, STAGE
from response_feedback.jobs import STEP_ROLLOUTS
from response_feedback.rollouts.history import LOOKS_BACK
from response_feedback.state.assignment import SplitBy

EVERY = STEP_ROLLOUTS.every
USUAL_RATES = {
    FAILED: 0.01,
    STOPPED: 0.03,
    INCOMPLETE: 0.02,
    REGENERATED: 0.08,
    TOOL_ERRORS: 0.03,
    FAILED_CALLS: 0.01,
}
# Each is lognormal, with one sigma between users and another between a user's answers.
DURATION_SIGMAS, COST_SIGMAS = (0.4, 0.7), (0.6, 1.0)
ACCOUNTS_SHARE = 0.09  # Of the traffic.
ACCOUNTS_SIZE = 0.1  # Its answers take and cost this part of the usual.
USUALLY_DOWN, USUALLY_FAILS = 0.2, 0.15
ANSWERS_IN_A_CONVERSATION = 3  # On average.
IN_A_CONVERSATION = 0.1  # This is the correlation of its scores, on top of its user's.


class Account(NamedTuple):
    """A monitoring account. It rates nothing, and its short questions meet no harm."""

    side: Literal["candidate", "control"]
    always_fails: bool = False


class App(NamedTuple):
    """An app that records every guardrail's fact, and whose users' activity is lognormal."""

    candidate_rates: Mapping[str, float] = {}  # The others are the usual ones.
    seconds: tuple[float, float] = (4, 4)  # These are the candidate's mean, and control's.
    times_the_cost: float = 1
    account: Account | None = None
    always_failed: float = 0  # The candidate fails every answer for this share of the users.
    retried: float = 0  # This share of the downs is regenerated, and then rated up.


class Judge(NamedTuple):
    """It scores the answers of an `App`, which then has conversations and no harsher weekends."""

    agreement: float = 0.3  # Its correlation with the thumbs.
    candidate_fails: float = USUALLY_FAILS
    chokes_on: float = 0  # It gives no score to this share of the candidate's that would fail.

    def down_rates(self, has_failed: Flags) -> Floats:
        """With the usual share failing, the usual share is down."""
        spread = sqrt(USUALLY_DOWN * (1 - USUALLY_DOWN) / (USUALLY_FAILS * (1 - USUALLY_FAILS)))
        return USUALLY_DOWN + self.agreement * spread * (has_failed - USUALLY_FAILS)


class World(NamedTuple):
    """By default: equal arms, 300 thumbs a day, 20% down, and weekends 15 points harsher."""

    users: int = 3000
    answers_a_day: int = 600
    rated: float = 0.5
    harm: float = 0
    candidate_fails: float = USUAL_RATES[FAILED]
    fails_after: timedelta | None = None  # From then on, the candidate fails at the next rate.
    then_fails: float = 0.3
    correlation: float = CORRELATION  # Within a user, of the thumbs and of each guardrail's rate.
    app: App | None = None  # With none, only failures and costs are recorded.
    # With one, `correlation` is of its scores and the guardrails. The thumbs' is the usual one.
    judge: Judge | None = None
    lasts: timedelta | None = None  # The run is played to its end, unless this cuts it short.
    has_a_past: bool = False  # The same people were there for the four weeks before the start.
    plays_holdout: bool = False  # Otherwise a keep is the end.
    starts_kept: bool = False  # A holdout is judged alone, so its trial need not be played.


class Traffic:
    """Every draw is made at the start. The side that an answer is given sets what they lead to."""

    def __init__(self, rng: Generator, world: World, start: datetime, end: datetime) -> None:
        self._rng, self._world, first = rng, world, start - LOOKS_BACK * world.has_a_past
        self._breaks_at = ticks(end if world.fails_after is None else start + world.fails_after)
        steps = (end - first) // EVERY
        in_step = (world.answers_a_day * (EVERY / DAY) + rng.random(steps)).astype(np.int64)
        step = np.repeat(np.arange(steps), in_step)
        self._at = ticks_after(first, np.sort(step + rng.random(len(step))) * (EVERY / DAY))
        if world.app:
            self._draw_for(world.app)
        else:
            self._user = Regulars(rng, world.users, len(step)).of_answer
            self._to_harm, self._to_down = {FAILED: self._draws()}, self._draws()
            self._would_rate = rng.random(len(step)) < world.rated
        if not world.judge:
            self._to_down -= 0.15 * is_weekend(self._at)
        self._is_candidate, self._version = np.zeros(len(self._at), bool), np.zeros_like(self._at)

    def marked_from(
        self,
        now: datetime,
        has_candidate: Callable[[int, int], bool],
        version: int,
        split_by: SplitBy,
    ) -> Answers:
        """`has_candidate` takes a user and a conversation. An account is the last user."""
        world, later = self._world, slice(self._at.searchsorted(ticks(now)), None)
        user = self._user[later]
        drawn = user if split_by == "user" else self._conversation[later]
        ids, first, place = np.unique(drawn, return_index=True, return_inverse=True)
        sides = np.fromiter(map(has_candidate, user[first].tolist(), ids.tolist()), bool)
        self._is_candidate, self._version = self._is_candidate.copy(), self._version.copy()
        self._is_candidate[later], self._version[later] = sides[place], version
        is_candidate, app = self._is_candidate, world.app
        rates = USUAL_RATES | {
            FAILED: world.candidate_fails,
            **(app.candidate_rates if app else {}),
        }
        harms = {
            name: (draws < rates[name]) & is_candidate | (draws < USUAL_RATES[name]) & ~is_candidate
            for name, draws in self._to_harm.items()
        }
        is_broken = is_candidate & (self._at >= self._breaks_at)
        harms[FAILED] |= is_broken & (self._to_harm[FAILED] < world.then_fails)
        score, down_rates = self._judged(world.judge) if world.judge else (None, USUALLY_DOWN)
        is_down = self._to_down < down_rates + world.harm * is_candidate
        arms = {
            MARKED_ARM.name: Arms.either("control", "candidate", is_candidate),
            STAGE.name: Arms(tuple(map(str, range(version + 1))), self._version),
        }
        if not app:
            thumb = thumbs_of(is_down, self._would_rate & ~harms[FAILED])
            usd = np.where(is_candidate, 0.01, 0.03)
            return Answers(self._at, self._user, thumb, arms, harms, usd)

        harms[FAILED] |= self._always_fails & is_candidate
        harms[STOPPED] &= ~harms[FAILED]
        is_rated = self._would_rate & ~(harms[FAILED] | harms[STOPPED] | harms[INCOMPLETE])
        thumb = thumbs_of(is_down & ~self._is_retry, is_rated)
        is_retried = np.roll(self._is_retry, -1) & (thumb < 0)
        harms[REGENERATED] |= is_retried
        usd = self._cost * np.where(is_candidate, 0.02 * app.times_the_cost, 0.02)
        ms = (1000 * self._duration * np.where(is_candidate, *app.seconds)).round()
        answers = Answers(self._at, self._user, thumb, arms, harms, usd, ms)
        if world.judge:
            answers = replace(answers, score=score, conversation=self._conversation)
        return answers.where(~self._is_retry | np.roll(is_retried, 1))

    def _judged(self, judge: Judge) -> tuple[Floats, Floats]:
        """The result has each answer's score, and its chance of a down."""
        is_candidate = self._is_candidate
        has_failed = self._to_fail < np.where(is_candidate, judge.candidate_fails, USUALLY_FAILS)
        chokes = has_failed & is_candidate & (self._to_choke < judge.chokes_on)
        return np.where(chokes, np.nan, ~has_failed), judge.down_rates(has_failed)

    def _draw_conversations(self, many: int) -> Ints:
        """The result has each answer's user. A conversation's answers follow one another."""
        rng = self._rng
        self._conversation = (rng.random(many) < 1 / ANSWERS_IN_A_CONVERSATION).cumsum()
        users = lognormal_users(rng, self._world.users, self._conversation[-1] + 1)
        user: Ints = users[self._conversation]
        return user

    def _draw_for_the_judge(self) -> None:
        rng, world, many = self._rng, self._world, len(self._user)
        self._to_down = draws_of(rng, self._user, world.users, CORRELATION)
        of_user = rng.random(world.users)[self._user]
        is_users = rng.random(many) < sqrt(world.correlation)
        of_conversation = draws_of(rng, self._conversation, many + 1, IN_A_CONVERSATION)
        self._to_fail = np.where(is_users, of_user, of_conversation)
        self._to_choke = rng.random(many)

    def _draw_for(self, app: App) -> None:
        rng, world, many = self._rng, self._world, len(self._at)
        user = (
            self._draw_conversations(many)
            if world.judge
            else lognormal_users(rng, world.users, many)
        )
        if app.account:
            user[rng.random(many) < ACCOUNTS_SHARE] = world.users
        would_rate = (rng.random(many) < world.rated) & (user < world.users)
        # An answer that might be retried is followed by its retry, which is dropped if it is not.
        row = np.repeat(np.arange(many), 1 + (would_rate & (rng.random(many) < app.retried)))
        self._at, self._user, self._would_rate = self._at[row], user[row], would_rate[row]
        self._is_retry, is_account = np.diff(row, prepend=-1) == 0, self._user == world.users

        self._to_harm = {name: self._draws() + is_account for name in USUAL_RATES}
        self._to_down = self._draws()
        always_fails = rng.permutation(world.users) < app.always_failed * world.users
        account_fails = bool(app.account and app.account.always_fails)
        self._always_fails = np.append(always_fails, account_fails)[self._user]
        self._duration, self._cost = self._sizes(*DURATION_SIGMAS), self._sizes(*COST_SIGMAS)
        if world.judge:
            self._draw_for_the_judge()

    def _draws(self) -> Floats:
        world = self._world
        return draws_of(self._rng, self._user, world.users + bool(world.app), world.correlation)

    def _sizes(self, of_users: float, of_answers: float) -> Floats:
        """Their mean is 1, except for the account."""
        own = self._rng.lognormal(-(of_users**2) / 2, of_users, self._world.users)
        fresh = self._rng.lognormal(-(of_answers**2) / 2, of_answers, len(self._user))
        sizes: Floats = np.append(own, ACCOUNTS_SIZE)[self._user] * fresh
        return sizes
