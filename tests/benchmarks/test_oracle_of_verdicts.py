"""On the oracle's sums, the simulations get the findings and decisions that the SQL gives."""

from functools import partial

import pytest
from numpy.random import default_rng

from benchmarks.verdicts import findings, judging, rollouts, untidy
from benchmarks.verdicts.answers import MONDAY
from response_feedback.analysis.calendar import DAY, INSTANT
from response_feedback.analysis.models import Difference
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.assemble import report_on
from tests.support.answers import asked
from tests.support.relation import engine_with, loaded_at
from tests.support.simulated import about, decision_after, plain, rows_of


@pytest.mark.parametrize(
    ("world", "many"),
    [
        (findings.cheap_model_with_easier_questions, 1),
        (findings.digests_that_change_nothing, 1),
        (partial(findings.no_difference_anywhere, users=200, is_heavy=True), 12),
        (partial(findings.heavy_tail_30_against_20, among_twelve=True), 12),
        (findings.one_annoyed_user, 1),
    ],
)
def test_the_findings_are_the_reports(world, many):
    answers, question = world(default_rng(0)), asked(Question, days="1")
    with engine_with(rows_of(answers)) as engine:
        report = report_on(question, loaded_at(MONDAY, engine, question), 20)

    found = {
        one[:3]: (Difference.of(one.difference), one.verdict) for one in judging.findings(answers)
    }

    assert len(found) == many
    assert found == {
        (one.dimension, one.arm, one.reference): (one.difference, one.verdict)
        for one in report.findings
    }


def thin_days(rng):
    """So few thumbs make days join their neighbours."""
    answers = rollouts.split_by_user(rng, 0.3, days=30)
    return answers.where(rng.random(len(answers)) < 0.15)


@pytest.mark.parametrize(
    ("world", "days"),
    [
        (partial(rollouts.split_by_user, candidate_rate=0.3, days=30), 30),
        (thin_days, 30),
        (partial(rollouts.tenth_of_turns_with_harsh_heavy_raters, days=8), 8),
        (partial(untidy.ramp, steps=untidy.THREE_STEPS, harm=0.05, change=-0.2), 16),
    ],
)
def test_each_days_result_is_the_decisions(world, days):
    answers = world(default_rng(0)).between(MONDAY, MONDAY + days * DAY - INSTANT)
    history = decision_after(days, answers).history

    assert history[-1].difference
    assert list(judging.daily_results(answers, margin_points=5)) == history


@pytest.mark.parametrize(
    ("world", "days", "statuses"),
    [
        (untidy.five_in_100_fail_against_one, 7, ["breached"]),
        (partial(untidy.equal_arms_with_outages, days=16), 16, ["holds"] * 3),
    ],
)
def test_the_guardrails_are_the_decisions(world, days, statuses):
    answers = world(default_rng(0))
    expected = {one.measure: one for one in decision_after(days, answers).guardrails}

    *_, found = judging.daily_guardrails(answers)

    assert [one.status for one in found] == statuses
    assert found == [expected[one.measure] for one in found]


def test_the_saving_is_the_decisions():
    answers = untidy.uneven_costs(default_rng(0))
    # The simulation asks for no monthly figure.
    wanted = {"per_answer_usd", "low", "high", "n", "reference_n"}
    found, expected = judging.saving(answers), decision_after(7, answers).saving
    assert plain(found.model_dump(include=wanted)) == about(expected.model_dump(include=wanted))
