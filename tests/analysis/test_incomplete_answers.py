"""The guardrail `incomplete`, from the host's `emptyAnswer`, is wherever the others are."""

from datetime import timedelta

import pytest

from tests.support.answers import given, guardrails_on, share
from tests.support.client import a_rollout
from tests.support.rows import ago
from tests.support.stamper import run_scheduled

FLAGS = [f"--{name}={value}" for name, value in a_rollout().items()]
BREACH = "50.0% of its answers were incomplete (n=40) against 0.0%"


def add_answers(table, model, n, empty, at):
    for number in range(n):
        who = {"user": f"{model}-{at:%d%H}-{number}", "at": at, "modelInfo": {"modelId": model}}
        table.add_cost(**who, cost=0.01, emptyAnswer=share(empty)(number))


def test_it_is_in_findings_decisions_and_rollouts(table, snapshot, command):
    add_answers(table, "a", 60, 0, ago(hours=5))
    add_answers(table, "b", 40, 0.5, ago(hours=5))
    snapshot.make()

    (finding,) = snapshot.report()["findings"]
    assert (finding["arm"], finding["verdict"], BREACH in finding["sentence"]) == (
        "b",
        "worse",
        True,
    )

    decided = command("decide", "--verbose", *FLAGS)
    printed = " ".join(decided.out.split())
    assert (decided.code, BREACH in printed) == (3, True)
    assert "Incomplete breached 50.0% (n=40)" in printed

    command("rollout", "start", "trial", *FLAGS)
    run_scheduled("step_rollouts")
    status = command("rollout", "status", "trial")
    assert (status.code, "50% of 40 answers were incomplete" in status.out) == (3, True)


def test_it_is_in_the_watch(table, snapshot, topic, clock):
    add_answers(table, "a", 100, 0, ago(days=5))
    add_answers(table, "a", 40, 0.5, ago(hours=2))
    snapshot.make()
    clock.shift(timedelta(minutes=10))

    run_scheduled("watch_quality")

    (message,) = topic.messages
    assert message.startswith("More answers were incomplete")


@pytest.mark.parametrize(
    ("otherwise", "outcome"), [(False, None), (None, "completed"), (None, None)]
)
def test_the_rate_is_the_same_whether_or_not_the_host_writes_false(otherwise, outcome):
    answers = given("a", 300, empty_answer=share(0, True, otherwise), outcome=outcome)
    answers += given("b", 200, empty_answer=share(0.3, True, otherwise), outcome=outcome)
    empty = guardrails_on(answers)["incomplete"]
    assert (empty.status, empty.of_candidate.rate, empty.of_control.n) == ("breached", 0.3, 300)


def test_it_is_not_tracked_for_an_app_that_never_writes_it():
    answers = [one for arm in "ab" for one in given(arm, 200, outcome="completed")]
    empty = guardrails_on(answers)["incomplete"]
    assert empty.status == "notTracked"


def test_an_ending_that_the_recorder_could_not_read_is_not_taken_for_complete():
    attempts = [
        one._replace(columns={"regenerated": False})
        for arm in "ab"
        for ending in ("complete", "truncated", None, None)
        for one in given(arm, 100, outcome="completed", ending=ending)
    ]
    found = guardrails_on(attempts)["incomplete"]
    assert dict(found.of_candidate) == {"rate": 0.5, "n": 200}
