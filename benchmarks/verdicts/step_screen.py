"""Say whether a rollout's step could change anything, from the oracle and from plain counts."""

from datetime import datetime
from math import inf

import numpy as np

from benchmarks.verdicts.answers import HOUR, Answers, ticks
from benchmarks.verdicts.guardrail_screen import MOVES_BY_AT_MOST, GuardrailScreen
from benchmarks.verdicts.judging import sides_of, stage_traffic
from benchmarks.verdicts.score_screen import ScoreScreen
from benchmarks.verdicts.traffic import EVERY
from response_feedback.analysis.calendar import INSTANT
from response_feedback.analysis.decision.daily import choose
from response_feedback.analysis.guardrails import LEAST_ANSWERS
from response_feedback.rollouts.conditions import A_WHOLE_WEEK
from response_feedback.rollouts.run import Run
from response_feedback.settings import USUAL_MINIMUM_N


class Screen:
    """One serves a stage or a holdout, up to `end`.

    `every_answer` runs to `end`, as if nothing changed. The judged window begins at `start`.
    """

    def __init__(self, run: Run, every_answer: Answers, start: datetime, end: datetime) -> None:
        answers = every_answer.between(start, end)
        self._start, self._answers, self._thumbs = start, answers, answers.rated()
        self.end = end
        step = (answers.at - ticks(start)) // (EVERY // INSTANT) + 1
        self._guardrails = GuardrailScreen(run, answers, step, (start, end))
        self._score = None
        if run.terms.decide_by:
            self._score = ScoreScreen(run, every_answer, len(answers), self._guardrails.n)
        candidates = self._guardrails.n[0]
        self._n = np.bincount(step[answers.thumb != 0], minlength=len(candidates)).cumsum().tolist()

        began = (run.history[-1].at - start) // EVERY
        has_answers_from = candidates.searchsorted(candidates[began] + LEAST_ANSWERS).item()
        held_until = max(began + run.terms.hold_hours * HOUR / EVERY, has_answers_from)
        self._may_pass_from = held_until if run.is_open else inf
        self._is_last, self._ends_by = run.is_at_last_stage, run.ends_by if run.is_open else None
        self._margin = run.terms.margin_points / 100
        self._next_look_at_n, self._could_keep, self._choice = 0, False, "wait"

    def is_due(self, run: Run, now: datetime) -> bool:
        step, guardrails = (now - self._start) // EVERY, self._guardrails
        if now == self._ends_by or guardrails.may_breach(step):
            return True
        may_pass = step >= self._may_pass_from and not self._is_held_up(run, now)
        if may_pass and not self._is_last and not guardrails.holds_it_up(step, needs_proof=False):
            return True
        may_keep = may_pass and self._is_last and now - self._start >= A_WHOLE_WEEK
        by_thumbs = may_keep and not self._score
        if self._n[step] >= self._next_look_at_n or by_thumbs > self._could_keep:
            self._look_at_thumbs(self._n[step], may_keep=by_thumbs)
        if self._choice == "rollBack" or (self._score and self._score.may_roll_back(step)):
            return True
        says_keep = may_keep and (
            self._score.says_keep(step, now) if self._score else self._choice == "keep"
        )
        return says_keep and not guardrails.holds_it_up(step, needs_proof=True)

    def _is_held_up(self, run: Run, now: datetime) -> bool:
        """A wrong split can last for weeks, and is far quicker to check than a whole step."""
        if not run.told:
            return False
        so_far = self._answers.between(self._start, now - INSTANT)
        return bool(stage_traffic(run, so_far).wrong_split)

    def _look_at_thumbs(self, n: int, *, may_keep: bool) -> None:
        rates = sides_of(self._thumbs.taking(slice(n))).by_thumbs()
        self._choice, gap = choose(rates, self._margin, USUAL_MINIMUM_N)
        errors_away = 0.0
        if gap:
            away = min(-gap.low, abs(gap.high - self._margin) if may_keep else inf)
            errors_away = max(away, 0) / ((gap.high - gap.low) / 6)
        # More thumbs by a part p move the estimate by about the root of p standard errors.
        more = min((errors_away / MOVES_BY_AT_MOST) ** 2, 0.1)
        self._next_look_at_n, self._could_keep = int(n * (1 + more)) + 1, may_keep
