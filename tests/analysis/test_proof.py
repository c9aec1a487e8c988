"""A guardrail holds only on proof, whoever the users are, and a keep needs all of them to hold."""

import pytest
from numpy.random import default_rng

from tests.support.answers import (
    decided_on,
    failing,
    finding_on,
    given,
    guardrails_on,
    share,
)

GOOD_THUMBS = {"down": 0.05}


def judged(answers, measure, **query):
    decision = decided_on(answers, **query)
    (guardrail,) = (one for one in decision.guardrails if one.measure == measure)
    return guardrail, decision


def regenerated(answers, rate):
    return [
        one._replace(columns={"regenerated": share(rate)(place)})
        for place, one in enumerate(answers)
    ]


def by_regulars(arm, users, first_user=1, **facts):
    """Each user gives 18 answers on average, and activity is lognormal."""
    sizes = (11 * default_rng(first_user).lognormal(0, 1, users)).round().astype(int) + 1
    return [
        one
        for number, size in enumerate(sizes.tolist())
        for one in given(arm, size, user=-first_user - number, **facts)
    ]


@pytest.mark.parametrize(
    ("rate", "status", "choice"),
    [
        (0.1, "holds", "keep"),
        (0.13, "unclear", "wait"),
        (0.153, "looksWorse", "wait"),
        (0.2, "breached", "rollBack"),
    ],
)
def test_a_keep_needs_the_whole_range_to_be_within_the_margin(rate, status, choice):
    answers = given("a", 900, outcome=failing(0.1), **GOOD_THUMBS)
    answers += given("b", 900, outcome=failing(rate), **GOOD_THUMBS)
    guardrail, decision = judged(answers, "failed")
    assert (guardrail.status, decision.decision) == (status, choice)
    assert {day.decision for day in decision.history[:-1]} <= {"wait", choice}
    if choice == "wait":
        assert decision.obstacle.code == "unproven"
        assert f"{rate:.1%} of its answers failed (n=900) against 10.0%" in decision.sentence


def test_a_finding_is_not_no_worse_while_a_guardrail_looks_worse():
    answers = given("a", 900, outcome=failing(0.1), **GOOD_THUMBS)
    answers += given("b", 900, outcome=failing(0.153), **GOOD_THUMBS)
    finding = finding_on(answers)
    assert (finding.verdict, "A guardrail looks worse" in finding.sentence) == ("unclear", True)


def test_no_failures_is_good_news():
    answers = by_regulars("a", 200, outcome="completed")
    answers += by_regulars("b", 200, first_user=1000, outcome="completed")
    guardrail = guardrails_on(answers)["failed"]
    assert (guardrail.status, 6000 < len(answers) < 8500) == ("holds", True)
    assert -0.03 < guardrail.difference.low < 0 < guardrail.difference.high < 0.03


def test_many_flawless_answers_from_few_users_prove_less_than_from_many():
    few = [one for n in range(20) for one in given("b", 30, user=-1 - n, outcome="completed")]
    control = given("a", 600, outcome="completed")
    assert guardrails_on(control + few)["failed"].status == "unclear"
    assert guardrails_on(control + given("b", 600, outcome="completed"))["failed"].status == "holds"


@pytest.mark.parametrize(
    ("side", "outcome"), [("a", "completed"), ("b", "completed"), ("a", "error")]
)
def test_a_monitoring_account_hides_no_failures(side, outcome):
    answers = given("a", 300, outcome=failing(0.01)) + given("b", 100, outcome=failing(0.3))
    guardrail = guardrails_on(answers + given(side, 400, user=-1, outcome=outcome))["failed"]
    assert (guardrail.status, guardrail.of_candidate.rate > 0.28) == ("breached", True)


def test_one_busy_user_who_always_fails_does_not_hold_up_a_small_side():
    answers = by_regulars("a", 360, outcome="completed")
    answers += by_regulars("b", 40, first_user=1000, outcome="completed")
    guardrail = guardrails_on(answers + given("b", 700, user=-5000, outcome="error"))["failed"]
    assert (guardrail.status, guardrail.difference.value < 0.02) == ("unclear", True)


def test_a_few_users_who_always_fail_are_not_trimmed_away():
    answers = by_regulars("a", 200, outcome="completed")
    answers += by_regulars("b", 180, first_user=1000, outcome="completed")
    answers += by_regulars("b", 20, first_user=2000, outcome="error")
    assert guardrails_on(answers)["failed"].status in ("looksWorse", "breached")


@pytest.mark.parametrize(
    ("usual", "rate", "status"), [(0.08, 0.16, "breached"), (0.4, 0.48, "looksWorse")]
)
def test_stops_and_regenerations_must_also_be_a_quarter_more_common(usual, rate, status):
    sides = {"a": usual, "b": rate}
    answers = [
        one
        for arm, its in sides.items()
        for one in regenerated(given(arm, 2000, outcome=share(its, "stopped", "completed")), its)
    ]
    found = guardrails_on(answers)
    assert [found[name].status for name in ("stopped", "regenerated")] == [status] * 2
    assert found["stopped"].difference.low > 0.01


def test_what_is_not_recorded_is_named_and_blocks_nothing():
    fine = {"outcome": "completed", "ending": "complete", **GOOD_THUMBS}
    answers = regenerated(given("a", 900, **fine) + given("b", 900, **fine), 0)
    decision = decided_on(answers)
    assert decision.decision == "keep"
    untracked = "regenerated, tool errors, failed calls and duration"
    assert f"These guardrails are not tracked: {untracked}." in decision.sentence


FACTS = {
    "failed": {"outcome": "completed"},
    "incomplete": {"ending": "complete"},
    "toolErrors": {"tool_errors": share(0.3, 0, None)},
    "failedCalls": {"failed_calls": 0},
    "duration": {"duration_ms": 900},
}


