"""A verdict's plain line, lead measure and advice are true for each cause."""

import re
from functools import cache

import pytest

from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.dimensions import DIMENSIONS, MARKED_ARM, PERIOD, STAGE
from response_feedback.analysis.plain_lines import plain_percents
from response_feedback.analysis.wording import counted, in_words
from response_feedback_cli.decision_text import brief_lines, measure_lines
from tests.support.answers import (
    NOW,
    asked,
    decision_on,
    failing,
    finding_on,
    given,
    rated,
    report_on,
    verdicts_on,
)
from tests.support.project import ROOT
from tests.support.relation import engine_with, loaded_at
from tests.support.scores import judged

CHEAP = {"cost_usd": 0.01}
ARMS = {"dimension": "variant", "control": "a", "candidate": "b", "from": "2026-06-20"}
SPLIT = {"splitAt": "2026-06-15", "from": "2026-06-01"}


def sides(n, down, **facts):
    usual = {name: fact for name, fact in [("outcome", "completed")] if name in facts}
    usual |= {"duration_ms": 2000} if "duration_ms" in facts else {}
    return given("a", n + 100, down=0.2, **usual) + given("b", n, down=down, **CHEAP | facts)


def by_a_score(answers):
    question = asked(DecisionQuestion, **ARMS, decideBy="helpful")
    with engine_with(answers) as engine:
        decision = decide(question, loaded_at(NOW, engine, question), NOW, 20)
    return decision, finding_on(answers)


CAUSES = {
    "a rate is breached": lambda: verdicts_on(sides(400, 0.2, outcome=failing(0.3))),
    "a ratio is breached": lambda: verdicts_on(sides(400, 0.2, duration_ms=6000), maxDuration="2x"),
    "worse by thumbs": lambda: verdicts_on(sides(400, 0.4)),
    "worse by a score": lambda: by_a_score(judged("a", 1000) + judged("b", 900, fails=0.3)),
    "slightly worse": lambda: verdicts_on(sides(1500, 0.28), margin="20"),
    "no worse": lambda: verdicts_on(sides(400, 0.22), margin="15"),
    "better": lambda: verdicts_on(sides(400, 0.05)),
    "too few": lambda: verdicts_on(sides(8, 0.25)),
    "too wide": lambda: verdicts_on(sides(100, 0.25)),
    "a guardrail looks worse": lambda: verdicts_on(
        sides(400, 0.05, outcome=failing(0.1)), guardMargin="25"
    ),
    "left out": lambda: verdicts_on(
        given("a", 200, down=0.2, agent="x")
        + given("b", 40, down=0.2, agent="x", **CHEAP)
        + given("b", 100, down=0.2, agent="y", **CHEAP),
        dimension="model",
    ),
}


@cache
def verdicts(cause):
    return CAUSES[cause]()


@pytest.mark.parametrize(
    ("cause", "lead", "summary", "advice"),
    [
        ("a rate is breached", "failed", "30% of 400 answers failed, against 0% of 500.", "Fix it"),
        ("a ratio is breached", "duration", "Its 400 answers took 3 times as long", "Fix it"),
        ("worse by thumbs", "down", "40% of 400 thumbs were down, against 20% of 500.", "Fix it"),
        ("worse by a score", "score:helpful", "900 answers scored 70% on helpful", "Fix it"),
        ("slightly worse", "down", "The gap is real, but within the margin.", "Weigh that"),
        ("no worse", "down", "against 20% of 500. The gap is within the margin.", "Give it more"),
        ("better", "down", "5% of 400 thumbs were down, against 20% of 500.", "Give it more"),
        ("too few", "down", "to compare: 8 from 8 people, against 108 from", "Take in more days"),
        ("too wide", "down", "against 20% of 200. That gap may be chance.", "Take in more days"),
        ("a guardrail looks worse", "failed", "10% of 400 answers failed", "Keep an eye on"),
        ("left out", "down", "140 thumbs", "Give both the same"),
    ],
)
def test_each_cause_has_its_measure_its_line_and_its_advice(cause, lead, summary, advice):
    decision, finding = verdicts(cause)
    for verdict in (decision, finding):
        assert (verdict.lead_measure, summary in verdict.summary) == (lead, True), verdict.summary
        assert len(verdict.summary) <= 140
        assert not re.search(r"points|[($`]|n=|--", verdict.summary)
    assert finding.advice.startswith(advice)
    table = list(measure_lines(decision, lead))
    assert table[1].lower().startswith(lead.replace(":", " "))
    assert "not tracked" not in "".join(table)


@pytest.mark.parametrize(
    "cause", ["a rate is breached", "worse by thumbs", "a guardrail looks worse"]
)
def test_harm_says_what_going_back_would_cost_and_never_that_it_saves(cause):
    decision, finding = verdicts(cause)
    for said in (decision.sentence, finding.sentence, " ".join(brief_lines(decision))):
        assert ("would cost $0.0" in said, "save" in said) == (True, False)


def test_dollars_a_month_say_which_they_are():
    days = range(1, 9)
    answers = given("a", 90, days=days, down=0.2) + given("b", 30, days=days, down=0.2, **CHEAP)
    decision, finding = verdicts_on(answers, margin="20")
    assert finding.sentence.endswith("$36.00 a month at today's share.")
    assert decision.sentence.endswith("It would save $144 a month if it took all the traffic.")

    past = verdicts_on(answers, margin="20", to="2026-06-27", **{"from": "2026-06-21"})
    assert all("$36.00 a month at its share up to 2026-06-27." in one.sentence for one in past)


