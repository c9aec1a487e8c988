"""Name the series that best explains the extra downs. docs/statistics.md has the method.

Each series in turn is supposed to be the only one that got worse, from the hour that suits it best.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from response_feedback.analysis.statistics.movement import Excess
from response_feedback.analysis.watch.evidence import Cell
from response_feedback.analysis.watch.expected import Expected
from response_feedback.analysis.watch.series import OVERALL, TOOLS_FAILED, Series, is_watched

LEAST_SIZE = 10  # Of a series, and of what ran beside it.
# Scores are on the scale of a squared z.
BEATS_EVERYWHERE_BY, TIED_WITHIN, SURELY_WORSE = 2.5, 2.0, 14.0
STANDS_OUT_Z, STANDS_OUT_GAP = 4.5, 0.1
MOSTLY = 2 / 3
TOOLS_EXPLAIN = 0.8  # Of the best arm's score, where tool errors gather in that arm.
GATHERS_BY = 4
MOST_ALIKE = 2


class Suspect(NamedTuple):
    series: Series
    age: int  # Of the first hour in which it was worse.
    score: float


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
        """Far worse than the rest, even if that has got worse too."""
        found = (
            max(self._contrasts(one.series), key=_score, default=None) for one in self._suspects
        )
        return self._of([one for one in found if one and one.score > STANDS_OUT_Z**2])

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

    def _at_its_worst(self, series: Series) -> Suspect:
        sizes = self.expected.usual_sizes
        usual_size = sizes[series if series in self.expected.effects else OVERALL]
        each_hour = (
            Suspect(series, age, one.deviance / self._design_effect / (1 + one.size / usual_size))
            for age, one in enumerate(self._since[series])
        )
        return max(each_hour, key=_score)

    def _beats_everywhere(self, suspect: Suspect) -> bool:
        lead = suspect.score - self._everywhere.score
        if suspect.series == TOOLS_FAILED and self.expected.tool_errors_jumped:
            return lead > -TIED_WITHIN  # Even if every answer has them.
        beside = self.since(OVERALL, suspect.age).less(self.since(suspect.series, suspect.age))
        return lead > BEATS_EVERYWHERE_BY and beside.size >= LEAST_SIZE

    def _contrasts(self, series: Series) -> Iterator[Suspect]:
        for age, (own, whole) in enumerate(
            zip(self._since[series], self._since[OVERALL], strict=True)
        ):
            rest = whole.less(own)
            if min(own.size, rest.size) >= LEAST_SIZE and own.gap > STANDS_OUT_GAP:
                spread = sum(
                    max(one.rate * (1 - one.rate), whole.rate * (1 - whole.rate)) / one.size
                    for one in (own, rest)
                )
                if (gap := own.gap - rest.gap) > STANDS_OUT_GAP:
                    yield Suspect(series, age, gap**2 / (spread * self._design_effect))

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
