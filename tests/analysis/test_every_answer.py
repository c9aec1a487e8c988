"""With default settings, a figure counts every answer, or says that it could not."""

import itertools
import re

import pytest

from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.fleet import Fleet
from response_feedback.analysis.load.budget import Budget
from response_feedback.analysis.question import Question
from tests.support import wire as faults
from tests.support.client import a_rollout
from tests.support.recorded import record_answers
from tests.support.reports import arms
from tests.support.responses import HAIKU, SONNET
from tests.support.rows import ago
from tests.support.snapshots import our_table

MODELS = {"control": SONNET, "candidate": HAIKU}


def failed(listed):
    return next(one for one in listed["guardrails"] if one["measure"] == "failed")


def test_a_candidate_that_fails_is_rolled_back_on_the_recorders_rows_with_no_snapshot(api, table):
    for answer in record_answers(table, 30)[:5]:
        table.add_thumb(**answer, at=ago(seconds=0))
    for answer in record_answers(table, 30, model=HAIKU, failing=0.8)[:5]:
        table.add_thumb(**answer, at=ago(seconds=0))

    decision = api.decision(**MODELS).json

    assert (decision["decision"], decision["snapshot"]) == ("rollBack", None)
    assert failed(decision)["ofCandidate"] == {"rate": 0.8, "n": 30}
    assert decision["completeness"]["answers"]["unread"] is None


def test_a_report_on_answers_that_nobody_rated_has_spend_and_guardrails_by_model(api, table):
    record_answers(table, 4)
    record_answers(table, 4, model=HAIKU, failing=0.5)

    report = api.fleet().json

    traffic = {key: arm["traffic"] for key, arm in arms(report).items()}
    assert {key: (one["answers"], one["costUsd"]) for key, one in traffic.items()} == {
        SONNET: (4, 0.018),
        HAIKU: (4, 0.003),
    }
    rates = [failed(traffic[key])["rate"] for key in (SONNET, HAIKU)]
    assert [(rate["value"], rate["n"]) for rate in rates] == [(0, 4), (0.5, 4)]
    assert (report["totals"]["thumbs"], report["traffic"]["totalUsd"]) == (0, 0.021)


def test_the_hosts_rows_are_kept_only_after_a_sweep_or_on_thumbs_alone(api, table, snapshot):
    for model in "ab":
        table.add_rated(model, up=38, down=2, modelInfo={"modelId": model}, at=ago(days=2))

    def decided(**query):
        decision = snapshot.decision(margin="50", **query)
        return decision["decision"], failed(decision)["status"]

    assert decided(thumbsOnly="true") == ("keep", "notRead")
    waiting = snapshot.decision(margin="50")
    assert (waiting["decision"], failed(waiting)["status"]) == ("wait", "notRead")
    assert "`response-feedback snapshot`" in waiting["sentence"]
    assert "--" not in str(waiting), "The console shows this reply, and has no flags."
    assert {day["decision"] for day in waiting["history"]} == {"wait"}
    snapshot.make()
    assert decided() == ("keep", "notTracked")


def test_the_recorders_answers_do_not_vouch_for_a_hosts_that_came_before(api, table):
    table.add_rated("hosts", up=2, modelInfo={"modelId": SONNET}, at=ago(days=2))
    record_answers(table, 3)

    answers = api.fleet().json["completeness"]["answers"]

    assert "could not be read, because only a snapshot can find them" in answers["unread"]
    assert answers["since"] > ago(days=1).isoformat()


def test_answers_that_the_index_refuses_are_not_read_and_the_thumbs_still_count(api, table, wire):
    (answer, *_) = record_answers(table, 3)
    table.add_thumb(**answer, at=ago(seconds=0))
    wire.inject(
        lambda call: faults.denied(call) if "ANSWERS#" in str(call.parameters) else None,
        "Query",
        times=faults.ALWAYS,
    )

    report = api.fleet().json

    assert (report["totals"]["thumbs"], report["traffic"]) == (1, None)
    assert "The table refused Query" in report["completeness"]["answers"]["unread"]


@pytest.mark.parametrize("seconds", [0, 30])
def test_what_a_slow_table_left_unread_is_never_called_nothing(table, seconds):
    """Time passes one second for each thumb that is read."""
    for day, model in ((8, "a"), (1, "b")):
        table.add_rated(model, up=25, modelInfo={"modelId": model}, at=ago(days=day))

    def slow():
        budget, stopwatch = Budget(reading=seconds, joining=10_000), itertools.count().__next__
        return Fleet(our_table(), minimum_n=20, budget=budget, stopwatch=stopwatch)

    split = {"splitAt": ago(days=4).isoformat()}
    reports = [slow().report(Question.model_validate(one)) for one in ({"model": "a"}, split)]
    decision = slow().decide(DecisionQuestion.model_validate(a_rollout()))

    assert (decision.decision, decision.obstacle.code) == ("wait", "cutShort")
    said = [decision.sentence, *(note for report in reports for note in report.notes)]
    assert len(said) == 3
    for sentence in said:
        assert "could not be read" in sentence
    for sentence in [*said, *(one.sentence for one in decision.warnings)]:
        assert not re.search(
            r"\b0 thumbs|no thumbs(?! that could be read)|Nobody rated|matches nothing", sentence
        )
    for reply in (decision, *reports):
        assert "could not be read" in reply.completeness.thumbs.unread


def test_one_model_under_four_spellings_is_one_arm(api, table):
    spellings = ["gpt-4o", "gpt-4o", "GPT-4o", "openai/gpt-4o", "azure/gpt-4o"]
    for number, spelling in enumerate(spellings):
        table.add_rated(f"s{number}", up=1, modelInfo={"modelId": spelling})
    assert {key: arm["n"] for key, arm in arms(api.fleet().json).items()} == {"gpt-4o": 5}


def test_the_hosts_page_gets_its_versions_with_an_arm_for_thumbs_that_have_none(api, table):
    table.add_rated("new", up=2, down=1, appVersion="1.1")
    table.add_rated("old", up=1)
    versions = arms(api.fleet().json, "version")
    assert {key: (arm["up"], arm["down"]) for key, arm in versions.items()} == {
        "1.1": (2, 1),
        "unstamped": (1, 0),
    }
