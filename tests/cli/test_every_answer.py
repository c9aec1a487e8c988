"""The commands count answers that nobody rated, and never show what they could not read as none."""

import json
import re

import pytest

from response_feedback.analysis.load.budget import Budget
from response_feedback.answers.turn_facts import Turn
from response_feedback.recorder import ModelCall, Recorder
from response_feedback_cli.demo.fleet_data import stamp
from tests.support.responses import anthropic
from tests.support.rows import ago
from tests.support.wire import ALWAYS, unreachable

ARMS = "--dimension=model", "--control=old", "--candidate=new"
DECIDE = "decide", *ARMS, "--margin=10", f"--from={ago(days=3):%F}"
CLAIMS_OF_NONE = r"\b0 (recent )?(thumbs|answers)|n=0|Nobody|No thumbs|No drop|No answer| 6 +0\.0%"


@pytest.fixture
def unrated(table):
    """The model "old" has four answers, and "new" has two, of which one failed."""
    recorder = Recorder(table.resource.name)
    for number, model in enumerate(["old"] * 4 + ["new"] * 2):
        recorder.record_answer(
            user_id=f"u{number}",
            session_id=f"s{number}",
            message_id=1,
            calls=[ModelCall(model, None, 2 if model == "old" else 1.5)],
            answered_at=ago(hours=1),
            outcome="error" if number == 5 else "completed",
        )


def test_a_report_on_unrated_answers_gives_each_models_spend_and_guardrails(
    command, unrated, tmp_path
):
    text = command("report", "--verbose").out
    page, summary = tmp_path / "report.html", tmp_path / "report.md"
    command("report", "--html", page, "--markdown", summary)
    markdown = summary.read_text()

    for shown in (text, markdown):
        assert "Nobody has rated these answers yet." in shown
    for line in (r"old +4 +\$8\.00 ", r"new +2 +\$3\.00 ", r"new +50\.0% \(n=2\)"):
        assert re.search(f"^{line}", text, re.MULTILINE)
    assert "- `old`: 4 answers, $8.00 spent. Failed: 0.0% (n=4)." in markdown
    assert "- `new`: 2 answers, $3.00 spent. Failed: 50.0% (n=2)." in markdown
    embedded = json.loads(re.search('id="report">(.*?)</script>', page.read_text())[1])
    assert {
        arm["key"]: (arm["traffic"]["costUsd"], arm["traffic"]["guardrails"][0]["rate"]["value"])
        for arm in embedded["arms"]["model"]
    } == {"old": (8, 0), "new": (3, 0.5)}


def test_on_the_hosts_rows_decide_waits_for_a_snapshot_unless_thumbs_are_meant(
    command, table, tmp_path, monkeypatch
):
    at = ago(hours=5)
    for model, downs in (("old", 20), ("new", 0)):
        facts = stamp(Turn(at, 0.1, None, model, None, None, False, None))
        for number in range(25):
            who = {"user": f"{model}-{number}", "session": f"{model}-{number}", "at": at}
            table.add_cost(1, cost=0.1, modelInfo={"modelId": model}, **who)
            table.add_thumb(1, -1 if number < downs else 1, turnFacts=facts, **who)

    waiting = command(*DECIDE)
    assert (waiting.code, waiting.out.split()[0]) == (4, "Wait.")
    for advice in ("`response-feedback snapshot`", "`--thumbs-only`", "could not be read"):
        assert advice in " ".join(waiting.out.split())
    assert "not tracked" not in waiting.out
    assert command(*DECIDE, "--thumbs-only").code == 0

    monkeypatch.setattr("response_feedback.snapshot.sweep.SEGMENTS", 1)
    command("snapshot", "--to", tmp_path)
    assert command(*DECIDE, "--snapshot", tmp_path).code == 0


@pytest.fixture
def rated_rollout(table, command):
    assert command("rollout", "start", "trial", "--stages=50").code == 0
    recorder = Recorder(table.resource.name, strict=True)
    for number in range(6):
        with recorder.answer(user_id=f"u{number}", session_id=f"s{number}", message_id=1) as answer:
            answer.choose("trial", control=None, candidate=None)
            answer.add(anthropic(), model_id=["old", "new"][number % 2], cost_usd=0.25)
        table.add_thumb(1, -1, user=f"u{number}", session=f"s{number}", at=ago())
    table.add_thumb(at=ago(days=40))  # The Markdown also reads the window before.


def partition_of(call):
    return call.parameters.get("ExpressionAttributeValues", {}).get(":partition", {}).get("S", "")


@pytest.mark.parametrize("slow", ["thumbs", "answers", "both"])
def test_a_read_that_a_slow_table_cuts_short_is_never_shown_as_none(
    command, rated_rollout, wire, monkeypatch, slow
):
    def answers_time_out(call):
        return unreachable(call) if partition_of(call).startswith("ANSWERS#") else None

    if slow != "answers":
        for module in ("fleet_options", "rollout"):
            no_time = Budget(reading=0, joining=60)
            monkeypatch.setattr(f"response_feedback_cli.commands.{module}.UNLIMITED", no_time)
    if slow != "thumbs":
        wire.inject(answers_time_out, "Query", times=ALWAYS)

    wrong = []
    for arguments in (
        ["report"],
        ["report", "--markdown"],
        DECIDE,
        ["watch"],
        ["rollout", "check"],
        ["rollout", "status", "trial"],
    ):
        done = command(*arguments)
        shown = done.out or done.err
        claims = CLAIMS_OF_NONE if slow != "answers" else r"\b0 answers|No drop|No answer"
        if not re.search("(could|could not|cannot) be read", shown) or re.search(claims, shown):
            wrong.append(shown)
    assert wrong == []
