"""The reply carries each judgement and line that the console and the commands both show."""

import re
from datetime import date
from typing import get_args

import pytest

from response_feedback.analysis.decision.models import Obstacle
from response_feedback.analysis.models import TrafficRate
from response_feedback.analysis.report.score_lines import with_lines
from response_feedback.analysis.scores import ScoreDay
from response_feedback_cli.decision_text import brief_lines, decision_lines
from response_feedback_cli.report_tables import table_lines
from response_feedback_cli.score_text import summary_sentence
from tests.analysis.test_plain_lines import SPLIT, verdicts
from tests.analysis.test_trends import report_of
from tests.support.answers import decided_on, given
from tests.support.scores import judged, unscored


@pytest.mark.parametrize(
    ("cause", "does_harm", "advice"),
    [
        ("worse by thumbs", True, 'Give everyone "a" again.'),
        ("a guardrail looks worse", True, "Change nothing yet, and look again later."),
        ("too wide", False, "Change nothing yet, and look again"),
        ("no worse", False, 'Give "b" to everyone.'),
    ],
)
def test_a_verdict_says_whether_its_saving_is_a_gain_and_what_to_do(cause, does_harm, advice):
    decision, finding = verdicts(cause)
    assert [one.model_dump()["doesHarm"] for one in (decision, finding)] == [does_harm] * 2
    assert decision.model_dump()["advice"].startswith(advice)
    assert all(decision.advice in lines(decision) for lines in (brief_lines, decision_lines))


@pytest.mark.parametrize("code", get_args(Obstacle.model_fields["code"].annotation))
def test_whatever_holds_a_decision_up_it_says_what_to_do_and_names_no_flag(code):
    held_up = {"obstacle": Obstacle(code=code, sentence="So.")}
    assert re.fullmatch(r"[A-Z][^`]+\.", verdicts("too wide")[0].model_copy(update=held_up).advice)


def test_the_commands_table_calls_a_split_what_the_console_does():
    answers = given("a", 30, days=[20], down=0.2) + given("a", 30, down=0.2)
    tables = "\n".join(table_lines(report_of(answers, **SPLIT)))
    assert ("\nbefore and after " in tables, "period" in tables) == (True, False)


def test_a_compared_score_has_its_doubts_in_words():
    decision = decided_on(judged("a", 100, fails=0) + judged("b", 100, fails=0), decideBy="helpful")
    (score,) = decision.scores
    assert (score.doubts, score.notes[0][:23]) == (["constant"], "The score hardly varies")


def test_a_reports_score_says_whether_it_agrees_how_it_moves_and_what_to_do():
    (score,) = report_of(judged("a", 2000)).scores
    assert score.headline == "helpful agrees with your users' thumbs"
    assert score.summary.startswith("60% of the 30 rated answers that it marked low got a down")
    assert (score.movement.verdict, score.advice) == ("unclear", "You can let it decide a rollout.")

    low = TrafficRate(value=0.6, low=0.5, high=0.7, n=80)
    fell = with_lines(
        score.model_copy(update={"daily": [ScoreDay(date=date(2031, 3, 4), mean=low)]})
    )
    assert fell.movement.sentence == "Below its mean on Mar 4: 60.0% (n=80)."
    assert fell.advice.startswith("Find out why it fell.")
    assert all(line in summary_sentence(fell) for line in (fell.movement.sentence, fell.advice))


def test_a_score_on_rated_answers_alone_is_not_offered_to_decide():
    (score,) = report_of(unscored(judged("a", 2000), lambda one: one.is_down is None)).scores
    assert ("never decides" in score.advice, "You can" in score.advice) == (True, False)
