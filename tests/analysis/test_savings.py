"""Dollars that can be quoted."""

import pytest
from numpy.random import default_rng

from benchmarks.verdicts import untidy
from tests.support.answers import (
    codes,
    decided_on,
    given,
    share,
    verdicts_on,
)
from tests.support.simulated import decision_after

WEEK = range(1, 8)
CONTROL = given("a", 100, days=WEEK, down=0.2)


def test_an_arm_with_many_unknown_costs_claims_no_saving():
    answers = CONTROL + given("b", 100, days=WEEK, down=0.2, cost_usd=share(0.4, None, 0.02))
    for verdict in verdicts_on(answers):
        assert (verdict.saving, codes(verdict), "saves" in verdict.sentence) == (
            None,
            ["unpriced"],
            False,
        )
        said = "280 of 700 against 0 of 700. The known spend is $8.40 against $35.00."
        assert verdict.warnings[0].sentence.endswith(said)


def test_a_twentieth_of_unknown_costs_is_allowed():
    answers = CONTROL + given("b", 100, days=WEEK, down=0.2, cost_usd=share(0.05, None, 0.02))
    assert [one.saving.per_answer_usd for one in verdicts_on(answers)] == [0.03, 0.03]


def test_what_failures_cost_is_borne_by_the_answers_that_succeeded():
    good = given("b", 80, days=WEEK, down=0.2, cost_usd=0.02)
    decision = decided_on(
        CONTROL + good + given("b", 20, days=WEEK, outcome="error", cost_usd=0.02)
    )
    assert decision.saving.per_answer_usd == 0.05 - 0.025


@pytest.mark.parametrize("days", [WEEK, range(1, 4)])
def test_a_smoke_test_weeks_before_does_not_slow_the_pace(days):
    answers = CONTROL + given("b", 100, days=days, down=0.2, cost_usd=0.02)
    for verdict in verdicts_on(answers + given("b", 1, days=[35], cost_usd=0.02)):
        assert (verdict.saving.per_month_usd, verdict.saving.per_month_if_all_usd) == (90, 180)


def test_the_pace_is_that_of_the_last_seven_whole_days():
    cheap = {"down": 0.2, "cost_usd": 0.02}
    answers = [
        *given("a", 100, days=range(21), down=0.2),
        *given("b", 10, days=[0, *range(8, 21)], **cheap),
        *given("b", 100, days=WEEK, **cheap),
    ]
    assert decided_on(answers).saving.per_month_usd == 90


def test_finishing_never_saves_less_than_the_present_share():
    """The candidate saves on its usual work, and is dearer on control's."""
    plan = [
        ("a", "none", 20, 0.05),
        ("b", "none", 200, 0.01),
        ("a", "full", 200, 0.1),
        ("b", "full", 20, 0.12),
    ]
    answers = [
        answer
        for arm, kind, n, usd in plan
        for answer in given(arm, n, days=WEEK, down=0.2, turn_class=kind, cost_usd=usd)
    ]
    saving = decided_on(answers, "model").saving
    assert (saving.per_month_usd, saving.per_month_if_all_usd) == (228, None)


def test_a_saving_that_could_be_chance_is_not_claimed():
    costs = share(0.02, 2.0, 0.005)
    for verdict in verdicts_on(CONTROL + given("b", 100, days=WEEK, down=0.2, cost_usd=costs)):
        saving = verdict.saving
        assert saving.low < 0 < saving.per_answer_usd < saving.high
        assert (saving.per_month_usd, saving.per_month_if_all_usd) == (None, None)
        assert ("is not clearly cheaper" in verdict.sentence, "saves" in verdict.sentence) == (
            True,
            False,
        )


def test_the_interval_is_by_user():
    def width(people):
        answers = [
            answer
            for n in range(people)
            for answer in given("b", 400 // people, user=-1 - n, cost_usd=0.01 + 0.02 * (n % 2))
        ]
        saving = decided_on(CONTROL + answers).saving
        return saving.high - saving.low

    of_many = width(400)
    assert of_many == pytest.approx(2 * 1.966 * 0.01 / 400**0.5, rel=0.01)
    assert width(10) > 6 * of_many


def test_the_interval_covers_the_truth_with_lognormal_costs():
    saving = decision_after(7, untidy.uneven_costs(default_rng(0))).saving
    assert saving.low <= untidy.TRUE_SAVING_USD <= saving.high


@pytest.mark.parametrize(
    ("dimension", "mixed", "warned"),
    [("model", 0.1, ["mixedModels"]), ("model", 0.05, []), ("variant", 0.1, [])],
)
def test_answers_that_fell_back_to_another_model_are_a_warning(dimension, mixed, warned):
    fell_back = given("a", 100, days=WEEK, down=0.2, several_models=share(mixed))
    answers = fell_back + given("b", 100, days=WEEK, down=0.2, cost_usd=0.02)
    assert [codes(one) for one in verdicts_on(answers, dimension)] == [warned, warned]