def recorded_by(side, measure):
    facts = {"a": {}, "b": {}} | {side: FACTS[measure]}
    return [one for arm, its in facts.items() for one in given(arm, 900, **GOOD_THUMBS, **its)]


@pytest.mark.parametrize(("side", "measure"), [("a", "failed"), ("b", "duration")])
def test_a_fact_that_only_one_side_records_blocks_a_keep(side, measure):
    guardrail, decision = judged(recorded_by(side, measure), measure, maxDuration="1.5x")
    assert (guardrail.status, decision.decision) == ("oneSided", "wait")
    assert "Only one side's answers record" in decision.sentence


@pytest.mark.parametrize(
    ("side", "measure"),
    [("b", "failed"), ("a", "incomplete"), ("b", "toolErrors"), ("a", "failedCalls")],
)
def test_any_fact_can_be_one_sided_and_then_lacks_proof(side, measure):
    guardrail = guardrails_on(recorded_by(side, measure))[measure]
    assert (guardrail.status, guardrail.lacks_proof) == ("oneSided", True)


@pytest.mark.parametrize(("rate", "status"), [(0.2, "holds"), (0, "notTracked")])
def test_a_fact_that_is_written_only_when_it_happens_is_not_one_sided(rate, status):
    fine = {"outcome": "completed", **GOOD_THUMBS}
    answers = given("a", 900, failed_calls=share(rate, 1, None), **fine) + given("b", 900, **fine)
    guardrail, decision = judged(answers, "failedCalls")
    assert (guardrail.status, decision.decision) == (status, "keep")


def test_a_tool_that_is_seldom_used_is_not_one_sided():
    answers = given("a", 900, tool_errors=share(0.005, 0, None)) + given("b", 900)
    assert guardrails_on(answers)["toolErrors"].status == "holds"


def timed(arm, milliseconds, **facts):
    return given(
        arm, 900, duration_ms=lambda n: milliseconds * (1 + n % 3) // 2, **GOOD_THUMBS, **facts
    )


@pytest.mark.parametrize(
    ("control", "candidate", "limit", "status", "choice"),
    [
        (4000, 12_000, "1.5x", "breached", "rollBack"),
        (4000, 6100, "1,5 X", "looksWorse", "wait"),
        (4000, 5800, "1.5", "holds", "keep"),
        (200, 900, "1.5x", "holds", "keep"),
        (4000, 12_000, "OFF", "off", "keep"),
    ],
)
def test_duration_is_a_ratio_that_decides_only_if_it_has_a_limit(
    control, candidate, limit, status, choice
):
    answers = timed("a", control) + timed("b", candidate)
    guardrail, decision = judged(answers, "duration", maxDuration=limit)
    assert (guardrail.status, decision.decision) == (status, choice)
    assert guardrail.ratio.value == pytest.approx(candidate / control, abs=0.001)
    assert dict(guardrail.ratio.of_candidate) == {"mean": candidate, "n": 900}


def test_duration_has_no_limit_unless_one_is_given():
    guardrail = guardrails_on(timed("a", 4000) + timed("b", 12_000), maxDuration="")["duration"]
    assert (guardrail.status, guardrail.ratio.value) == ("off", 3)


def test_answers_that_were_cut_short_do_not_make_a_side_look_quick_or_cheap():
    cut = [
        one
        for facts in ({"outcome": "error"}, {"outcome": "stopped"}, {"ending": "noCall"})
        for one in given("b", 900, duration_ms=5, cost_usd=0.0, **facts)
    ]
    answers = timed("a", 4000) + timed("b", 12_000, cost_usd=0.15) + cut
    ratios = [one.ratio.value for one in guardrails_on(answers).values() if one.ratio]
    assert ratios == [3, 3]


def test_a_limit_that_would_be_refused_is_never_suggested():
    answers = given("a", 200, cost_usd=0.0001) + given("b", 200, cost_usd=0.2)
    decision = decided_on(answers, maxCost="1.2x")
    assert "To allow that, set the cost limit (`--max-cost`) to off." in decision.sentence


def test_a_breach_of_cost_says_how_to_allow_it():
    answers = given("a", 200, cost_usd=0.01) + given("b", 200, cost_usd=0.03)
    decision = decided_on(answers, maxCost="1.2x")
    said = (
        'its mean answer cost $0.0300 (n=200) against $0.0100 (n=200) for "a", which is 3.00 times'
    )
    assert said in decision.sentence
    assert "To allow that, set the cost limit (`--max-cost`) to 3.3x." in decision.sentence
    assert guardrails_on(answers, maxCost="3.3x")["cost"].status == "holds"


@pytest.mark.parametrize(("side", "usd", "status"), [("a", 0.03, "breached"), ("b", 0.01, "holds")])
def test_one_account_with_huge_answers_neither_hides_a_cost_nor_causes_one(side, usd, status):
    answers = given("a", 200, cost_usd=0.01) + given("b", 200, cost_usd=usd)
    answers += given(side, 40, user=-1, cost_usd=2.0)
    assert guardrails_on(answers, maxCost="1.2x")["cost"].status == status


@pytest.mark.parametrize(
    ("control", "candidate", "status"),
    [(0.0, 0.01, "breached"), (0.0, 0.0, "holds"), (0.01, 0.0, "holds"), (0.01, None, "oneSided")],
)
def test_a_side_can_be_free_or_have_no_price(control, candidate, status):
    answers = given("a", 200, cost_usd=control) + given("b", 200, cost_usd=candidate)
    assert guardrails_on(answers, maxCost="1.2x")["cost"].status == status
