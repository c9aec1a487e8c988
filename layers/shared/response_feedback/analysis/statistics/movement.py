"""A rate's ordinary movement, and how far a stretch of time stands above it.

See docs/statistics.md.
"""

from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from math import log
from statistics import median
from typing import NamedTuple

from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.statistics.two_rates import Side, TwoRates

# A day's own rate has a variance of at least this times p(1 - p). At 20%, that is 2 points.
# Ten weeks measure it only roughly, and too low a figure raises false alarms.
LEAST_BETWEEN_DAYS = 0.0025
LEAST_PAIRS = 14
MEDIAN_SQUARED_Z = 0.455
OUTLYING_SQUARED_Z = 9
LEAST_RATE = 0.002  # Keeps a variance above 0.


class Excess(NamedTuple):
    """Some thumbs, by their weight: how many were downs, and how many usually would be."""

    size: float = 0
    hits: float = 0
    usual_hits: float = 0

    @classmethod
    def total(cls, parts: Iterable["Excess"]) -> "Excess":
        return cls(*map(sum, zip(*parts, strict=True)))

    def plus(self, other: "Excess") -> "Excess":
        return Excess(self[0] + other[0], self[1] + other[1], self[2] + other[2])

    def less(self, other: "Excess") -> "Excess":
        return Excess(self[0] - other[0], self[1] - other[1], self[2] - other[2])

    @property
    def rate(self) -> float:
        return within_bounds(self.hits / self.size)

    @property
    def usual_rate(self) -> float:
        return within_bounds(self.usual_hits / self.size)

    @property
    def gap(self) -> float:
        return (self.hits - self.usual_hits) / self.size

    @property
    def deviance(self) -> float:
        """Twice the log of how much likelier they are at their own rate. 0 unless it is worse."""
        if self.size < 1 or self.gap <= 0:
            return 0
        rate, usual = self.rate, self.usual_rate
        odds = rate * log(rate / usual) + (1 - rate) * log((1 - rate) / (1 - usual))
        return 2 * self.size * odds


class Noise(NamedTuple):
    design_effect: float  # How many thumbs are as precise as one independent thumb.
    between_days: float

    def variance(self, rate: float, size: float, days: float) -> float:
        return rate * (1 - rate) * (self.design_effect / size + self.between_days / days)

    def added_to(self, comparison: TwoRates, *days: float) -> TwoRates:
        """However many thumbs a side has, it has only so many days."""

        def loosened(side: Side, its_days: float) -> Side:
            spread = 1 / side.effective_n + self.between_days / its_days
            return side._replace(effective_n=1 / spread)

        return TwoRates(*map(loosened, comparison, days))


def within_bounds(rate: float) -> float:
    return min(max(rate, LEAST_RATE), 1 - LEAST_RATE)


def noise_in(days: Mapping[date, Share]) -> Noise:
    """From days a week apart, so that neither weekends nor a slow drift count as movement."""
    size = sum(day.n for day in days.values())
    if not size:
        return Noise(1, LEAST_BETWEEN_DAYS)
    rate = within_bounds(sum(day.hits for day in days.values()) / size)
    binomial = rate * (1 - rate)
    by_user = sum(day.squared_influences * day.n**2 for day in days.values())
    design_effect = max(by_user / (binomial * size), 1)
    # Each pair's squared difference, and the part of it that sampling would give.
    pairs = [
        (
            (day.value - other.value) ** 2 / (2 * binomial),
            design_effect * (1 / day.n + 1 / other.n) / 2,
        )
        for when, day in days.items()
        if (other := days.get(when - timedelta(weeks=1)))
    ]
    if len(pairs) < LEAST_PAIRS:
        return Noise(design_effect, LEAST_BETWEEN_DAYS)
    # A first estimate that a few bad days cannot move, so that those can be left out.
    rough = median(seen / MEDIAN_SQUARED_Z - chance for seen, chance in pairs)
    scale = max(rough, LEAST_BETWEEN_DAYS)
    ordinary = [
        (seen - chance, (chance + scale) ** -2)
        for seen, chance in pairs
        if seen < OUTLYING_SQUARED_Z * (chance + scale)
    ]
    between_days = sum(more * weight for more, weight in ordinary) / sum(w for _, w in ordinary)
    return Noise(design_effect, max(between_days, LEAST_BETWEEN_DAYS))
