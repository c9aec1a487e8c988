"""The comparison and its confidence sequence, against other people's implementations."""

import random
from math import sqrt

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import integrate, stats

from benchmarks.raters import leaning
from response_feedback.analysis.statistics import comparison
from response_feedback.analysis.statistics.any_time import interval_at_any_time, standard_errors
from response_feedback.analysis.statistics.student_t import critical_t
from response_feedback.analysis.strata import add_users


def compare(*arms):
    return comparison.compare(*map(comparison.Raters, arms))


def one_each(name, ups, downs):
    return {f"{name}-{n}": (1, 0) if n < ups else (0, 1) for n in range(ups + downs)}


@pytest.mark.parametrize("seed", range(5))
def test_it_is_a_weighted_regression_with_a_term_for_each_stratum_clustered_by_user(seed):
    rng, rows, arms = random.Random(seed), [], [{}, {}]
    for user in range(300):
        own_rate, usual_arm, thumbs = rng.random() ** 2, rng.randrange(2), rng.choice([1, 3, 9, 40])
        for _ in range(thumbs):
            arm = usual_arm if rng.random() < 0.9 else 1 - usual_arm
            stratum, down = rng.randrange(3 + arm) % 3, int(rng.random() < own_rate)
            add_users(arms[arm].setdefault((stratum,), {}), {str(user): (1 - down, down)})
            rows.append((down, min(5 / thumbs, 1), user, arm, *(stratum == s for s in range(3))))
    down, weight, user, *terms = np.array(rows, dtype=float).T
    fit = sm.WLS(down, np.array(terms).T, weights=weight).fit(
        cov_type="cluster", cov_kwds={"groups": user.astype(int), "use_correction": False}
    )

    found = compare(arms[1], arms[0])

    users = min(side.effective_users for side in found)
    variance = sum(side.rate * (1 - side.rate) / side.effective_n for side in found)
    assert found.value == pytest.approx(fit.params[0])
    assert variance == pytest.approx(fit.bse[0] ** 2 * users / (users - 1), rel=0.006)


def test_strata_are_pooled_as_mantel_and_haenszel_pool_them():
    arm = {("easy",): one_each("a", 72, 8), ("hard",): one_each("b", 10, 10)}
    reference = {("easy",): one_each("c", 20, 0), ("hard",): one_each("d", 30, 10)}
    easy, hard = 80 * 20 / 100, 20 * 40 / 60
    expected = (easy * 0.1 + hard * 0.25) / (easy + hard)
    assert compare(arm | {("own",): one_each("e", 0, 99)}, reference).value == pytest.approx(
        expected
    )


def test_many_strata_of_few_users_do_not_make_false_verdicts():
    def is_false(rng):
        arms = [{}, {}]
        for user in range(300):
            own_rate = leaning(rng, 0.2)
            downs = sum(rng.random() < own_rate for _ in range(10))
            rng.choice(arms).setdefault((rng.randrange(200),), {})[str(user)] = 10 - downs, downs
        _, low, high = compare(*arms).interval(0.05)
        return not low <= 0 <= high

    assert sum(is_false(random.Random(seed)) for seed in range(300)) <= 0.06 * 300


def test_a_user_has_one_weight_in_both_arms():
    small = one_each("a", 10, 0) | {"harsh": (0, 10)}
    large = one_each("b", 90, 0) | {"harsh": (0, 90)}
    assert compare({(): small}, {(): large}).value == 0


def test_a_few_users_who_never_complain_prove_little_however_much_they_rate():
    content = {f"fan-{n}": (200, 0) for n in range(5)}
    assert compare({(): content}, {(): one_each("b", 800, 200)}).interval(0.05).high > 0.05


def test_the_boundary_is_the_published_one():
    """confseq (Howard and others) publishes 30.35209 for a sum at v = 100, tuned to 100."""
    assert standard_errors(100, tightest_at=100) * sqrt(100) == pytest.approx(30.35209, abs=1e-5)


@pytest.mark.parametrize("n", [40, 1000, 50_000])
def test_at_the_boundary_the_mixture_of_likelihood_ratios_reaches_one_over_alpha(n):
    spread, total = 126.0056, standard_errors(n) * sqrt(n)  # confseq's 12.60056, at ten times v.

    def ratio(mean):
        return np.exp(mean * total - n * mean**2 / 2) * stats.norm.pdf(mean, scale=spread**-0.5)

    assert integrate.quad(ratio, -2, 2, points=[total / n])[0] == pytest.approx(20, rel=1e-4)


def test_with_many_thumbs_the_interval_is_that_many_standard_errors():
    found = compare({(): one_each("a", 8000, 2000)}, {(): one_each("b", 8000, 2000)})
    reach = standard_errors(20_000) * sqrt(2 * 0.16 / 10_000)
    assert interval_at_any_time(found) == pytest.approx((0, -reach, reach), rel=0.02)


@pytest.mark.parametrize("degrees", [1, 4, 99, 100, 2000])
def test_t_holds_far_into_the_tail(degrees):
    assert critical_t(1e-5, degrees) == pytest.approx(stats.t.isf(5e-6, degrees), rel=1e-4)
