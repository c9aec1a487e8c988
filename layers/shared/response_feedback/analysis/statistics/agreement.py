"""Whether a judge's scores follow users' thumbs. See docs/statistics.md.

The threshold comes from 26,919 Chatbot Arena votes, which stand in for thumbs. Three judges had
correlations of 0.31, 0.19 and 0.07 with them. Of 95 real gaps between models they missed 5, 13 and
52, and gave the wrong sign for 0, 2 and 5.

On the same votes, blending scores with thumbs by prediction-powered inference cut the variance by
at most 8%. When unhappy people rated three times as often, its range covered the truth only 61% of
the time. So thumbs only check a judge.
"""

from math import ceil, sqrt
from typing import NamedTuple

from response_feedback.analysis.statistics.intervals import Interval
from response_feedback.analysis.statistics.two_rates import MINIMUM_USERS

LEAST_CORRELATION, STANDARD_ERRORS, LEAST_PAIRS = 0.1, 2, 100
# Until a judge has that many, forecasts take it for a strong one, whose correlation has a standard
# error of this over the root of n.
USUAL_CORRELATION, USUAL_SPREAD = 0.3, 1.2


class Paired(NamedTuple):
    """The answers that have both a thumb and one version of a score."""

    n: int = 0
    users: int = 0
    pools: int = 0
    correlation: float | None = None  # Within the pools. None unless both vary there.
    variance_by_user: float = 0

    @property
    def has_enough(self) -> bool:
        return self.n >= LEAST_PAIRS and self.users >= MINIMUM_USERS

    @property
    def interval(self) -> Interval | None:
        if (value := self.correlation) is None or not self.has_enough:
            return None
        plain = (1 - value**2) ** 2 / max(self.n - self.pools, 1)
        by_user = self.variance_by_user * self.users / (self.users - 1)
        reach = STANDARD_ERRORS * sqrt(max(plain, by_user))
        return Interval(value, max(value - reach, -1), min(value + reach, 1))

    @property
    def is_shown(self) -> bool:
        return bool(self.interval and self.interval.low > LEAST_CORRELATION)

    @property
    def more_needed(self) -> int | None:
        """Roughly how many more pairs would show it. None if it looks too weak for any number."""
        if not self.has_enough:
            usual = (STANDARD_ERRORS * USUAL_SPREAD / (USUAL_CORRELATION - LEAST_CORRELATION)) ** 2
            return max(round(usual) - self.n, 1)
        if not (found := self.interval) or found.value <= LEAST_CORRELATION:
            return None
        narrowing = (found.value - found.low) / (found.value - LEAST_CORRELATION)
        return max(ceil(self.n * (narrowing**2 - 1)), 0)
