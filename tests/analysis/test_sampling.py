"""In a very large window, rates come from a sample of the users, and totals stay exact."""

import random

import pytest

from response_feedback.analysis.question import Asked, Question
from response_feedback.analysis.report.assemble import report_on
from response_feedback_cli.decision_text import decision_lines
from tests.support.answers import NOW, asked, failing, given, verdicts_on
from tests.support.relation import engine_with, loaded_at

USERS, ANSWERS_EACH = 1200, 5


@pytest.fixture(autouse=True)
def _large_is_a_few_thousand(monkeypatch):
    monkeypatch.setattr(Asked, "sample_size", 2500)
    monkeypatch.setattr("response_feedback.analysis.load.answers.LEAST_ANSWERS_SAMPLED", 500)


def fleet(users=USERS, each=ANSWERS_EACH):
    rng = random.Random(0)

    def outcome(_):
        return "error" if rng.random() < 0.1 else "completed"

    return [
        answer
        for user in range(users)
        for arm in "ab"
        for answer in given(arm, each, user=user, outcome=outcome, cost_usd=0.01)
    ]


def report(answers):
    question = asked(Question)
    with engine_with(answers) as engine:
        return report_on(question, loaded_at(NOW, engine, question), 20)


def test_totals_are_exact_and_a_rate_has_the_n_that_it_rests_on():
    sampled = report(fleet())
    traffic, (failed, *_) = sampled.traffic, sampled.traffic.guardrails
    assert sampled.completeness.sampled_share == 0.25
    assert (traffic.answers, traffic.cost_usd, traffic.users) == (12_000, 120, USERS)
    assert (failed.rate.n, failed.rate.low < 0.1 < failed.rate.high) == (3000, True)


def test_a_small_arm_is_read_whole_even_if_none_of_its_users_is_in_the_sample():
    users = (4 * number + 1 for number in range(30))
    small = [one for user in users for one in given("c", 4, user=user, outcome=failing(0.75))]
    decision, finding = verdicts_on(fleet() + small, candidate="c")
    assert decision.completeness.sampled_share < 0.25
    assert dict(decision.guardrails[0].of_candidate) == {"rate": 0.75, "n": 120}
    assert (decision.decision, finding.verdict) == ("rollBack", "worse")
    assert "rest on a sample of 24.8% of the answers" in "".join(decision_lines(decision))


def test_a_few_busy_users_are_not_sampled():
    whole = report(fleet(users=100, each=60))
    assert whole.completeness.sampled_share is None
    assert whole.traffic.guardrails[0].rate.n == 12_000
