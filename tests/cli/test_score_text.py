"""What the commands say of scores, of what a keep by one needs, and of the ways to run one."""

import re
from datetime import timedelta

import pytest

from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.assemble import report_on
from response_feedback.answers.scores import MessageScores, Score, ScoreId
from response_feedback.table.scores import score_row
from response_feedback.thumbs.thumb import MessageRef
from response_feedback_cli.decision_text import decision_lines
from response_feedback_cli.demo.host_rows import as_row, write_rows
from response_feedback_cli.plan_text import plan_lines
from response_feedback_cli.report_events import Events
from response_feedback_cli.report_markdown import summary
from response_feedback_cli.report_text import print_report
from tests.rollouts.test_plan import a_small_app, planned
from tests.support.answers import NOW, asked
from tests.support.marked_rows import marked_row
from tests.support.relation import engine_with, loaded_at
from tests.support.rows import ago
from tests.support.scores import give_score, judged, unscored
from tests.support.snapshots import our_table

ARMS = {"dimension": "variant", "control": "a", "candidate": "b", "from": "2026-06-20"}
BY_A_SCORE = "--decide-by", " Helpful@V2 ", "--split-by", "Conversations"


def both_sides(**judge):
    return [*judged("a", 2000, **judge), *judged("b", 2000, **judge)]


def decision_on(answers, **query):
    question = asked(DecisionQuestion, **ARMS | query)
    with engine_with(answers) as engine:
        decision = decide(question, loaded_at(NOW, engine, question), NOW, 20)
    return "\n".join(decision_lines(decision))


def test_a_keep_by_a_score_has_its_figures_and_gives_the_thumbs_no_verdict():
    shown = decision_on(both_sides(), decideBy="helpful")
    assert re.search(r"helpful, which decides +no worse +85.0% \(n=2,000\) .* shown\n", shown)
    assert len(re.findall(r"   met\n", shown)) == 6
    days = shown.split("The down rate of the thumbs alone, day by day:")[1]
    assert not re.search("decision|keep|wait", days)


def test_a_useless_judge_is_missing_its_agreement_unless_it_is_trusted():
    answers = both_sides(agrees=False)
    shown = decision_on(answers, decideBy="helpful")
    assert re.findall(r"(.*?) +MISSING", shown) == ["The judge agrees with users"]
    assert shown.count("has not been shown to agree") == 1
    trusted = decision_on(answers, decideBy="helpful", trustScore="true")
    assert re.search("The judge is trusted +met", trusted)
    assert "not shown, but trusted" in trusted


def test_where_thumbs_decide_a_score_is_only_shown():
    shown = decision_on(both_sides())
    assert re.search(r"\nhelpful +no worse", shown)
    assert not re.search("which decides|a keep by", shown)


@pytest.mark.parametrize("is_only_rated", [False, True])
def test_the_report_has_each_score_and_marks_one_that_never_decides(capsys, is_only_rated):
    answers = both_sides(name="_on_topic_@v2")
    answers = unscored(answers, lambda one: is_only_rated and one.is_down is None)
    question, n = asked(Question), "400" if is_only_rated else "4,000"
    with engine_with(answers) as engine:
        report = report_on(question, loaded_at(NOW, engine, question), 20)
    print_report(report, Events(), verbose=True)
    text, markdown = capsys.readouterr().out, summary(report, Events())
    assert f"- _on_topic_@v2: a mean of 85.0% (n={n})." in text
    assert re.search(r"scores +score _on_topic_@v2\n[ab] +85.0% \(n=", text)
    assert f"- `_on_topic_@v2`: a mean of 85.0% (n={n})." in markdown
    assert not re.search("[^`]_on_topic_", markdown)
    for shown in (text, markdown):
        assert "Answers that it failed got 60% down" in shown
        assert ("never decides" in shown) == is_only_rated


def test_the_plan_has_a_row_for_each_way_and_the_reason_against_one():
    shown = "\n".join(plan_lines(planned(a_small_app(rated=0.02))))
    assert re.search(r"\nthumbs +user +(about \d+|over a year) +thumbs +as asked\n", shown)
    assert re.search(r"\nhelpful +\w+ +about \d+ .* quickest\n", shown)
    assert shown.endswith("would refuse these terms, unless you give `--force`.")

    shown = "\n".join(plan_lines(planned(a_small_app(agrees=False))))
    assert len(re.findall(r"\nhelpful +(user|conversation) +not allowed", shown)) == 2
    assert "helpful is not allowed. The judge has not been shown to agree" in shown


def test_a_run_says_what_decides_how_it_is_split_and_what_is_missing(command):
    started = command("rollout", "start", "trial", *BY_A_SCORE)
    assert started.code == 0
    assert "just begun, on 10% of conversations" in started.out
    assert "It has started with no estimate of its days." in started.out
    assert 'answer.score("helpful", verdict, version="v2")' in started.out

    command("rollout", "check")
    status, listed = command("rollout", "status", "trial", "--verbose"), command("rollout", "list")
    assert status.code == 4
    assert "decided by the score helpful@v2; split by conversation" in status.out
    assert re.search(r"trial +Waiting for answers +helpful@v2 +conversation", listed.out)
    assert "[ ] Score within margin" in status.out


def test_a_run_that_cannot_finish_is_refused_until_it_is_forced(command, table):
    rows = []
    for number in range(120):
        at, user = ago(days=5) + number * timedelta(hours=1), f"user-{number % 30}"
        message = MessageRef(user, f"session-{number}", 1)
        scores = MessageScores(message, [Score(ScoreId("helpful"), number % 7 > 0, at)])
        rows += [marked_row(*message[:2], at, "large", 0.03, []), as_row(score_row(scores, at))]
    write_rows(table.resource, rows)
    start = "rollout", "start", "trial", "--decide-by=helpful", "--trust-score"

    refused = command(*start)
    assert (refused.code, refused.out) == (1, "")
    assert re.search("trial was not started.*--force", refused.err)
    assert command("rollout", "list").out == "There are no rollouts.\n"
    forced = command(*start, "--force")
    assert (forced.code, "would end undecided" in forced.out) == (0, True)


def test_a_score_that_is_loaded_in_bulk_has_the_row_that_the_product_writes(table):
    at = ago(days=1)
    writer = our_table()
    writer.now = lambda: at
    give_score(writer, "helpful@v2", 0.5, user="u", session="s", attempt_at=at)
    scores = MessageScores(MessageRef("u", "s", 1), [Score(ScoreId("helpful", "v2"), 0.5, at, at)])
    assert table.rows("ANSWER_SCORE#") == [as_row(score_row(scores, at))]