def test_decide_gives_the_verdict_why_the_dollars_what_is_missing_and_then_the_measures():
    decision = verdicts("too wide")[0]
    verdict, money, missing, _advice, _, heading, first, *_ = brief_lines(decision)
    assert verdict == f"Wait. {decision.summary}"
    assert (money.startswith('"b" saves $0.04'), "needs more thumbs" in missing) == (True, True)
    assert (heading.split()[0], first.split()[:3]) == ("measure", ["Down", "rate", "unclear"])


def test_long_names_leave_the_table_within_100_columns():
    names = {arm: f"us.anthropic.claude-{arm}-4-5-20251001-v1:0" for arm in "ab"}
    decision = verdicts("a rate is breached")[0].model_copy(update={"names": names})
    assert max(map(len, measure_lines(decision, "failed"))) <= 100


def test_a_rollouts_stored_check_gets_todays_words():
    stored = verdicts("no worse")[0].model_dump(by_alias=False, exclude={"by_thumbs", "decided_by"})
    stored |= {"dimension": MARKED_ARM.name, "candidate": "candidate", "control": "control"}
    old = Decision.model_validate(stored | {"within": [STAGE.name], "sentence": "As it was."})
    assert old.sentence.startswith("Keep the candidate. It is no worse than control, within")
    assert ("stage" in old.sentence, old.summary) == (False, verdicts("no worse")[0].summary)


def test_what_was_not_read_is_said_and_is_never_called_none():
    answers = rated(400, 0.2, variant="b") + rated(500, 0.2, variant="a")
    (finding,) = report_on(answers, margin="15").findings
    assert finding.summary.endswith("within the margin, but not everything could be read.")
    waiting = decision_on(answers, margin="15", thumbsOnly="false")
    assert waiting.summary.startswith("Not all answers could be read")
    assert decision_on([], complete_after=NOW).summary.startswith("Not all thumbs could be read")
    assert "no thumbs against" not in decision_on([]).sentence


def around_the_split(before, after, down):
    answers = given("a", before, days=[20], down=0.2) + given("a", after, down=down)
    return verdicts_on(answers, "period", "before", "after", **SPLIT)


def test_a_split_is_answered_in_its_own_terms():
    decision, finding = around_the_split(500, 400, 0.4)
    for said in (finding.summary, finding.sentence):
        assert said.startswith("Answers after Jun 15 were rated worse than before: 40")
    assert finding.advice == "Find what changed around Jun 15, and fix it or undo it."
    assert decision.sentence.startswith("Roll back the change of Jun 15. It is worse than the time")
    assert decision.advice.startswith("Find what changed at that time")


@pytest.mark.parametrize(
    ("before", "after", "advice"),
    [
        (10, 400, "Start the window earlier"),
        (50, 400, "Start the window earlier"),
        (900, 10, "Take in more days after Jun 15: it needs about 10 more thumbs."),
        (900, 100, "Take in more days after Jun 15: it needs about"),
    ],
)
def test_the_time_before_a_split_is_never_asked_for_more_thumbs(before, after, advice):
    decision, finding = around_the_split(before, after, 0.2)
    assert (finding.verdict, finding.advice.startswith(advice)) == ("unclear", True)
    assert not re.search('before"? needs', finding.sentence + decision.sentence)
    assert ("Start the window earlier" in decision.summary) == (before < after)


def test_an_old_app_version_is_never_asked_for_more_thumbs():
    old = given("a", 10, days=range(18, 22), down=0.2, app_version="1.0")
    new = given("a", 50, days=range(1, 8), down=0.2, app_version="1.1")
    decision, finding = verdicts_on(old + new, "appVersion", "1.0", "1.1")
    assert (finding.ended, finding.thumbs_needed, decision.short) == (["1.0"], None, None)
    assert finding.sentence.startswith('App version "1.1" cannot yet be told from "1.0"')
    assert finding.advice.startswith('"1.0" has stopped getting answers, so only a window')
    assert decision.summary.endswith("so more days will not help.")


@pytest.mark.parametrize(
    ("rates", "written"),
    [
        ((0.321, 0.2), ["32%", "20%"]),
        ((0.204, 0.196), ["20.4%", "19.6%"]),
        ((0.0004, 0), ["0.04%", "0%"]),
        ((0.996, 0.055), ["99.6%", "5.5%"]),
    ],
)
def test_rounding_hides_neither_a_small_rate_nor_a_gap(rates, written):
    assert plain_percents(*rates) == written


def test_the_console_calls_each_dimension_what_the_sentences_do():
    labels = (ROOT / "web/src/words.js").read_text()
    for name in set(DIMENSIONS) - {PERIOD}:
        assert f'  {name}: "{in_words(name).capitalize()}",' in labels


def test_a_count_agrees_with_its_noun():
    counts = [(1, "hour"), (1200, "answer"), (1, "person"), (2, "person"), (1.5, "day")]
    assert [counted(*one) for one in counts] == [
        *("1 hour", "1,200 answers", "1 person", "2 people", "1.5 days")
    ]
