"""Rated answers in bulk, for rules that need more thumbs than the emulator can serve quickly."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from itertools import count
from types import SimpleNamespace

from response_feedback.analysis.completeness import Gap
from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.engine import new_engine
from response_feedback.analysis.load.relation import ANY_KEY, of_thumbs, with_raters
from response_feedback.analysis.load.window import loaded_from
from response_feedback.analysis.question import Question
from response_feedback.analysis.report import assemble
from response_feedback.analysis.report.findings import findings
from response_feedback.analysis.sums.groups import Groups
from response_feedback.analysis.sums.guardrails import Guardrails
from response_feedback.analysis.sums.scores import Agreements
from response_feedback.answers.turn_facts import Turn
from response_feedback.incidents.detector import Detector, span_before
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.wording import shown
from response_feedback.settings import Settings
from response_feedback.table.live_thumbs import RatedAnswers
from response_feedback.table.stamps import RatedAnswer
from response_feedback.thumbs.thumb import MessageRef, StoredThumb
from tests.support.relation import Answer, engine_with, loaded_at

NOW = datetime(2026, 6, 30, 12, tzinfo=UTC)
DEPLOYMENT = Settings(FEEDBACK_DIMENSIONS="variant")
SINCE = {"from": "2026-05-20"}
_numbers = count()


def rated(n, down_rate, *, user=None, days_ago=1, reason=None, variant=None, **facts):
    """The downs are evenly spaced. Each thumb has its own user, unless one is named."""
    at = NOW - timedelta(days=days_ago)
    turn = Turn(at, 0.05, None, None, None, None, False, None, own_values={"variant": variant})
    answers = []
    for is_down in map(share(down_rate), range(n)):
        name = f"user-{next(_numbers)}"
        thumb = StoredThumb(
            MessageRef(user or name, name, 1), -1 if is_down else 1, reason, None, at
        )
        answers.append(RatedAnswer(thumb, turn._replace(**facts)))
    return answers


def given(variant, n, *, days=(1,), down=None, user=None, **facts):
    """n answers on each of those days ago, rated if `down` is a rate.

    A fact can be a function of the answer's place. The arm is both the model and the variant.
    """
    answers = []
    for days_ago in days:
        at = NOW - timedelta(days=days_ago)
        turn = Turn(
            at, 0.05, None, variant, None, None, False, None, own_values={"variant": variant}
        )
        for place in range(n):
            its = {name: fact(place) if callable(fact) else fact for name, fact in facts.items()}
            is_down = None if down is None else share(down)(place)
            who = next(_numbers) if user is None else user
            answers.append(Answer(who, turn._replace(**its), is_down))
    return answers


def share(rate, hit=True, miss=False):
    """Evenly spaced."""
    return lambda place: hit if round((place + 1) * rate) > round(place * rate) else miss


def failing(rate):
    return share(rate, "error", "completed")


def verdicts_on(answers, dimension="variant", control="a", candidate="b", **query):
    """The decision and the candidate's finding, with a snapshot of every answer."""
    with engine_with(answers) as engine:
        decision = _decided(engine, _about(dimension, control, candidate, **query))
        return decision, _finding(engine, dimension, decision.candidate, **query)


def decided_on(answers, *sides, **query):
    """Only the decision of `verdicts_on`."""
    with engine_with(answers) as engine:
        return _decided(engine, _about(*sides, **query))


def finding_on(answers, **query):
    """Only the finding of `verdicts_on`."""
    with engine_with(answers) as engine:
        return _finding(engine, "variant", "b", **query)


def guardrails_on(answers, **query):
    """Only the guardrails of that decision, by their measures."""
    question = _about(**query)
    with engine_with(answers) as engine:
        guardrails = Guardrails(question, loaded_at(NOW, engine, question), "variant")
        return {one.measure: one for one in guardrails.of("b", "a")}


def _about(dimension="variant", control="a", candidate="b", **query):
    arms = {"dimension": dimension, "control": control, "candidate": candidate}
    return asked(DecisionQuestion, **arms | SINCE | query)


def _decided(engine, question):
    return decide(question, loaded_at(NOW, engine, question), NOW, 20)


def _finding(engine, dimension, arm, **query):
    question = asked(Question, **SINCE | query)
    found = _findings(question, loaded_at(NOW, engine, question))
    return next((one for one in found if (one.dimension, one.arm) == (dimension, arm)), None)


def _findings(question, window):
    """The rest of a report would take longer than these do. They have no baseline."""
    groups = Groups(window.engine, window.arms.column_names(), {})
    return findings(question, window, groups, {}, Agreements(window), 20, lambda: True)[0]


def codes(verdict):
    return [one.code for one in verdict.warnings]


def asked(kind, **query):
    return kind.deployed_with(DEPLOYMENT).model_validate(query)


@contextmanager
def loaded(answers, question=None, span=None, complete_after=None):
    """As for a host with no snapshot, of which only the rated answers can be read."""
    question = question or asked(Question, days="365")
    span = span or question.span(NOW)
    with new_engine() as engine:
        relation = of_thumbs(engine, with_raters(answers, ANY_KEY), max(NOW, span.end))._replace(
            live=RatedAnswers([], complete_after),
            answer_gaps=(Gap(span.start, span.end, "Answers could not be read."),),
        )
        yield loaded_from(relation, question, span)


def report_on(answers, has_time=lambda: True, **query):
    question = asked(Question, **query)
    with loaded(answers, question) as found:
        return assemble.report_on(question, found, 20, has_time)


def findings_on(answers):
    """Only the findings of `report_on`."""
    question = asked(Question)
    with loaded(answers, question) as found:
        return _findings(question, found)


def decision_on(answers, complete_after=None, **query):
    usual = {"dimension": "variant", "control": "a", "candidate": "b", "from": "2026-06-21"}
    usual["thumbsOnly"] = "true"
    question = asked(DecisionQuestion, **usual | query)
    with loaded(answers, question, complete_after=complete_after) as found:
        return decide(question, found, NOW, 20)


def watch_on(answers, now=NOW, known=(), complete_after=None, **query):
    """One check's result, with its incidents both as they are shown and as they are stored."""
    question = asked(WatchQuestion, **query)
    with loaded(answers, question, span_before(now), complete_after) as found:
        return _checked(question, found, known)


def watch_on_every_answer(answers, now=NOW, known=()):
    question = asked(WatchQuestion)
    with engine_with(answers) as engine:
        return _checked(question, loaded_at(now, engine, question), known)


def _checked(question, found, known):
    result, tracked = Detector(question, found, 20).after(known)
    return SimpleNamespace(
        **dict(result) | {"incidents": [shown(one, question) for one in tracked]}, tracked=tracked
    )
