"""Keep, roll back or wait."""

import os

import pytest
import time_machine

from tests.support.answers import NOW, decision_on, rated
from tests.support.client import a_rollout, assert_each_is_refused
from tests.support.rows import ago


def rollout(a_day, down_rate, days=10):
    return [
        answer
        for days_ago in range(days)
        for answer in rated(a_day, 0.2, variant="a", days_ago=days_ago)
        + rated(a_day, down_rate, variant="b", days_ago=days_ago, cost_usd=0.02)
    ]


@pytest.mark.parametrize(
    ("a_day", "down_rate", "expected", "words"),
    [
        (200, 0.2, "keep", 'Keep "b". It is no worse than "a"'),
        (2000, 0.225, "keep", 'Keep "b". It is surely a little worse than "a"'),
        (50, 0.36, "rollBack", 'Roll back "b"'),
        (25, 0.2, "wait", "Wait."),
    ],
)
def test_the_interval_decides(a_day, down_rate, expected, words):
    found = decision_on(rollout(a_day, down_rate))
    assert (found.decision, found.slightly_worse) == (expected, "little" in words)
    assert found.sentence.startswith(words)
    assert found.saving.per_answer_usd == 0.03
    assert (found.days_needed is None) == (expected != "wait")


def test_the_history_is_what_each_morning_would_have_said():
    answers = rollout(200, 0.2)
    history = decision_on(answers).history
    assert [look.of_control.n for look in history] == list(range(200, 2001, 200))
    assert (history[0].decision, history[-1].decision) == ("wait", "keep")
    earlier = [one for one in answers if one.thumb.updated_at.date() <= history[3].date]
    assert decision_on(earlier, to=str(history[3].date)).history == history[:4]


def test_a_long_history_has_every_day():
    history = decision_on(rollout(2, 0.2, days=120), **{"from": "2026-03-03"}).history
    assert [look.of_control.n for look in history] == list(range(2, 241, 2))


def test_the_days_needed_are_about_right():
    more = decision_on(rollout(25, 0.2)).days_needed
    sooner, later = (rollout(25, 0.2, days=10 + round(more * times)) for times in (0.9, 1.2))
    since = {"from": "2026-01-01"}
    assert [decision_on(one, **since).decision for one in (sooner, later)] == ["wait", "keep"]


def test_models_are_compared_like_for_like_under_any_id():
    answers = (
        rated(1200, 0.2, model="us.b", turn_class="none")
        + rated(300, 0.5, model="global.b", turn_class="full")
        + rated(300, 0.1, model="a", turn_class="none")
        + rated(1200, 0.4, model="a", turn_class="full")
    )
    found = decision_on(answers, dimension="MODEL", candidate="eu.B")
    assert (found.decision, found.candidate, found.difference.value) == ("rollBack", "b", 0.1)


def test_a_misspelt_arm_waits_and_lists_the_known_ones():
    found = decision_on(rollout(200, 0.2), candidate="c")
    assert (found.decision, found.short.arm, found.days_needed) == ("wait", "c", None)
    assert [one.sentence for one in found.warnings] == [
        '"c" has no thumbs. Known in this window: a, b.'
    ]


def test_nothing_is_decided_on_a_window_whose_start_was_not_read():
    found = decision_on(rollout(200, 0.2), complete_after=NOW)
    assert (found.decision, found.difference, found.history) == ("wait", None, [])
    assert [one.code for one in found.warnings] == ["cutShort"]
    assert found.sentence.startswith("Wait. Thumbs before 2026-06-30 12:00 UTC could not be read")


@pytest.mark.parametrize(
    ("share", "codes"), [("50%", []), ("0,5", []), ("50", []), ("10%", ["split"])]
)
def test_without_a_snapshot_the_thumbs_show_a_split_that_was_not_planned(share, codes):
    assert [one.code for one in decision_on(rollout(25, 0.2), share=share).warnings] == codes


BAD_QUESTIONS = [
    ({"from": ""}, "from: must be given"),
    ({"days": "7"}, "takes only"),
    ({"dimension": "variant"}, "FEEDBACK_DIMENSIONS adds more"),
    ({"dimension": "period"}, "needs splitAt"),
    ({"candidate": "us.A"}, "different arms"),
    ({"model": "a"}, "only one arm"),
    ({"share": "1"}, "such as 10% or 0.1"),
    ({"share": "nan"}, "such as 10% or 0.1"),
    ({"from": "2100-01-01"}, "must not be after"),
]


def test_a_bad_question_is_refused_with_its_cause(api, wire):
    assert_each_is_refused(api.decision, BAD_QUESTIONS, wire)


def flags_of(query):
    return [f"--{name}={value}" for name, value in query.items()]


def test_the_command_exits_with_the_decision_and_agrees_with_the_route(api, table, command):
    for model, downs in (("a", 2), ("b", 2), ("bad", 28)):
        table.add_rated(
            model, up=40 - downs, down=downs, modelInfo={"modelId": model}, at=ago(days=2)
        )

    def decide(*flags, **query):
        return command("decide", "--thumbs-only", *flags, *flags_of(a_rollout() | query))

    for done, code, word in (
        (decide(margin="50"), 0, "Keep"),
        (decide(candidate="bad"), 3, "Roll back"),
        (decide(), 4, "Wait"),
    ):
        assert (done.code, done.out.startswith(word)) == (code, True)
    with time_machine.travel(ago(seconds=0), tick=False):
        printed = decide("--json", margin="50").json()
        assert printed == api.decision(margin="50", thumbsOnly="true").json


def test_a_failure_exits_with_none_of_the_three_codes(command):
    flags = flags_of(a_rollout())
    assert command("decide", *flags[:2]).code == 2
    os.environ["DYNAMODB_SESSIONS_METADATA_TABLE_NAME"] = "missing"
    assert command("decide", *flags).code == 1
