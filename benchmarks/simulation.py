"""Do the raw comparison's intervals and verdicts hold? Seeded simulations of synthetic users."""

import sys
from collections.abc import Callable, Hashable
from concurrent.futures import Executor
from itertools import count
from typing import NamedTuple

import numpy as np

from benchmarks.raters import Floats, ThumbsPerUser, geometric, heavy_tail, leanings
from benchmarks.timed_pool import timed_pool
from response_feedback.analysis.statistics.intervals import Verdict, verdict

# The same sums as the engine's, which a test holds them to, and much quicker for so few thumbs.
from tests.support.down_rate import DownRate, difference

MARGIN = 0.05
RUNS = 10_000

SHAPES: dict[str, ThumbsPerUser] = {
    "geometric, mean 2": geometric(2),
    "geometric, mean 8": geometric(8),
    "heavy tail": heavy_tail,
}

ByUser = dict[Hashable, tuple[int, int]]  # Each user has their ups and their downs.


class Simulation:
    def __init__(self, thumbs_per_user: ThumbsPerUser, runs: int, seed: int = 0) -> None:
        self._rng = np.random.default_rng(seed)
        self._thumbs_per_user = thumbs_per_user
        self._runs = runs

    def coverage(self, users: int, rate: float) -> float:
        def covers() -> bool:
            interval = DownRate(self._arm(users, rate)).interval()
            return interval.low <= rate <= interval.high

        return self._share(covers)

    def false_alarms(self, users: int, *, shared: bool) -> float:
        """Four arms that are all 20% down. `shared` has the same users rate in each."""

        def alarms() -> bool:
            if shared:
                own_rates = leanings(self._rng, np.full(users, 0.2))
                arms = [self._thumbs(own_rates) for _ in range(4)]
            else:
                arms = [self._arm(users, 0.2, first_user=users * place) for place in range(4)]
            reference, *others = sorted(map(DownRate, arms), key=lambda rate: -rate.n)
            return any(_verdict(arm, reference, 3) in ("worse", "better") for arm in others)

        return self._share(alarms)

    def power(self) -> float:
        """Two arms of 250 users, 30% against 20% down."""

        def found() -> bool:
            arm, reference = self._arm(250, 0.3), self._arm(250, 0.2, first_user=250)
            return _verdict(DownRate(arm), DownRate(reference)) == "worse"

        return self._share(found)

    def swayed_by_one_user(self) -> float:
        """One user adds 200 downs to an arm of 100 users who are as content as elsewhere."""

        def swayed() -> bool:
            arm, reference = self._arm(100, 0.2), self._arm(400, 0.2, first_user=100)
            arm["annoyed"] = 0, 200
            return _verdict(DownRate(arm), DownRate(reference)) == "worse"

        return self._share(swayed)

    def _share(self, trial: Callable[[], bool]) -> float:
        return sum(trial() for _ in range(self._runs)) / self._runs

    def _arm(self, users: int, rate: float, first_user: int = 0) -> ByUser:
        return self._thumbs(leanings(self._rng, np.full(users, rate)), first_user)

    def _thumbs(self, own_rates: Floats, first_user: int = 0) -> ByUser:
        n = self._thumbs_per_user(self._rng, len(own_rates))
        downs = self._rng.binomial(n, own_rates)
        tallies = zip((n - downs).tolist(), downs.tolist(), strict=True)
        return dict(zip(count(first_user), tallies))


def _verdict(arm: DownRate, reference: DownRate, comparisons: int = 1) -> Verdict:
    return verdict(difference(arm, reference, comparisons), MARGIN)


class Measure(NamedTuple):
    name: str
    share: Callable[[Simulation], float]
    at_least: float = 0
    at_most: float = 1


MEASURES = (
    Measure("Coverage, 30 users, 5% down", lambda s: s.coverage(30, 0.05), at_least=0.93),
    Measure("Coverage, 30 users, 20% down", lambda s: s.coverage(30, 0.2), at_least=0.93),
    Measure("Coverage, 30 users, 50% down", lambda s: s.coverage(30, 0.5), at_least=0.93),
    Measure("Coverage, 250 users, 20% down", lambda s: s.coverage(250, 0.2), at_least=0.93),
    Measure(
        "False verdict, four arms of 30 users",
        lambda s: s.false_alarms(30, shared=False),
        at_most=0.06,
    ),
    Measure(
        "False verdict, four arms of 150 users",
        lambda s: s.false_alarms(150, shared=False),
        at_most=0.06,
    ),
    Measure(
        "False verdict, 100 users in all four arms",
        lambda s: s.false_alarms(100, shared=True),
        at_most=0.06,
    ),
    Measure("Finds 30% against 20%, 250 users each", Simulation.power, at_least=0.8),
    Measure("One user's 200 downs make an arm worse", Simulation.swayed_by_one_user, at_most=0.001),
)


def measured(row: int, shape: str, runs: int = RUNS) -> float:
    return MEASURES[row].share(Simulation(SHAPES[shape], runs))


def print_table(pool: Executor) -> bool:
    """The result says whether every target was met."""
    print(f"| Share of {RUNS:,} runs | {' | '.join(SHAPES)} |\n|---|{'---|' * len(SHAPES)}")
    rows = [pool.map(measured, [row] * len(SHAPES), SHAPES) for row in range(len(MEASURES))]
    any_missed = False
    for (name, _, at_least, at_most), shares in zip(MEASURES, rows, strict=True):
        cells = []
        for shape, share in zip(SHAPES.values(), shares, strict=True):
            # No level is promised for a heavy tail. The findings cap each user's weight for that.
            is_missed = shape is not heavy_tail and not at_least <= share <= at_most
            any_missed |= is_missed
            cells.append(f"{share:.1%}" + ", MISSED" * is_missed)
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return not any_missed


if __name__ == "__main__":
    with timed_pool() as workers:
        are_met = print_table(workers)
    sys.exit(not are_met)
