"""Harm that shows on every answer, rated or not."""

import pytest
from numpy.random import default_rng

from benchmarks.verdicts import untidy
from response_feedback.analysis.question import Question
from tests.support.answers import (
    asked,
    decided_on,
    decision_on,
    failing,
    finding_on,
    given,
    guardrails_on,
    rated,
    share,
    verdicts_on,
)
from tests.support.simulated import decision_after

WEEK = range(1, 8)


def statuses(verdict):
    return {one.measure: one.status for one in verdict.guardrails}


def test_failures_that_nobody_rated_roll_back_an_arm_whose_thumbs_are_fine():
    decision, finding = verdicts_on(
        given("a", 300, days=WEEK, down=0.2, outcome="completed")
        + given("b", 207, days=WEEK, down=0.2, outcome="completed", cost_usd=0.02)
        + given("b", 93, days=WEEK, outcome="error", cost_usd=0.0)
    )
    assert (decision.decision, finding.verdict) == ("rollBack", "worse")
    assert decision.guardrails == finding.guardrails
    assert statuses(decision).items() >= {("failed", "breached"), ("toolErrors", "notTracked")}
    cause = 'breached a guardrail: 31.0% of its answers failed (n=2,100) against 0.0% for "a"'
    assert decision.sentence.startswith(f'Roll back "b". It {cause}')
    assert finding.sentence.startswith(f'Variant "b" {cause}')
    assert "saves" not in finding.sentence
    assert (decision.saving.per_answer_usd, finding.saving.per_answer_usd) == (0.03, 0.03)
    assert (
        "Rolling back would cost $0.0300" in decision.sentence,
        "saves" in decision.sentence,
    ) == (True, False)


def test_an_arm_with_no_thumb_at_all_can_be_rolled_back():
    answers = given("a", 200, down=0.2, outcome="completed") + given("b", 60, outcome="error")
    decision, finding = verdicts_on(answers)
    assert (decision.decision, decision.history[-1].decision) == ("rollBack", "rollBack")
    assert (finding.verdict, finding.of_arm.n) == ("worse", 0)


@pytest.mark.parametrize(
    ("measure", "fine", "bad"),
    [
        ("toolErrors", {"tool_errors": share(0.1, 0, None)}, {"tool_errors": share(0.2, 3, None)}),
        ("slow", {"duration_ms": 8000}, {"duration_ms": share(0.2, 8001, 900)}),
        ("failed", {"outcome": share(0.01, "error", None)}, {"outcome": share(0.2, "error", None)}),
    ],
)
def test_each_guardrail_is_breached_only_past_the_margin(measure, fine, bad):
    answers = given("a", 500, down=0.2, **fine) + given("b", 500, down=0.2, **bad)
    for margin, expected in (("1", "breached"), ("25", "looksWorse")):
        decision = decided_on(answers, slowAfterMs="8s", guardMargin=margin)
        assert statuses(decision)[measure] == expected
        assert (decision.decision == "rollBack") == (expected == "breached")
        (guardrail,) = (one for one in decision.guardrails if one.measure == measure)
        assert dict(guardrail.of_candidate) == {"rate": 0.2, "n": 500}


def test_a_finding_has_the_guardrails_and_the_margin_that_were_asked_for():
    answers = given("a", 500, down=0.2, duration_ms=8000, tool_errors=0)
    answers += given(
        "b", 500, down=0.2, duration_ms=share(0.2, 8001, 900), tool_errors=share(0.9, 3, 0)
    )
    found = statuses(finding_on(answers, slowAfterMs="8s", guardMargin="25"))
    assert (found["slow"], found["toolErrors"]) == ("looksWorse", "breached")


def test_an_answer_that_the_user_stopped_did_not_fail():
    answers = given("a", 400, outcome="completed") + given("b", 400, outcome="stopped")
    found = guardrails_on(answers)
    assert (found["failed"].status, found["stopped"].status) == ("holds", "breached")


