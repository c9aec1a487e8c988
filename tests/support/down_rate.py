"""An oracle for a plain rate: the engine's sums by user, made again without the engine."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from itertools import chain

import numpy as np

from benchmarks.verdicts.oracle.sums import influences, share
from response_feedback.analysis.statistics.intervals import Interval, Share, raw_difference


class DownRate(Share):
    """A share that is worked out from each user's ups and downs."""

    def __init__(self, by_user: Mapping[Hashable, tuple[int, int]]) -> None:
        ups, downs = np.fromiter(chain(*by_user.values()), np.int64).reshape(-1, 2).T
        self.names, self._tallies = by_user.keys(), (ups + downs, downs)
        super().__init__(**vars(share(*self._tallies)))

    @cached_property
    def influences(self) -> dict[Hashable, float]:
        return dict(zip(self.names, influences(*self._tallies).tolist(), strict=True))


def difference(arm: DownRate, reference: DownRate, comparisons: int) -> Interval:
    return raw_difference(arm, reference, _shared_influence(arm, reference), comparisons)


def _shared_influence(arm: DownRate, reference: DownRate) -> float:
    in_both = arm.names & reference.names
    return sum(arm.influences[user] * reference.influences[user] for user in in_both)
