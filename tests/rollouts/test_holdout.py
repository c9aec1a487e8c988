"""After a step's keep, some users stay on control for two weeks, and harm still rolls it back."""

from functools import cache

import pytest

from response_feedback.rollouts.step import stepped
from response_feedback.state.assignment import gets_candidate
from tests.support.rollouts import acted, as_planned, check_on, daily, day, started, step

USERS = [f"user-{number}" for number in range(2000)]


@cache
def good_trial():
    run = started(stages="50%")
    trial = daily(run, 600, days=range(7), down=0.2)
    return trial, check_on(run, trial, on=7)


def kept(**terms):
    trial, check = good_trial()
    run = stepped(started(stages="50%", **terms), check, day(7))
    assert run.state == "kept"
    return run.model_copy(update={"unsent": []}), trial


def on_control(run, on):
    return {user for user in USERS if not gets_candidate(run.mark_for(user, day(on)))}


def test_a_tenth_stay_on_control_for_14_days_and_none_of_them_ever_had_the_candidate():
    run, _ = kept()
    held_out = on_control(run, on=20.99)
    assert len(held_out) == pytest.approx(200, abs=40)
    assert held_out <= on_control(started(stages="90%"), on=0)
    assert on_control(run, on=21) == set()


def test_it_ends_with_no_step_and_no_message():
    run, trial = kept()
    assert step(run, trial + daily(run, 300, days=range(7, 20), down=0.2), on=20) == run
    assert (stepped(run, None, day(21)), run.is_judged(day(21))) == (run, False)


def test_there_is_none_with_0_or_after_a_keep_by_hand():
    for run in (
        kept(holdout="0")[0],
        acted(started(), "keep", on=7),
        acted(kept()[0], "keep", on=7),
    ):
        assert (run.state, on_control(run, on=7)) == ("kept", set())


@pytest.mark.parametrize(
    ("harm", "reason"), [({"failing": 0.5}, "guardrail"), ({"down": 0.2, "harm": 0.2}, "worse")]
)
def test_the_good_trial_does_not_hide_harm_since_the_keep(harm, reason):
    run, trial = kept()
    run = step(run, trial + as_planned(run, 1500, on=7.1, **harm), on=7.2)
    assert (run.state, run.history[-1].reason, on_control(run, on=8)) == (
        "rolledBack",
        reason,
        set(USERS),
    )
    assert "It had been kept, and these figures are of the days since." in run.unsent[0].body


def test_a_holdout_outlasts_the_runs_last_day_and_needs_no_step():
    run, trial = kept(maxDays="7")
    assert stepped(run, None, day(9)) == stepped(run, check_on(run, trial, on=9), day(9)) == run
    assert len(on_control(run, on=9)) < 300
