"""Rated answers in bulk, for rules that need more thumbs than the emulator can serve quickly."""

from datetime import UTC, datetime, timedelta
from itertools import count

from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.dimensions import RatedAnswer
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.assemble import AnswersInWindow, fleet_report
from response_feedback.answers.turn_facts import Turn
from response_feedback.thumbs.thumb import MessageRef, StoredThumb

NOW = datetime(2026, 6, 30, 12, tzinfo=UTC)
OWN = {"variant": "variant"}
_numbers = count()


def rated(n, down_rate, *, user=None, days_ago=1, reason=None, variant=None, **facts):
    """The downs are evenly spaced. Each thumb has its own user, unless one is named."""
    at = NOW - timedelta(days=days_ago)
    turn = Turn(
        at, 0.05, None, None, None, None, False, None, own_values=f"variant={variant or ''}"
    )
    answers = []
    for place in range(n):
        name = f"user-{next(_numbers)}"
        is_down = round((place + 1) * down_rate) > round(place * down_rate)
        thumb = StoredThumb(
            MessageRef(user or name, name, 1), -1 if is_down else 1, reason, None, at
        )
        answers.append(RatedAnswer(thumb, turn._replace(**facts)))
    return answers


def report_on(answers, has_time=lambda: True, **query):
    question = Question.with_dimensions(OWN).model_validate(query)
    return fleet_report(question, question.span(NOW), AnswersInWindow(answers), 20, None, has_time)


def decision_on(answers, complete_after=None, **query):
    usual = {"dimension": "variant", "control": "a", "candidate": "b", "from": "2026-06-21"}
    question = DecisionQuestion.with_dimensions(OWN).model_validate(usual | query)
    return decide(question, question.span(NOW), NOW, AnswersInWindow(answers, complete_after), 20)
