"""With the usual terms, the real recorder and the real step, a bad candidate is rolled back.

The harms are large, so that few answers show them. `make bench-statistics` has the slight ones.
"""

import contextvars
from datetime import timedelta
from functools import partial

import pytest

from response_feedback.recording.writing.shutdown import drain
from tests.rollouts.app import LARGE, SMALL, App
from tests.support.rollouts import NAME
from tests.support.rows import ago
from tests.support.stamper import run_scheduled

QUICK = partial(App.answers, duration_ms=4000, usd=0.01)


def step():
    return run_scheduled("step_rollouts")


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (App.hangs, "100.0% of its answers were stopped"),
        (App.is_killed, "100.0% of its answers failed"),
        (App.says_sorry, "100.0% of its answers were incomplete"),
        (partial(App.answers, finish_reason="length"), "100.0% of its answers were incomplete"),
        (App.falls_back, "100.0% of its answers had a failed call"),
        (App.is_regenerated, "50.0% of its answers were regenerated"),
        (partial(QUICK, duration_ms=12_000), "took 12.0 s (n=24) against 4.0 s (n=42)"),
        (partial(QUICK, usd=0.03), "set the cost limit (`--max-cost`) to 3.3x"),
    ],
    ids=["hangs", "killed", "sorry", "truncated", "fallback", "regenerated", "slow", "dear"],
)
def test_it_is_rolled_back_and_the_message_has_the_cause(
    begin, table, store, topic, clock, harm, cause
):
    clock.move_to(ago(hours=-1).replace(minute=5))  # The two sides must share an hour.
    begin()
    app = App(table, store)
    app.serves("control", 42, QUICK)
    contextvars.copy_context().run(app.serves, "candidate", 24, harm)
    clock.shift(timedelta(minutes=16))

    step()

    (message,) = topic.messages
    assert message.startswith(f"{NAME} was rolled back. Everyone now gets control.")
    assert (cause in message, f"It tested {SMALL} against {LARGE}." in message) == (True, True)
    assert "saves" not in message


def test_downs_count_though_their_answers_were_regenerated_and_rated_up(
    begin, rollout, table, store, topic, token_api
):
    def rates(app, user, value):
        app.answers(user)
        drain()
        assert token_api.put(value, user=user, session=user, message=1).status_code == 200

    def dislikes_it_at_first(app, user):
        rates(app, user, -1)
        rates(app, user, 1)

    begin()
    app = App(table, store)
    app.serves("control", 24, partial(rates, value=1))
    app.serves("candidate", 12, dislikes_it_at_first)
    step()
    compared = rollout("status", "--json").json()["decision"]["ofCandidate"]
    assert (compared["n"], compared["downRate"]) == (24, 0.5)


def test_a_swap_after_the_keep_gets_no_users_and_is_told_once(
    begin, rollout, table, store, topic, clock
):
    begin()
    App(table, store).serves("candidate", 1)
    step()
    rollout("keep")
    clock.shift(timedelta(days=40))

    assert App(table, store).answers("anyone") == SMALL
    assert App(table, store, candidate="gpt-4.1-nano").answers("anyone", 2) == LARGE
    drain()
    step()
    step()

    _, told = topic.messages
    assert f"has offered gpt-4.1-nano as the candidate, but this run tested {SMALL}" in told
    assert "roll this run back, and start cheaper-model again" in told


def test_an_unlabelled_swap_after_the_keep_rolls_it_back(
    begin, rollout, table, store, topic, clock
):
    def serve(model, n):
        app = App(table, store, candidate=model)
        for number in range(n):
            app.answers(f"{model}-{number}")
        drain()

    begin(stages="50%")
    serve("our-small", 12)
    step()
    rollout("keep")
    clock.shift(timedelta(days=40))
    serve("our-small", 12)
    assert step()["changed"] == 0
    serve("our-tiny", 14)
    assert step()["changed"] == 1
    assert (
        "put our-tiny in the candidate's place, but this run tested our-small" in topic.messages[-1]
    )
