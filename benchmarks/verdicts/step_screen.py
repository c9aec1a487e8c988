"""Say whether a rollout's step could change anything, from the oracle and from plain counts."""

from datetime import datetime
from math import inf
from typing import NamedTuple

import numpy as np

from benchmarks.raters import Flags, Floats, Ints
from benchmarks.verdicts.answers import FAILED, HOUR, Answers, ticks
from benchmarks.verdicts.judging import sides_of, stage_traffic
from response_feedback.analysis.calendar import INSTANT
from response_feedback.analysis.decision.daily import choose
from response_feedback.analysis.dimensions import MARKED_ARM
from response_feedback.analysis.guardrails import LEAST_ANSWERS
from response_feedback.jobs import STEP_ROLLOUTS
from response_feedback.rollouts.assessment import A_WHOLE_WEEK
from response_feedback.rollouts.check import RECENT_HOURS
from response_feedback.rollouts.run import Run
from response_feedback.settings import USUAL_MINIMUM_N

EVERY = STEP_ROLLOUTS.every
# A guardrail needs about 2.9 standard errors over the run, and over 4.2 in recent hours.
WHOLE_RUN, RECENT = 2.4, 3.6
# The thumbs are looked at again before a move of so many standard deviations could give a verdict.
MOVES_BY_AT_MOST = 7


class Screen:
    """One serves a stage that has just begun. `answers` run to `end`, as if it were the last."""

    def __init__(self, run: Run, answers: Answers, end: datetime) -> None:
        self._start, self._answers, self._thumbs = run.started_at, answers, answers.rated()
        step = (answers.at - ticks(self._start)) // (EVERY // INSTANT) + 1
        steps = (end - self._start) // EVERY + 1
        is_candidate = answers.arms[MARKED_ARM.name].holds("candidate")
        candidate, control = (
            _Failures.of(step[side], answers.user[side], answers.harms[FAILED][side], steps)
            for side in (is_candidate, ~is_candidate)
        )
        self._may_breach = _may_breach(candidate, control, run.terms.guard_margin_points / 100)
        self._n = np.bincount(step[answers.thumb != 0], minlength=steps).cumsum().tolist()

        began = (run.history[-1].at - self._start) // EVERY
        has_answers_from = candidate.n.searchsorted(candidate.n[began] + LEAST_ANSWERS).item()
        self._may_pass_from = max(began + run.terms.hold_hours * HOUR / EVERY, has_answers_from)
        self._is_last, self._ends_by = run.is_at_last_stage, run.ends_by
        self._margin = run.terms.margin_points / 100
        self._next_look_at_n, self._could_keep = 0, False

    def is_due(self, run: Run, now: datetime) -> bool:
        step = (now - self._start) // EVERY
        if now >= self._ends_by or step in self._may_breach:
            return True
        may_pass = step >= self._may_pass_from and not self._is_held_up(run, now)
        if may_pass and not self._is_last:
            return True
        may_keep = may_pass and now - self._start >= A_WHOLE_WEEK
        if self._n[step] < self._next_look_at_n and may_keep <= self._could_keep:
            return False
        return self._thumbs_decide(self._n[step], may_keep=may_keep)

    def _is_held_up(self, run: Run, now: datetime) -> bool:
        """A wrong split can last for weeks, and is far quicker to check than a whole step."""
        if not run.told:
            return False
        so_far = self._answers.between(self._start, now - INSTANT)
        return bool(stage_traffic(run, so_far).wrong_split)

    def _thumbs_decide(self, n: int, *, may_keep: bool) -> bool:
        rates = sides_of(self._thumbs.taking(slice(n))).by_thumbs()
        choice, gap = choose(rates, self._margin, USUAL_MINIMUM_N)
        errors_away = 0.0
        if gap:
            away = min(-gap.low, gap.high - self._margin if may_keep else inf)
            errors_away = max(away, 0) / ((gap.high - gap.low) / 6)
        # More thumbs by a part p move the estimate by about the root of p standard errors.
        more = min((errors_away / MOVES_BY_AT_MOST) ** 2, 0.1)
        decides = choice == "rollBack" or (may_keep and choice == "keep")
        self._next_look_at_n, self._could_keep = 0 if decides else int(n * (1 + more)) + 1, may_keep
        return decides


class _Failures(NamedTuple):
    """Each has one arm's figure up to each step."""

    n: Floats
    hits: Floats
    squared_residuals: Floats  # A user's residual is their failures, less those at the arm's rate.

    @classmethod
    def of(cls, step: Ints, user: Ints, hit: Flags, steps: int) -> "_Failures":
        def so_far(parts: Ints | Flags | None) -> Floats:
            return np.bincount(step, parts, steps).cumsum().astype(np.float64)

        n, hits = so_far(None), so_far(hit)
        rate = hits / n.clip(1)
        own_n, own_hits = _earlier_of_each_user(user, hit)
        # Each answer adds this much to the sums of squares and of products over the users.
        squared_hits, squared_n = so_far(hit * (2 * own_hits + 1)), so_far(2 * own_n + 1)
        products = so_far(own_hits + hit * (own_n + 1))
        return cls(n, hits, squared_hits - 2 * rate * products + rate**2 * squared_n)

    def during(self, hours: int) -> "_Failures":
        """The result takes the answers for independent, which overstates an excess."""
        earlier = (np.arange(len(self.n)) - hours * HOUR // EVERY).clip(0)
        return _Failures(self.n - self.n[earlier], self.hits - self.hits[earlier], 0 * self.n)


def _earlier_of_each_user(user: Ints, hit: Flags) -> tuple[Ints, Ints]:
    """For each answer, the result has how many answers and failures its user had before it."""
    order = np.argsort(user.astype(np.min_scalar_type(user.max(initial=0))), kind="stable")
    given = np.bincount(user)
    first = np.repeat(given.cumsum() - given, given)
    hits_before = hit[order].cumsum() - hit[order]
    n, hits = np.empty_like(user), np.empty_like(user)
    n[order], hits[order] = np.arange(len(user)) - first, hits_before - hits_before[first]
    return n, hits


def _may_breach(candidate: _Failures, control: _Failures, margin: float) -> set[int]:
    is_high = _excess(candidate, control, margin) > WHOLE_RUN
    for hours in RECENT_HOURS:
        is_high |= _excess(candidate.during(hours), control.during(hours), margin) > RECENT
    return set(np.flatnonzero(is_high).tolist())


def _excess(candidate: _Failures, control: _Failures, margin: float) -> Floats:
    """The candidate's failures pass control's and the margin by so many standard errors."""
    n = np.array([candidate.n, control.n]).clip(1)
    rates = np.array([candidate.hits, control.hits]) / n
    by_user = (np.array([candidate.squared_residuals, control.squared_residuals]) / n**2).sum(0)
    design_effect = (by_user / (rates * (1 - rates) / n).sum(0).clip(1e-12)).clip(1)
    usual = control.hits.clip(1) / n[1]
    variance = design_effect * ((usual + margin) / n[0] + usual / n[1])
    excess: Floats = (rates[0] - rates[1] - margin) / np.sqrt(variance)
    return excess * (candidate.n > 0) * (control.n > 0)
