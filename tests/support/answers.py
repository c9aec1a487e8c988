"""Rated answers in bulk, for rules that need more thumbs than the emulator can serve quickly."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count

from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.engine import new_engine
from response_feedback.analysis.load.live import LiveAnswers, RatedAnswer
from response_feedback.analysis.load.loader import loaded_into
from response_feedback.analysis.question import Question
from response_feedback.analysis.report import assemble
from response_feedback.analysis.watch.check import span_before, watch
from response_feedback.analysis.watch.question import WatchQuestion
from response_feedback.answers.turn_facts import Turn
from response_feedback.settings import Settings
from response_feedback.thumbs.thumb import MessageRef, StoredThumb

NOW = datetime(2026, 6, 30, 12, tzinfo=UTC)
DEPLOYMENT = Settings(FEEDBACK_DIMENSIONS="variant")
_numbers = count()


def rated(n, down_rate, *, user=None, days_ago=1, reason=None, variant=None, **facts):
    """The downs are evenly spaced. Each thumb has its own user, unless one is named."""
    at = NOW - timedelta(days=days_ago)
    turn = Turn(at, 0.05, None, None, None, None, False, None, own_values={"variant": variant})
    answers = []
    for place in range(n):
        name = f"user-{next(_numbers)}"
        is_down = round((place + 1) * down_rate) > round(place * down_rate)
        thumb = StoredThumb(
            MessageRef(user or name, name, 1), -1 if is_down else 1, reason, None, at
        )
        answers.append(RatedAnswer(thumb, turn._replace(**facts)))
    return answers


def asked(kind, **query):
    return kind.deployed_with(DEPLOYMENT).model_validate(query)


@contextmanager
def loaded(answers, question=None, span=None, complete_after=None):
    question = question or asked(Question, days="365")
    with new_engine() as engine:
        live = LiveAnswers(answers, complete_after)
        yield loaded_into(engine, question, span or question.span(NOW), live)


def report_on(answers, has_time=lambda: True, **query):
    question = asked(Question, **query)
    with loaded(answers, question) as found:
        return assemble.report_on(question, found, 20, has_time)


def decision_on(answers, complete_after=None, **query):
    usual = {"dimension": "variant", "control": "a", "candidate": "b", "from": "2026-06-21"}
    question = asked(DecisionQuestion, **usual | query)
    with loaded(answers, question, complete_after=complete_after) as found:
        return decide(question, found, NOW, 20)


def watch_on(answers, now=NOW, **query):
    question = asked(WatchQuestion, **query)
    with loaded(answers, question, span_before(now)) as found:
        return watch(question, found, 20)
