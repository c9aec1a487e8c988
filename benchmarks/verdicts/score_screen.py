"""Say whether the score could roll a run back at a step, or has all that it needs to keep it.

The further a figure is from its threshold, the more steps go by before it is judged again.
"""

from datetime import datetime
from math import sqrt

from benchmarks.raters import Floats
from benchmarks.verdicts.answers import Answers
from benchmarks.verdicts.guardrail_screen import MOST_GROWTH, MOVES_BY_AT_MOST
from benchmarks.verdicts.judging import compared_score, thumbs_now_and_the_day_before
from benchmarks.verdicts.oracle.scores import agreement_in
from response_feedback.analysis.decision.needs import of_thumbs
from response_feedback.analysis.scores import ComparedScore
from response_feedback.analysis.statistics.agreement import LEAST_CORRELATION, STANDARD_ERRORS
from response_feedback.rollouts.run import Run
from response_feedback.settings import USUAL_MINIMUM_N

REACH = 3  # A confidence sequence reaches about so many standard errors.


class ScoreScreen:
    def __init__(self, run: Run, every_answer: Answers, judged: int, n: Floats) -> None:
        """The last `judged` answers are in the window. `n` has each side's so far, at each step."""
        self._run, self._answers, self._n = run, every_answer, n
        self._first, self._margin = len(every_answer) - judged, run.terms.margin_points / 100
        self._safe_until = self._held_until = 0

    def may_roll_back(self, step: int) -> bool:
        if step < self._safe_until:
            return False
        score = self._score(step)
        if gap := score.difference:
            # Harm must be sure, and its range must also pass the margin.
            away = max(gap.high, gap.low + self._margin)
            self._safe_until = self._next_look(step, away / ((gap.high - gap.low) / 2 / REACH))
        return score.verdict == "worse"

    def says_keep(self, step: int, now: datetime) -> bool:
        if step < self._held_until:
            return False
        # The thumbs are few, and so are looked at first.
        errors_away = self._of_thumbs(step, now)
        errors_away = self._of_score(step) if errors_away is None else errors_away
        self._held_until = self._next_look(step, errors_away or 0)
        return errors_away is None

    def _of_thumbs(self, step: int, now: datetime) -> float | None:
        """Each of these two gives None if nothing is missing, or else how far off that is."""
        window, last_year = self._so_far(step)
        agreement = agreement_in(last_year)
        if agreement.status != "shown" and not self._run.terms.trust_score:
            if agreement.correlation is None or agreement.low is None:
                return 0
            error = (agreement.correlation - agreement.low) / STANDARD_ERRORS
            return (LEAST_CORRELATION - agreement.low) / error
        rates, day_before = thumbs_now_and_the_day_before(window, now)
        if not rates or of_thumbs(rates, day_before, self._margin, USUAL_MINIMUM_N).met:
            return None
        return (rates.value - self._margin) / sqrt(rates.binomial_variance)

    def _of_score(self, step: int) -> float | None:
        score = self._score(step)
        if score.verdict in ("noWorse", "better"):
            return None
        if score.surely_uneven:
            return REACH - 2  # It must fall back to where one look would not show it.
        gap = score.difference
        return (-gap.low - self._margin) / ((gap.high - gap.low) / 2 / REACH) if gap else 0

    def _score(self, step: int) -> ComparedScore:
        return compared_score(self._run, *self._so_far(step))

    def _so_far(self, step: int) -> tuple[Answers, Answers]:
        end = self._first + int(self._n[:, step].sum())
        return self._answers.taking(slice(self._first, end)), self._answers.taking(slice(end))

    def _next_look(self, step: int, errors_away: float) -> int:
        # New answers by a part p move an estimate by about the root of p standard errors.
        growth = min((max(errors_away, 0) / MOVES_BY_AT_MOST) ** 2, MOST_GROWTH)
        return min(int(side.searchsorted(side[step] * (1 + growth), "right")) for side in self._n)
