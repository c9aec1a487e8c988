"""Say whether a guardrail could be breached at a step, or is sure to hold the run up.

Plain sums rule out most steps. At the others, the product judges that one guardrail, and the
further it is from its threshold, the more steps go by before it is judged again.
"""

from collections import defaultdict
from collections.abc import Callable
from datetime import datetime
from math import log
from typing import NamedTuple

import numpy as np

from benchmarks.raters import Flags, Floats, Ints
from benchmarks.verdicts.answers import HOUR, Answers
from benchmarks.verdicts.judging import guarding, judged, sides_of
from benchmarks.verdicts.oracle.guardrails import Column, capped_weights, column_of
from benchmarks.verdicts.traffic import EVERY
from response_feedback.analysis.dimensions import MARKED_ARM
from response_feedback.analysis.guardrails import Guardrail, rates_that_look_worse
from response_feedback.analysis.measures import Measure
from response_feedback.analysis.statistics.intervals import ALPHA, Interval
from response_feedback.rollouts.check import recent_stretches
from response_feedback.rollouts.run import Run
from response_feedback.settings import USUAL_MINIMUM_N

# A breach needs about 2.9 standard errors over the run, and over 4.2 in recent hours.
WHOLE_RUN, RECENT = 2.0, 3.6
# A figure is looked at again before a move of so many standard deviations could change the run.
MOVES_BY_AT_MOST = 7
MOST_GROWTH = 0.2  # It is also looked at again once a side has had this part more answers.


class _Stretch(NamedTuple):
    """One guardrail over the whole window, or over its last steps."""

    measure: Measure
    steps: int | None
    alpha: float
    error: Floats  # This is the standard error at each step, were the answers independent.


