"""What each recent thumb's kind of work usually gets, with everything about it held equal."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from response_feedback.analysis.statistics.movement import within_bounds
from response_feedback.incidents.evidence import Cell
from response_feedback.incidents.series import OVERALL, TOOLS_FAILED, Series

PASSES = 3
SHRINKS_BY = 20  # An arm with this many earlier thumbs is given half of its effect.
JUMPED_BY = 2

Sizes = dict[Series, float]


class Expected(NamedTuple):
    """A sum of effects: of the weekday, and of each arm."""

    mean: float
    effects: dict[Series | int, float]
    usual_sizes: Sizes
    recent_sizes: Sizes

    def rate_of(self, cell: Cell) -> float:
        effect = self.effects.get
        return within_bounds(
            self.mean + effect(cell.weekday, 0) + sum(effect(arm, 0) for arm in cell.arms)
        )

    def shares_of(self, series: Series) -> tuple[float, float]:
        """Usually, and recently."""
        usual, recent = (
            one.get(series, 0) / one[OVERALL] for one in (self.usual_sizes, self.recent_sizes)
        )
        return usual, recent

    @property
    def tool_errors_jumped(self) -> bool:
        usual, recent = self.shares_of(TOOLS_FAILED)
        return recent > JUMPED_BY * usual

    def grew_most(self) -> Series:
        """The arm whose larger share added the most downs."""

        def added(series: Series) -> float:
            usual, recent = self.shares_of(series)
            return max(recent - usual, 0) * self.effects.get(series, 0)

        return max((one for one in self.recent_sizes if one.arm), key=added, default=OVERALL)


def expected_from(
    usual: Sequence[Cell], recent: Sequence[Cell], young: Collection[Series]
) -> Expected:
    """A young arm has no effect of its own: it is expected to do as well as the others did."""
    settled = [cell for cell in usual if not any(arm in young for arm in cell.arms)] or usual
    mean = sum(cell.hits for cell in settled) / sum(cell.size for cell in settled)
    left = [cell.hits - mean * cell.size for cell in settled]
    factors = list(zip(*((cell.weekday, *cell.arms) for cell in settled), strict=True))
    effects: dict[Series | int, float] = defaultdict(float)
    for levels in factors * PASSES:
        sizes: dict[Series | int, float] = defaultdict(float)
        sums: dict[Series | int, float] = defaultdict(float)
        for level, cell, hits in zip(levels, settled, left, strict=True):
            sizes[level] += cell.size
            sums[level] += hits
        steps = {
            level: (sums[level] - SHRINKS_BY * effects[level]) / (size + SHRINKS_BY)
            for level, size in sizes.items()
        }
        for level, step in steps.items():
            effects[level] += step
        left = [
            hits - steps[level] * cell.size
            for level, cell, hits in zip(levels, settled, left, strict=True)
        ]
    kept = {level: effect for level, effect in effects.items() if level not in young}
    found = Expected(mean, kept, _sizes(usual), _sizes(recent))
    # More tool errors than usual are a fault, and not a change in the kind of work.
    usual_share, recent_share = found.shares_of(TOOLS_FAILED)
    if recent_share > usual_share and TOOLS_FAILED in kept:
        kept[TOOLS_FAILED] *= usual_share / recent_share
    return found


def _sizes(cells: Sequence[Cell]) -> Sizes:
    sizes: Sizes = defaultdict(float)
    for cell in cells:
        for series in (OVERALL, *cell.arms):
            sizes[series] += cell.size
    return sizes
