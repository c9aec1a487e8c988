"""An oracle for a plain rate: the engine's sums by user, made again in plain Python."""

from collections.abc import Mapping
from math import fsum

from response_feedback.analysis.statistics.intervals import Interval, Share, raw_difference


class DownRate(Share):
    """A share that is worked out from each user's ups and downs."""

    def __init__(self, by_user: Mapping[str, tuple[int, int]]) -> None:
        n = sum(map(sum, by_user.values()))
        self.down = sum(downs for _, downs in by_user.values())
        self.influences = {
            user: (downs - self.down / n * (ups + downs)) / (n - ups - downs)
            for user, (ups, downs) in by_user.items()
            if len(by_user) > 1
        }
        squared_sizes = sum(sum(tally) ** 2 for tally in by_user.values())
        squared_influences = fsum(influence**2 for influence in self.influences.values())
        super().__init__(len(by_user), n, self.down, squared_sizes, squared_influences)


def difference(arm: DownRate, reference: DownRate, comparisons: int) -> Interval:
    return raw_difference(arm, reference, _shared_influence(arm, reference), comparisons)


def _shared_influence(arm: DownRate, reference: DownRate) -> float:
    return sum(
        influence * reference.influences.get(user, 0.0)
        for user, influence in arm.influences.items()
    )
