"""The comparison and its confidence sequence, against other people's implementations."""

import json
import random
from contextlib import contextmanager
from dataclasses import astuple
from datetime import date, timedelta
from itertools import combinations
from math import sqrt

import numpy as np
import pytest
from scipy import integrate, stats
from statsmodels.regression.linear_model import WLS

from benchmarks.verdicts.oracle import sums
from response_feedback.analysis.engine import new_engine
from response_feedback.analysis.sql import values
from response_feedback.analysis.statistics.confidence_sequence import (
    confidence_sequence,
    standard_errors,
)
from response_feedback.analysis.statistics.student_t import critical_t
from response_feedback.analysis.sums import pairs
from response_feedback.analysis.sums.shares import shared_influences, shares, thumbs_by_user
from tests.support.down_rate import DownRate


@contextmanager
def engine_with(*arms):
    """Each arm has, for each stratum, each user's ups and downs."""
    lines = [
        json.dumps({"arm": number, "stratum": str(stratum), "rater": user, "hit": is_down})
        for number, arm in enumerate(arms)
        for stratum, by_user in arm.items()
        for user, (ups, downs) in by_user.items()
        for is_down in [False] * ups + [True] * downs
    ]
    with new_engine() as engine:
        path = engine.db.file("thumbs.jsonl", "\n".join(lines).encode())
        engine.table(
            "thumbs", f"SELECT *, dense_rank() OVER (ORDER BY rater) AS person FROM '{path}'"
        )
        yield engine


def compare(*arms):
    with engine_with(*arms) as engine:
        (found,) = pairs.compare(engine, [pairs.Pair("arm = 0", "arm = 1", ["stratum"])])
    return found


def add_thumb(by_user, user, *, is_down):
    ups, downs = by_user.get(user, (0, 0))
    by_user[user] = ups + (not is_down), downs + is_down


def by_the_oracle(arm, reference):
    numbers = {}
    thumbs = [
        (numbers.setdefault(user, len(numbers)), side is arm, stratum, is_down)
        for side in (arm, reference)
        for stratum, by_user in side.items()
        for user, (ups, downs) in by_user.items()
        for is_down in [False] * ups + [True] * downs
    ]
    return sums.compare(sums.Rows(*map(np.array, zip(*thumbs, strict=True)))) if thumbs else None


def untidy_arm(rng):
    """Heavy raters, users in several arms and strata, and perhaps nobody who complains."""
    arm, rate, strata = {}, rng.choice([0, 0.2, 0.6, 1]), rng.sample(range(12), rng.randint(1, 9))
    for _ in range(rng.choice([1, 4, 60, 400])):
        user = f"user-{int(rng.paretovariate(0.4))}"
        add_thumb(arm.setdefault(rng.choice(strata), {}), user, is_down=rng.random() < rate)
    return arm


@pytest.mark.parametrize("seed", range(3))
def test_the_engines_comparisons_are_the_oracles(seed):
    rng = random.Random(seed)
    arms = [untidy_arm(rng) for _ in range(12)]
    chosen = list(combinations(range(len(arms)), 2))  # More than one query takes.
    with engine_with(*arms) as engine:
        asked = [pairs.Pair(f"arm = {a}", f"arm = {b}", ["stratum"]) for a, b in chosen]
        found = list(pairs.compare(engine, asked))

    expected = [by_the_oracle(arms[a], arms[b]) for a, b in chosen]
    assert_the_same(found, expected)


def assert_the_same(found, expected):
    assert {one is None for one in expected} == {True, False}
    for ours, theirs in zip(found, expected, strict=True):
        assert sum(ours or (), ()) == pytest.approx(sum(theirs or (), ()), rel=1e-9)


def test_each_days_comparison_is_the_oracles_on_the_thumbs_so_far():
    rng, days = random.Random(1), [date(2026, 6, 1) + timedelta(days=n) for n in range(60)]
    arms, thumbs, expected = [{}, {}], [], []
    for day in days:
        for _ in range(rng.choice([0, 2, 9])):
            arm, stratum, person = rng.randrange(2), rng.randrange(15), rng.randrange(12)
            thumbs.append((day, arm, stratum, person, rng.random() < 0.3))
            add_thumb(arms[arm].setdefault(stratum, {}), person, is_down=thumbs[-1][-1])
        expected.append(by_the_oracle(*arms))
    with new_engine() as engine:
        engine.table("thumbs", f"FROM {values(thumbs)} AS given(day, arm, stratum, person, hit)")
        found = list(
            pairs.compare_by_day(engine, pairs.Pair("arm = 0", "arm = 1", ["stratum"]), days)
        )
    assert_the_same(found, expected)


def test_each_days_sizes_count_a_returning_person_once():
    days = [date(2026, 6, day) for day in (1, 2, 3, 4)]
    thumbs = [
        (days[1], 0, "a", 1),
        (days[1], 0, "b", 1),
        (days[2], 0, "a", 1),
        (days[3], 1, "c", 1),
    ]
    with new_engine() as engine:
        given = f"{values(thumbs)} AS given(day, arm, stratum, person)"
        engine.table("thumbs", f"SELECT *, false AS hit FROM {given}")
        found = pairs.sizes_by_day(engine, pairs.Pair("arm = 0", "arm = 1", ["stratum"]), days)
    none = (0, 0)
    assert list(found.values()) == [[none, none], [(2, 1), none], [(3, 1), none], [(3, 1), (1, 1)]]


def test_the_engines_rates_are_those_of_each_users_tally():
    rng = random.Random(0)
    arms = [{(): by_user} for _ in range(4) for by_user in untidy_arm(rng).values()]
    rates, chosen = [DownRate(arm[()]) for arm in arms], list(combinations(range(len(arms)), 2))
    with engine_with(*arms) as engine:
        engine.table("by_arm", thumbs_by_user("arm"))
        found = shares(engine, "FROM by_arm")
        influences = shared_influences(engine, "by_arm", found, chosen)

    for number, rate in enumerate(rates):
        assert astuple(found[number]) == pytest.approx(astuple(rate))
    for a, b in chosen:
        products = (
            influence * rates[b].influences.get(user, 0)
            for user, influence in rates[a].influences.items()
        )
        assert influences[a, b] == pytest.approx(sum(products))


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
            add_thumb(arms[arm].setdefault(stratum, {}), str(user), is_down=bool(down))
            rows.append((down, min(5 / thumbs, 1), user, arm, *(stratum == s for s in range(3))))
    down, weight, user, *terms = np.array(rows, dtype=float).T
    fit = WLS(down, np.array(terms).T, weights=weight).fit(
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
    assert confidence_sequence(found) == pytest.approx((0, -reach, reach), rel=0.02)


@pytest.mark.parametrize("degrees", [1, 4, 99, 100, 2000])
def test_t_holds_far_into_the_tail(degrees):
    assert critical_t(1e-5, degrees) == pytest.approx(stats.t.isf(5e-6, degrees), rel=1e-4)