@pytest.mark.parametrize(
    ("answers", "users", "status"), [(100, 20, "holds"), (95, 95, "tooFew"), (190, 19, "tooFew")]
)
def test_it_holds_from_100_answers_by_20_users(answers, users, status):
    each = (given("b", answers // users, user=-1 - n, outcome="completed") for n in range(users))
    everyone = given("a", 200, outcome="completed") + [one for some in each for one in some]
    assert guardrails_on(everyone, margin="25")["failed"].status == status


def test_one_user_who_retries_a_failure_for_ever_breaches_nothing():
    answers = [one for arm in "ab" for one in given(arm, 1000, outcome=failing(0.01))]
    found = guardrails_on(answers + given("b", 600, user=-1, outcome="error"))
    assert found["failed"].status == "holds"


def test_an_outage_just_after_a_step_is_not_blamed_on_the_candidate():
    morning, afternoon = [1 + 3 / 24], [1 - 3 / 24]
    failed = guardrails_on(
        given("a", 900, days=morning, outcome=failing(0.01))
        + given("b", 100, days=morning, outcome=failing(0.01))
        + given("a", 500, days=afternoon, outcome=failing(0.6))
        + given("b", 500, days=afternoon, outcome=failing(0.6))
    )["failed"]
    assert (failed.status, failed.difference.value, failed.same_hours) == ("unclear", 0, True)


def test_failures_after_control_has_stopped_are_a_warning_and_block_a_keep():
    fine = {"days": range(3, 9), "outcome": "completed", "down": 0}
    together = [one for arm in "ab" for one in given(arm, 100, **fine)]
    decision = decided_on(together + given("b", 200, outcome=failing(0.4)))
    assert (statuses(decision)["failed"], decision.obstacle.code) == ("holds", "unproven")
    said = (
        "10.0% of all its answers failed (n=800), but only 0.0% of the 600 that had a counterpart"
    )
    assert [one.code for one in decision.warnings if one.sentence.startswith(said)] == ["leftOut"]


def test_five_in_100_failing_against_one_is_found_within_a_week():
    answers = untidy.five_in_100_fail_against_one(default_rng(0))
    assert decision_after(7, answers).decision == "rollBack"


def test_a_breach_by_an_arm_that_replaced_another_says_that_time_may_be_the_cause():
    answers = given("a", 300, days=[9], outcome="completed") + given("b", 300, outcome=failing(0.3))
    decision = decided_on(answers)
    assert (decision.decision, "time may be the cause" in decision.sentence) == ("rollBack", True)


def test_failures_that_name_no_model_are_not_tracked_by_model_and_block_its_keep():
    answers = [one for arm in "ab" for one in given(arm, 2000, down=0.2, outcome="completed")]
    answers += given("b", 400, outcome="error", model=None)
    by_model, by_flag = decided_on(answers, "model"), guardrails_on(answers)
    assert (statuses(by_model)["failed"], by_flag["failed"].status) == ("notTracked", "breached")
    assert by_model.decision == "wait"
    assert "400 answers that failed are on no side, beside its own 2,000" in by_model.sentence


def test_failures_under_the_id_that_was_asked_for_count_against_its_dated_form():
    decision = decided_on(
        given("a", 300, down=0.2, outcome="completed")
        + given("b-2026-01-31", 200, down=0.2, outcome="completed")
        + given("b", 100, outcome="error"),
        "model",
    )
    assert (decision.decision, decision.candidate) == ("rollBack", "b-2026-01-31")


def test_a_keep_on_thumbs_alone_says_that_failures_were_not_checked():
    answers = rated(2000, 0.2, variant="a") + rated(2000, 0.2, variant="b")
    decision = decision_on(answers, slowAfterMs="9000")
    assert set(statuses(decision).values()) == {"notRead"}
    assert (decision.decision, decision.durations, decision.slow_after_ms) == ("keep", None, 9000)
    assert "Failures were not checked, as the answers could not be read." in decision.sentence


def test_each_arm_has_its_median_and_95th_percentile():
    answers = given("a", 100, down=0.2) + given(
        "b", 100, down=0.2, duration_ms=lambda n: 100 * (n + 1)
    )
    decision, finding = verdicts_on(answers)
    assert decision.durations == finding.durations
    assert dict(decision.durations.candidate) == {"n": 100, "median_ms": 5000, "p95_ms": 9500}
    assert decision.durations.control is None


@pytest.mark.parametrize("typed", ["8000", " 8,000 ms", "8S", "8.0 s", "8_000"])
def test_a_duration_is_read_as_people_type_it(typed):
    assert asked(Question, slowAfterMs=typed).slow_after_ms == 8000


DOUBTFUL_SETTINGS = [
    ("slowAfterMs", "8.000", "whole milliseconds"),
    ("slowAfterMs", "0", "at least 1"),
    ("guardMargin", "0.01", "write 1, not 0.01"),
    ("guardMargin", "nan", "write 1, not 0.01"),
    *(("maxCost", one, "such as 1.5x, or off") for one in ("0.02", "$2", "20%", "1,500")),
    ("maxDuration", "8s", "such as 1.5x, or off"),
]


def test_a_doubtful_setting_is_refused_with_its_cause(api):
    for name, typed, cause in DOUBTFUL_SETTINGS:
        for reply in (api.decision(**{name: typed}), api.fleet(**{name: typed})):
            assert (reply.status_code, reply.json["detail"].startswith(name)) == (422, True)
            assert cause in reply.json["detail"]
