"""Arms are compared within the same days, in the decision and in the findings alike."""

import pytest
from hypothesis import given as for_any
from hypothesis import strategies as st
from numpy.random import default_rng
from pydantic.alias_generators import to_snake

from benchmarks.verdicts import untidy
from response_feedback.analysis.statistics.periods import Slot, period_starts
from tests.support.answers import (
    NOW,
    codes,
    decided_on,
    decision_on,
    given,
    rated,
    report_on,
    verdicts_on,
)
from tests.support.simulated import decision_after

EARLY, LATE = range(15, 29), range(1, 15)


def ramp(early_rate, late_rate, harm):
    return (
        given("a", 180, days=EARLY, down=early_rate)
        + given("b", 20, days=EARLY, down=early_rate + harm)
        + given("a", 100, days=LATE, down=late_rate)
        + given("b", 100, days=LATE, down=late_rate + harm)
    )


def test_a_fleet_that_improves_during_a_ramp_does_not_hide_a_worse_arm():
    decision, finding = verdicts_on(ramp(0.4, 0.2, harm=0.05))
    assert (decision.difference.value, finding.difference.value) == (0.05, 0.05)
    assert "keep" not in [look.decision for look in decision.history]
    assert (finding.verdict, finding.reversed_by, codes(decision)) == ("worse", "time", [])
    assert "because the two got their traffic on different days" in finding.sentence


def test_a_fleet_that_worsens_during_a_ramp_is_not_blamed_on_an_equal_arm():
    decision, finding = verdicts_on(ramp(0.2, 0.4, harm=0))
    assert (decision.decision, decision.difference.value, finding.verdict) == ("keep", 0, "noWorse")


@pytest.mark.parametrize(("harm", "change", "wrong"), [(0.05, -0.2, "keep"), (0, 0.2, "rollBack")])
def test_three_steps_and_harsh_weekends_do_not_mislead(harm, change, wrong):
    answers = untidy.ramp(default_rng(0), untidy.THREE_STEPS, harm=harm, change=change)
    choices = [one.decision for one in decision_after(42, answers).history]
    assert (len(choices), wrong in choices) == (42, False)


def test_a_bad_week_that_only_control_saw_is_left_out():
    decision, finding = verdicts_on(
        given("a", 200, days=range(8, 15), down=0.6)
        + given("a", 100, days=range(1, 8), down=0.2)
        + given("b", 100, days=range(1, 8), down=0.32)
    )
    assert (decision.decision, finding.verdict) == ("rollBack", "worse")
    assert decision.left_out == finding.left_out
    assert dict(decision.left_out) == {"candidate": 0, "control": 1400}
    assert codes(decision) == codes(finding) == []


def test_the_day_is_that_of_the_answer_and_not_of_the_thumb():
    old = NOW.replace(day=22)
    answers = rated(400, 0.6, variant="a", answered_at=old) + rated(400, 0.2, variant="a")
    assert decision_on(answers + rated(400, 0.2, variant="b")).difference.value == 0


def test_an_arm_that_replaced_another_is_compared_across_time_and_says_so():
    answers = given("a", 150, days=EARLY, down=0.2) + given("b", 150, days=LATE, down=0.2)
    decision, finding = verdicts_on(answers + given("a", 30, days=[14], down=0.2))
    assert (decision.decision, finding.verdict) == ("keep", "noWorse")
    for verdict in (decision, finding):
        assert (codes(verdict), verdict.left_out.candidate) == (["beforeAfter"], 0)
        assert verdict.sentence.count("time may be the cause") == 1


