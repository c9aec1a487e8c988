"""The guide's recipes for staff and for one customer keep them off both sides of a rollout."""

import re
from contextlib import suppress
from itertools import count

import pytest

from response_feedback.recorder import Recorder
from response_feedback.recording.writing.shutdown import drain
from response_feedback.rollouts.step import stepped
from tests.rollouts.app import LARGE, SMALL
from tests.support.project import ROOT
from tests.support.responses import openai_chat
from tests.support.rollouts import NAME, check_on, daily, day, marked, started

OUTSIDERS = [f"outsider-{number}" for number in range(4)]
RECIPES = [("Try it on staff first", SMALL), ("Leave one customer out", LARGE)]


def recipe_under(heading):
    """Gives a function that answers a user by the guide's own lines, and returns the model."""
    guide = (ROOT / "docs/guides/roll-out.md").read_text()
    lines = re.search(rf"## {heading}\n.*?```python\n(.*?)```", guide, re.DOTALL)[1]
    messages = count(1)

    def answer(recorder, user, call=openai_chat):
        names = {"recorder": recorder, "user": user, "chat": user, "reply": next(messages)}
        names |= {"customer": "acme" if user in OUTSIDERS else "other", "LEFT_OUT": {"acme"}}
        names |= {"STAFF": OUTSIDERS, "LARGE": LARGE, "SMALL": SMALL, "call": call}
        with suppress(ConnectionError):
            exec(f"{lines}    answer.add(call(model))", names)
        drain()
        return names["model"], names["reply"]

    return answer


def failing(_model):
    raise ConnectionError


@pytest.mark.parametrize(("heading", "theirs"), RECIPES)
def test_their_failures_and_thumbs_reach_neither_side(
    heading, theirs, table, store, begin, rollout, token_api
):
    def checked():
        rollout("check")
        check = store.checked(store.get(NAME).run).check
        thumbs = check.decision.of_candidate.n + check.decision.of_control.n
        return check.stage.answers, thumbs, check.decision.guardrails, check.decision.warnings

    def rates(user, value):
        model, message = answer(recorder, user)
        assert token_api.put(value, user=user, session=user, message=message).status_code == 200
        return model

    begin(stages="50%")
    answer, recorder = recipe_under(heading), Recorder(table.resource.name)
    assert {rates(f"user-{number}", 1) for number in range(6)} == {LARGE, SMALL}
    before = checked()
    assert before[:2] == (6, 6)

    for user in OUTSIDERS:
        assert (rates(user, -1), answer(recorder, user, failing)[0]) == (theirs, theirs)
    assert checked() == before


@pytest.mark.parametrize(("heading", "theirs"), RECIPES)
@pytest.mark.parametrize(("action", "others"), [("keep", SMALL), ("roll-back", LARGE)])
def test_the_verdict_does_not_move_them(heading, theirs, action, others, table, begin, rollout):
    begin()
    rollout(action)
    answer, recorder = recipe_under(heading), Recorder(table.resource.name)
    assert [answer(recorder, user)[0] for user in (OUTSIDERS[0], "user-1")] == [theirs, others]


@pytest.mark.parametrize(
    ("days", "harm", "state", "theirs"),
    [
        (7, 0, "kept", {"down": 0.9, "failing": 0.5, "tool_errors": 1, "ending": "refused"}),
        (1, 0.3, "rolledBack", {"down": 0}),
    ],
)
def test_as_many_outsiders_as_users_change_no_figure_of_the_verdict(days, harm, state, theirs):
    run = started(stages="50%")
    users = daily(run, 600, days=range(days), down=0.2, harm=harm)
    outsiders = [
        one
        for on in range(days)
        for one in marked(run, "candidate", 600, on=on + 0.5, rollouts=None, **theirs)
    ]
    alone, beside_them = (check_on(run, one, on=days) for one in (users, users + outsiders))
    assert beside_them.decision == alone.decision
    assert stepped(run, beside_them, day(days)).state == state
