"""A few runs of each case. `make bench-statistics` runs enough to hold each to its figure."""

import random
from math import inf

import pytest
from scipy.stats import binom

from benchmarks.verdicts import watching
from benchmarks.verdicts.targets import CASES, run_once

SHARES = [key for key, one in CASES.items() if one.is_share and (one.at_least or one.at_most < inf)]
SLOW = {"tenth": 5, "caught": 10, "equal, rolled back": 15, "equal, kept": 15, "at the margin": 15}


@pytest.mark.parametrize("key", SHARES)
def test_the_verdicts_hold(key):
    case, runs = CASES[key], SLOW.get(key, 30)
    hits = sum(run_once(key, seed) for seed in range(runs))
    # So few runs can fall short by chance, but not by more than they would one time in twenty.
    assert (
        binom.ppf(0.05, runs, case.at_least) <= hits <= binom.ppf(0.95, runs, min(case.at_most, 1))
    )


def test_a_steady_fleet_is_quiet_for_two_months():
    assert watching.false_alarms(random.Random(0), days=60, thumbs_a_day=100) == 0


def test_the_hours_that_the_simulation_skips_hold_no_alarm():
    every, some = (
        list(watching.hours_of_20_to_35(random.Random(0), skips_calm_hours=skips))
        for skips in (False, True)
    )
    assert every == some
    assert set(every) == {False, True}