@pytest.mark.parametrize(
    ("apart", "expected", "warned"),
    [
        (100, ("keep", "noWorse"), []),
        (400, ("keep", "noWorse"), ["leftOut"]),
        (5000, ("wait", "unclear"), ["leftOut"]),
    ],
)
def test_work_that_control_never_did_is_counted_and_can_rule_out_keeping(apart, expected, warned):
    decision, finding = verdicts_on(
        given("a", 3000, down=0.2, turn_class="none")
        + given("b", 1500, down=0.2, turn_class="none", cost_usd=0.01)
        + given("b", apart, down=0.7, turn_class="full", cost_usd=0.01),
        "model",
    )
    assert (decision.decision, finding.verdict) == expected
    assert codes(decision) == codes(finding) == warned
    assert decision.left_out.candidate == finding.left_out.candidate == apart
    assert decision.days_needed is None
    for verdict in (decision, finding):
        assert ("5,000 of" in verdict.sentence) == (apart == 5000)


def test_stragglers_on_the_old_release_do_not_hide_a_bad_new_one():
    old = given("a", 50, days=range(4, 12), down=0.2, app_version="1.0")
    stragglers = given("a", 2, days=range(1, 4), down=0.2, app_version="1.0")
    new = given("a", 50, days=range(1, 4), down=0.6, app_version="1.1")
    decision, finding = verdicts_on(old + stragglers + new, "appVersion", "1.0", "1.1")
    assert (decision.decision, finding.verdict) == ("rollBack", "worse")
    assert codes(decision) == codes(finding) == ["beforeAfter"]


@pytest.mark.parametrize("dimension", ["model", "agent", "variant", "appVersion"])
def test_one_late_thumb_on_a_replaced_arm_does_not_hide_a_bad_new_one(dimension):
    def of(arm, n, down_rate, days_ago):
        if dimension == "variant":
            return rated(n, down_rate, days_ago=days_ago, variant=arm)
        return rated(n, down_rate, days_ago=days_ago, **{to_snake(dimension): arm})

    answers = of("a", 120, 0.1, 5) + of("a", 1, 0, 1) + of("b", 180, 0.6, 1)
    decision = decision_on(answers, dimension=dimension)
    (finding,) = report_on(answers, baseline="a").findings
    assert (decision.decision, finding.verdict) == ("rollBack", "worse")
    assert (finding.of_arm.n, finding.of_reference.n) == (180, 121)
    assert codes(decision) == codes(finding) == ["beforeAfter"]


def test_spellings_of_an_own_code_are_one_arm_shown_in_the_commonest():
    answers = [
        *given("a", 1000, down=0.2),
        *given("small", 300, down=0.1),
        *given("Small", 600, down=0.4),
    ]
    decision, finding = verdicts_on(answers, candidate="SMALL")
    assert (decision.candidate, decision.of_candidate.n, finding.of_arm.n) == ("Small", 900, 900)
    assert (decision.decision, finding.verdict) == ("rollBack", "worse")
    assert decided_on(answers, candidate="small") == decision


def test_spellings_are_one_arm_in_the_list_of_arms_and_in_a_filter():
    answers = rated(3, 0, variant="small") + rated(2, 0, variant="Small")
    for report in (report_on(answers), report_on(answers, variant="SMALL")):
        assert [(arm.key, arm.n) for arm in report.arms["variant"]] == [("small", 5)]


def test_quiet_days_are_merged_so_that_few_thumbs_lack_a_counterpart():
    kinds = ("none", "full", "digestOnly", "retrieved")
    answers = [
        answer
        for day in range(1, 29)
        for arm, shift in (("a", 0), ("b", 1))
        for answer in given(arm, 2, days=[day], down=0.5, turn_class=kinds[(day + shift) % 4])
    ]
    # No day has the same work in both arms. Only the first stays apart from its neighbours.
    assert dict(decided_on(answers, "model").left_out) == {"candidate": 2, "control": 2}


def test_quiet_days_with_different_splits_are_not_merged():
    assert period_starts([Slot(0, 1, 19, 4), Slot(1, 10, 10, 4)]) == {0: 0, 1: 1}


@for_any(
    st.lists(st.tuples(st.integers(0, 30), st.integers(1, 30), st.integers(1, 4)), max_size=12)
)
def test_a_later_day_never_moves_an_earlier_one(counts):
    slots = [Slot(day, *count) for day, count in enumerate(counts)]
    assert period_starts(slots[:-1]).items() <= period_starts(slots).items()
