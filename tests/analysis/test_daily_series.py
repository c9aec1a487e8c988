"""A decision's figures for each day by itself."""

from datetime import timedelta

import pytest

from response_feedback.analysis.completeness import Gap
from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.load.window import loaded_from
from response_feedback.analysis.question import Asked
from tests.support.answers import NOW, asked, decision_on, failing, given, rated, share
from tests.support.relation import engine_with, loaded_at
from tests.support.scores import judged

ARMS = {"dimension": "variant", "control": "a", "candidate": "b", "from": "2026-06-27"}


def daily_of(answers, *gaps, **query):
    question = asked(DecisionQuestion, **ARMS | query)
    with engine_with(answers) as engine:
        relation = loaded_at(NOW, engine, question).relation._replace(answer_gaps=gaps)
        return decide(question, loaded_from(relation, question, question.span(NOW)), NOW, 20).daily


def series(daily, measure, side="candidate"):
    (found,) = (one for one in daily.measures if one.measure == measure)
    return list(zip(getattr(found, side), getattr(found, f"{side}_n"), strict=True))


def test_each_day_stands_alone_in_its_measures_unit_and_too_few_give_only_their_n():
    usual = {"down": 0.2, "outcome": failing(0), "duration_ms": 2000}
    daily = daily_of(
        [
            *given("a", 50, days=(3, 2, 1), **usual),
            *given("b", 40, days=(3,), **usual, cost_usd=0.01),
            *given("b", 19, days=(2,), **usual),
            *given("b", 40, down=0.5, outcome=failing(0.25), duration_ms=900, cost_usd=0.0125),
            *given("other", 30, down=1),
        ]
    )
    assert [one.day for one in daily.dates] == [27, 28, 29, 30]
    assert series(daily, "down") == [(0.2, 40), (None, 19), (0.5, 40), (None, 0)]
    assert series(daily, "down", "control") == [(0.2, 50)] * 3 + [(None, 0)]
    assert series(daily, "failed") == [(0, 40), (None, 19), (0.25, 40), (None, 0)]
    assert series(daily, "duration") == [(2000, 40), (None, 19), (900, 30), (None, 0)]
    assert series(daily, "cost") == [(0.01, 40), (None, 19), (0.0125, 30), (None, 0)]
    assert "toolErrors" not in [one.measure for one in daily.measures]


def test_the_days_are_those_of_the_questions_zone():
    answers = [one for arm in "ab" for one in given(arm, 20, days=(1.4,), down=0.5, duration_ms=5)]
    for zone, expected in (("UTC", [0, 0, 20, 0]), ("America/Boise", [0, 20, 0, 0])):
        daily = daily_of(answers, timeZone=zone)
        assert [[n for _, n in series(daily, one)] for one in ("down", "duration")] == [
            expected
        ] * 2


def test_a_fact_has_no_rate_before_a_side_first_records_it():
    daily = daily_of(
        [
            *(one for arm in "ab" for one in given(arm, 40, days=(3, 2))),
            *given("a", 40, days=(1, 0)),
            *given("b", 40, days=(1, 0), tool_errors=share(0.1, 1, 0)),
        ]
    )
    assert series(daily, "toolErrors") == [(None, None)] * 2 + [(0.1, 40)] * 2
    assert series(daily, "toolErrors", "control") == [(None, None)] * 4


def test_an_app_that_records_only_failures_had_none_on_its_other_days():
    answers = given("a", 40, days=(2, 1)) + given("b", 40, days=(2,))
    daily = daily_of(answers + given("b", 40, outcome=share(0.5, "error", None)))
    assert series(daily, "failed")[1:3] == [(0, 40), (0.5, 40)]
    assert series(daily, "failed", "control")[1:3] == [(0, 40), (0, 40)]


def test_a_day_that_was_not_read_has_no_count():
    answers = [one for arm in "ab" for one in given(arm, 20, days=(3, 1, 0), outcome=failing(0.5))]
    daily = daily_of(answers, Gap(NOW - timedelta(hours=13), NOW, "Not swept.", is_usual=True))
    assert series(daily, "failed") == [(0.5, 20), (None, 0), (0.5, 20), (None, None)]

    thumbs = [one for arm in "ab" for one in rated(20, 0.5, variant=arm)]
    cut = decision_on(thumbs, complete_after=NOW - timedelta(days=2), **ARMS).daily
    assert series(cut, "down") == [(None, None), (None, 0), (0.5, 20), (None, 0)]


def test_in_a_sample_the_n_is_what_the_value_rests_on(monkeypatch):
    monkeypatch.setattr(Asked, "sample_size", 400)
    monkeypatch.setattr("response_feedback.analysis.load.answers.LEAST_ANSWERS_SAMPLED", 100)
    daily = daily_of(given("a", 1600, duration_ms=7) + given("b", 40, duration_ms=9))
    assert series(daily, "duration", "control")[2] == (7, 400)
    assert series(daily, "duration")[2] == (9, 40)


@pytest.mark.parametrize(("asked_for", "first"), [("s6", "score:s6"), ("thumbs", "score:s0")])
def test_it_has_the_last_60_days_and_5_scores_of_which_the_deciding_one_is_first(asked_for, first):
    others = "s0=1 s1=1 s2=1 s3=1 s4=1 s5=1 "
    answers = [
        one._replace(columns={"answer_scores": others + one.columns["answer_scores"]})
        for arm in "ab"
        for one in judged(arm, 40, name="s6", fails=0.25, days=(70, 1))
    ]
    daily = daily_of(answers, decideBy=asked_for, **{"from": "2026-04-15"})
    scores = [one.measure for one in daily.measures if one.measure.startswith("score:")]
    assert (len(scores), scores[0]) == (5, first)
    assert (len(daily.dates), daily.dates[-1]) == (60, NOW.date())
    mean = 0.75 if asked_for == "s6" else 1
    assert series(daily, first) == [(None, 0)] * 58 + [(mean, 40), (None, 0)]