class GuardrailScreen:
    def __init__(self, run: Run, answers: Answers, step: Ints, window: tuple[datetime, datetime]):
        """`step` has the first step that sees each answer, counted from the window's start."""
        self._answers, steps = answers, (window[1] - window[0]) // EVERY + 1
        measures, self._margins = guarding(run)
        cell = step + steps * answers.arms[MARKED_ARM.name].holds("control")

        def so_far(parts: Flags | Floats | None) -> Floats:
            return np.bincount(cell, parts, 2 * steps).reshape(2, -1).cumsum(axis=1, dtype=float)

        self.n = so_far(None)  # The candidate's row comes first.
        self._seen = self.n.sum(axis=0).astype(np.int64).tolist()
        self._stretches: list[_Stretch] = []
        self._suspects: dict[int, list[int]] = defaultdict(list)
        weight = capped_weights(np.bincount(answers.user))[answers.user]
        recent = recent_stretches(run, window[1] - window[0])
        lengths = [(None, ALPHA), *((hours * HOUR // EVERY, alpha) for hours, alpha in recent)]
        for measure in measures:
            if column := column_of(answers, measure):
                self._add(measure, _sums(column, weight, so_far), lengths)
        self._safe_until = [0] * len(self._stretches)
        self._whole = [one for one in self._stretches if not one.steps]
        self._held_until = 0

    def may_breach(self, step: int) -> bool:
        for number in self._suspects.get(step, ()):
            stretch = self._stretches[number]
            if step < self._safe_until[number] or not (found := self._judged(stretch, step)):
                continue
            if found.status == "breached":
                return True
            if gap := self._beyond(found, self._margins.breach):
                self._safe_until[number] = self._next_look(stretch, step, gap, -gap.low)
        return False

    def holds_it_up(self, step: int, *, needs_proof: bool) -> bool:
        """A keep needs proof, and an advance only that no rate looks worse."""
        if step < self._held_until:
            return True
        for stretch in self._whole:
            found = self._judged(stretch, step)
            if found and (found.lacks_proof if needs_proof else rates_that_look_worse([found])):
                if gap := self._beyond(found, self._margins.proof):
                    away = gap.high if needs_proof and found.is_rate else gap.value
                    self._held_until = self._next_look(stretch, step, gap, away)
                # It is the likeliest to hold the run up next time too.
                self._whole.sort(key=lambda one: one is not stretch)
                return True
        return False

    def _add(self, measure: Measure, sums: Floats, lengths: list[tuple[int | None, float]]) -> None:
        for steps, alpha in lengths:
            within = sums.copy()
            if steps:
                within[..., steps:] -= sums[..., :-steps]
            excess, error = _excess(measure, within, self._margins.breach)
            is_suspect = excess > (RECENT if steps else WHOLE_RUN) * error
            is_suspect[: (steps or 0) + 1] = False
            for step in np.flatnonzero(is_suspect).tolist():
                self._suspects[step].append(len(self._stretches))
            self._stretches.append(_Stretch(measure, steps, alpha, error))

    def _judged(self, stretch: _Stretch, step: int) -> Guardrail | None:
        first = self._seen[step - stretch.steps] if stretch.steps else 0
        sides = sides_of(self._answers.taking(slice(first, self._seen[step])))
        found = judged(sides, [stretch.measure], self._margins, stretch.alpha).guardrails
        return found[0] if found else None

    @staticmethod
    def _beyond(guardrail: Guardrail, margin: float) -> Interval | None:
        """A rate is set against the margin, and a ratio against its limit on the log scale."""
        if (ratio := guardrail.ratio) and ratio.limit:
            ends = (ratio.value, ratio.low, ratio.high)
            return Interval(*(log(max(one, 1e-4) / ratio.limit) for one in ends))
        gap = guardrail.difference
        return Interval(gap.value - margin, gap.low - margin, gap.high - margin) if gap else None

    def _next_look(self, stretch: _Stretch, step: int, gap: Interval, away: float) -> int:
        # New answers by a part p move the estimate by about the root of p standard errors. They
        # also narrow the interval, and bring in other users, which moves it by a part of its width.
        by_chance = (max(away, 0) / MOVES_BY_AT_MOST / stretch.error[step]) ** 2
        growth = min(by_chance, away / max(gap.high - gap.low, 1e-9), MOST_GROWTH)
        n = self.n[:, step]
        # A recent stretch loses as many answers as it gains.
        within = (n - self.n[:, step - stretch.steps]) / 2 if stretch.steps else n
        enough = zip(self.n, n + growth * within, strict=True)
        return min(int(side.searchsorted(most, side="right")) for side, most in enough)


def _sums(column: Column, weight: Floats, so_far: Callable[[Flags | Floats], Floats]) -> Floats:
    """Each sum has a row for each side, and a column for each step."""
    weight = weight * column.counts
    harm = weight * column.harm
    parts = (column.counts, weight, weight * weight, harm, harm * column.harm)
    return np.array([so_far(one) for one in parts])


def _excess(measure: Measure, sums: Floats, margin: float) -> tuple[Floats, Floats]:
    """The candidate passes a breach's threshold by so much, with so large a standard error.

    It takes the answers for independent, which overstates how sure an excess is.
    """
    n, size, squares, harm, squared_harm = sums
    size = size.clip(1e-9)
    mean, per_answer = (harm / size).clip(1e-9), squares.clip(1e-9) / size**2
    if measure.unit:
        spread = (squared_harm / size / mean**2 - 1).clip(1e-6)
        excess = np.log(mean[0] / mean[1]) - log(measure.most_ratio or np.inf)
    else:
        usual = np.maximum(mean[1], 1 / n[1].clip(1))
        # A candidate that is far worse varies more than one at the threshold, which is the one
        # that a breach must rule out.
        spread = np.array([usual + margin, usual]).clip(0, 0.5)
        spread *= 1 - spread
        excess = mean[0] - mean[1] - margin
    has_enough = n.min(axis=0) >= (USUAL_MINIMUM_N if measure.unit else 1)
    return excess * has_enough, np.sqrt((spread * per_answer).sum(axis=0))
