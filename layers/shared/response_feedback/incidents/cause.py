"""Name the series that best explains the extra downs. docs/statistics.md has the method.

Each series in turn is supposed to be the only one that got worse, from the hour that suits it best.
Its score is its binomial deviance. The thresholds were chosen for that page's simulations.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from math import sqrt
from typing import NamedTuple

from response_feedback.analysis.dimensions import RELEASE
from response_feedback.analysis.statistics.movement import Excess
from response_feedback.incidents.evidence import Cell
from response_feedback.incidents.expected import Expected
from response_feedback.incidents.series import (
    OVERALL,
    TOOLS_FAILED,
    Series,
    is_watched,
)

LEAST_SIZE, LEAST_OVERLAP = 10, 4
SAME_HOURS = 6
# Scores are on the scale of a squared z.
BEATS_EVERYWHERE_BY, TIED_WITHIN, SURELY_WORSE = 2.5, 2.0, 14.0
WORSE_THAN_BESIDE_Z, STANDS_OUT_Z, STANDS_OUT_GAP = 1.645, 4.5, 0.1
REST_IS_WORSE, REST_PART = 5.0, 0.25  # A score, and a part of the suspect's own rise.
MOSTLY = 2 / 3
TOOLS_EXPLAIN = 0.8  # Of the best arm's score, where tool errors gather in that arm.
GATHERS_BY = 4
MOST_ALIKE = 2


class Suspect(NamedTuple):
    series: Series
    age: int  # Of the first hour in which it was worse.
    score: float


class Contrast(NamedTuple):
    age: int  # Of the oldest hour in it.
    gap: float
    z: float


class Explanation(NamedTuple):
    """`suspect` is overall if no one series explains the drop."""

    suspect: Suspect
    alike: Sequence[Series] = ()
    gathered_in: Series | None = None  # The arm that has the tool errors.


class Inquiry:
    def __init__(self, recent: Sequence[Cell], expected: Expected, design_effect: float) -> None:
        self.expected = expected
        self._cells, self._design_effect = recent, design_effect
        ages = range(max(cell.age for cell in recent) + 1)
        hourly: dict[Series, list[Excess]] = defaultdict(lambda: [Excess() for _ in ages])
        large = {one for one, size in expected.recent_sizes.items() if size >= LEAST_SIZE}
        for cell in recent:
            excess = Excess(cell.size, cell.hits, cell.size * expected.rate_of(cell))
            for series in (OVERALL, *(arm for arm in cell.arms if arm in large)):
                hourly[series][cell.age] = hourly[series][cell.age].plus(excess)
        self._hourly = dict(hourly)
        self._since = {one: list(accumulate(hours, Excess.plus)) for one, hours in hourly.items()}
        self._everywhere = self._at_its_worst(OVERALL)
        order = [arm.dimension for arm in recent[0].arms]
        arms = (one for one in self._since if one.arm and is_watched(one))
        self._suspects = [
            self._at_its_worst(one)
            for one in sorted(arms, key=lambda one: (order.index(one.dimension), one.arm))
        ]

    def since(self, series: Series, age: int) -> Excess:
        totals = self._since.get(series, [Excess()])
        return totals[min(age, len(totals) - 1)]

    @property
    def any_part_got_worse(self) -> bool:
        return any(one.score > SURELY_WORSE for one in (self._everywhere, *self._suspects))

    def explanation(self) -> Explanation:
        likelier = [one for one in self._suspects if self._beats_everywhere(one)]
        return self._of(likelier) or self.what_stands_out() or Explanation(self._everywhere)

    def what_stands_out(self) -> Explanation | None:
        """Far worse than what ran beside it, even if that has got worse too."""
        found = []
        for series, *_ in self._suspects:
            best = max(self._contrasts(series), key=lambda one: one.z, default=None)
            if best and best.z > STANDS_OUT_Z:
                suspect = self._at_its_worst(series, within=best.age)
                if (
                    suspect.score
                    and min(best.gap, self.since(series, suspect.age).gap) > STANDS_OUT_GAP
                ):
                    found.append(suspect._replace(score=best.z**2))
        return self._of(found)

    def _of(self, suspects: Sequence[Suspect]) -> Explanation | None:
        if not suspects:
            return None
        best = max(suspects, key=_score)
        for tools in (one for one in suspects if one.series == TOOLS_FAILED):
            gathering = [one for one in suspects if self._gather_in(one.series, tools.age)]
            if tools is best or (best in gathering and tools.score >= TOOLS_EXPLAIN * best.score):
                arm = max(gathering, key=_score, default=None)
                return Explanation(tools, gathered_in=arm and arm.series)
        alike = [
            one.series
            for one in suspects
            if one is not best
            and one.score > best.score - TIED_WITHIN
            and self._part_of(best.series, best.age, that_is_in=one.series) > MOSTLY
        ]
        return Explanation(best, alike[:MOST_ALIKE])

    def _at_its_worst(self, series: Series, within: int | None = None) -> Suspect:
        totals = self._since[series][: None if within is None else within + 1]
        has_a_past = series in self.expected.effects
        if series == TOOLS_FAILED and self.expected.tool_errors_jumped:
            # The few that came before the jump were rated badly too, as they always are.
            totals, has_a_past = totals[: self._age_of_the_jump() + 1], False
        usual_size = self.expected.usual_sizes[series if has_a_past else OVERALL]
        each_hour = (
            Suspect(series, age, one.deviance / self._design_effect / (1 + one.size / usual_size))
            for age, one in enumerate(totals)
        )
        return max(each_hour, key=_score)

    def _age_of_the_jump(self) -> int:
        usual_share, _ = self.expected.shares_of(TOOLS_FAILED)
        jumps = [
            Excess(whole.size, errors.size, whole.size * usual_share).deviance
            for errors, whole in zip(self._since[TOOLS_FAILED], self._since[OVERALL], strict=True)
        ]
        return jumps.index(max(jumps))

    def _beats_everywhere(self, suspect: Suspect) -> bool:
        lead = suspect.score - self._everywhere.score
        if suspect.series == TOOLS_FAILED and self.expected.tool_errors_jumped:
            return lead > -TIED_WITHIN  # Even if every answer has them.
        own = self.since(suspect.series, suspect.age)
        rest = self.since(OVERALL, suspect.age).less(own)
        if lead <= BEATS_EVERYWHERE_BY or rest.size < LEAST_SIZE:
            return False
        if rest.deviance / self._design_effect > REST_IS_WORSE and rest.gap > REST_PART * own.gap:
            return False
        if suspect.series.dimension != RELEASE:
            return True
        since_then = (
            one for one in self._contrasts(suspect.series) if one.age < suspect.age + SAME_HOURS
        )
        return any(one.z > WORSE_THAN_BESIDE_Z for one in list(since_then)[-1:])

    def _contrasts(self, series: Series) -> Iterator[Contrast]:
        """With the rest in the same few hours, going back in time, by Mantel and Haenszel."""
        own, whole = self._hourly[series], self._hourly[OVERALL]
        *later, first = (age for age, one in enumerate(own) if one.size)
        # In its first hour, what it replaced ran before it, and not beside it.
        end = first if later else first + 1
        overlap = gaps = 0.0
        for newest in range(0, end, SAME_HOURS):
            hours = slice(newest, min(newest + SAME_HOURS, end))
            of_suspect = Excess.total(own[hours])
            rest = Excess.total(whole[hours]).less(of_suspect)
            if of_suspect.size and rest.size > 1e-9:
                weight = of_suspect.size * rest.size / (of_suspect.size + rest.size)
                overlap, gaps = overlap + weight, gaps + weight * (of_suspect.gap - rest.gap)
                if overlap >= LEAST_OVERLAP:
                    age = hours.stop - 1
                    rates = (self.since(one, age).rate for one in (series, OVERALL))
                    spread = max(rate * (1 - rate) for rate in rates) * self._design_effect
                    yield Contrast(age, gaps / overlap, gaps / sqrt(spread * overlap))

    def _gather_in(self, series: Series, age: int) -> bool:
        """Whether most tool errors are in it, and far more often than elsewhere."""
        of_errors = self._part_of(TOOLS_FAILED, age, that_is_in=series)
        of_all = self.since(series, age).size / self.since(OVERALL, age).size
        is_denser = of_errors * (1 - of_all) > GATHERS_BY * (1 - of_errors) * of_all
        return series != TOOLS_FAILED and of_errors > MOSTLY and is_denser

    def _part_of(self, series: Series, age: int, that_is_in: Series) -> float:
        own = [cell for cell in self._cells if cell.age <= age and series in cell.arms]
        shared = sum(cell.size for cell in own if that_is_in in cell.arms)
        return shared / sum(cell.size for cell in own) if own else 0


def _score(suspect: Suspect) -> float:
    return round(suspect.score, 6)  # So that the order of a sum cannot break a tie.
