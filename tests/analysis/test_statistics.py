"""The raw intervals. test_comparison.py holds the engine's sums to those of `DownRate`."""

import random

import numpy as np
import pytest
from scipy import stats
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.proportion import confint_proportions_2indep

from response_feedback.analysis.statistics.intervals import Interval, thumbs_needed, verdict, wilson
from response_feedback.analysis.statistics.student_t import critical_t
from response_feedback.thumbs.counters import Counts
from tests.support.down_rate import DownRate, difference


def some_users(seed, users=40):
    rng = random.Random(seed)
    return {f"user-{n}": Counts(rng.randint(1, 9), rng.choice([0, 0, 1, 8])) for n in range(users)}


def one_thumb_each(name, n, down):
    return DownRate({f"{name}-{i}": Counts(i >= down, i < down) for i in range(n)})


@pytest.mark.parametrize("degrees", [1, 2, 3, 4, 29, 30, 499, 500, 100_000])
@pytest.mark.parametrize("alpha", [0.05, 0.05 / 3, 0.05 / 40])
def test_t_quantiles_match_scipy(degrees, alpha):
    assert critical_t(alpha, degrees) == pytest.approx(stats.t.isf(alpha / 2, degrees), rel=1e-4)


@pytest.mark.parametrize("down", [0, 3, 20, 40])
def test_an_interval_is_scipys_corrected_wilson_on_the_effective_n(down):
    """Forty users who each repeat one opinion five times are worth forty thumbs at most."""
    rate = DownRate({f"user-{n}": Counts(5 * (n >= down), 5 * (n < down)) for n in range(40)})
    assert rate.effective_n == pytest.approx(39 if 0 < down < 40 else 40)

    found = wilson(rate.value, 40, rate.effective_users, 0.05)  # scipy takes whole numbers only.
    level_giving_t = 1 - 2 * stats.norm.sf(stats.t.isf(0.025, 39))
    expected = stats.binomtest(down, 40).proportion_ci(level_giving_t, "wilsoncc")
    assert found[1:] == pytest.approx(tuple(expected))


def test_the_jackknife_matches_refitting_a_regression_without_each_user():
    arms = some_users(1), some_users(2)
    rows = np.array(
        [
            (number, which, is_down)
            for which, arm in enumerate(arms)
            for number, counts in enumerate(arm.values())
            for is_down, times in enumerate(counts)
            for _ in range(times)
        ]
    )

    def fit(kept):
        return OLS(kept[:, 2], np.eye(2)[kept[:, 1]]).fit().params

    moves = np.array([fit(rows) - fit(rows[rows[:, 0] != number]) for number in range(40)])
    for arm, move in zip(map(DownRate, arms), moves.T, strict=True):
        assert list(arm.influences.values()) == pytest.approx(move)
        assert arm.effective_n == pytest.approx(
            arm.value * (1 - arm.value) / (move @ move * 39 / 40)
        )


@pytest.mark.parametrize("comparisons", [1, 3])
def test_with_one_thumb_per_user_a_difference_is_newcombes(comparisons):
    gap = difference(one_thumb_each("a", 3000, 900), one_thumb_each("b", 2000, 400), comparisons)
    expected = confint_proportions_2indep(900, 3000, 400, 2000, "newcomb", alpha=0.05 / comparisons)
    assert gap[1:] == pytest.approx(expected, abs=4e-4)  # The continuity correction.


def test_users_who_rate_in_both_arms_narrow_the_difference():
    users = some_users(1)
    strangers = {f"other-{user}": counts for user, counts in users.items()}
    same, apart = (difference(DownRate(users), DownRate(other), 1) for other in (users, strangers))
    assert same.high - same.low < (apart.high - apart.low) / 2


def test_one_user_says_nothing_about_users_in_general():
    assert DownRate({"only": Counts(0, 200)}).interval() == (1, 0, 1)


def test_a_few_users_who_all_agree_are_not_taken_as_certain():
    content = DownRate({name: Counts(100, 0) for name in "abc"})
    assert verdict(difference(content, one_thumb_each("r", 500, 25), 1), 0.05) == "unclear"


@pytest.mark.parametrize(
    ("low", "high", "expected"),
    [
        (0.01, 0.04, "worse"),
        (-0.2, -0.01, "better"),
        (-0.2, 0.04, "noWorse"),
        (-0.01, 0.05, "unclear"),
    ],
)
def test_verdicts(low, high, expected):
    assert verdict(Interval((low + high) / 2, low, high), 0.05) == expected


@pytest.mark.parametrize(("down", "expected"), [(20, "noWorse"), (27, "worse")])
def test_about_the_thumbs_needed_do_give_a_verdict(down, expected):
    def gap(n):
        return difference(
            one_thumb_each("a", n, n * down // 100), one_thumb_each("b", n, n // 5), 1
        )

    needed = thumbs_needed(gap(100), 0.05, 100, 0)
    sizes = (round(100 + needed * share, -2) for share in (0.6, 1.1))
    assert [verdict(gap(int(n)), 0.05) for n in sizes] == ["unclear", expected]
