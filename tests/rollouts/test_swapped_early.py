"""A value that was replaced within the candidate's first day gets no credit for the run."""

from functools import cache

import pytest

from response_feedback.rollouts.step import looked_at_after_keep
from tests.rollouts.test_what_was_tested import arm_for, giving
from tests.support.rollouts import check_on, daily, day, said, started, step


def swapped_after_most_of_a_day(run, *, labelled=True, **later):
    answers = daily(run, 100, days=[0], **giving("first", labelled=labelled))
    answers += daily(run, 20, days=[0.9], **giving("second", labelled=labelled))
    second = giving("second", labelled=labelled)
    return answers + daily(run, 600, days=range(2, 9), down=0.2, **second | later)


@cache
def after_its_first_day(*, labelled):
    run = started(stages="50%")
    return step(run, swapped_after_most_of_a_day(run, labelled=labelled), on=1.6)


@pytest.mark.parametrize("labelled", [True, False])
def test_a_roll_back_blames_the_value_that_did_the_harm(labelled):
    run = after_its_first_day(labelled=labelled)
    run = step(run, swapped_after_most_of_a_day(run, labelled=labelled, failing=0.3), on=3)
    assert (run.state, "It tested second against gpt-4o." in said(run)) == ("rolledBack", True)
    assert "first" not in said(run)


def test_only_the_value_that_ran_on_is_kept():
    run = after_its_first_day(labelled=True)
    run = step(run, swapped_after_most_of_a_day(run), on=9)
    assert (run.state, run.labels, run.tested.names["candidate"]) == ("kept", ["second"], "second")
    assert arm_for(run, "first", on=10) == "untested"


def test_a_kept_run_with_no_labels_is_rolled_back_if_the_first_model_returns():
    run = started(stages="50%")
    run = step(run, swapped_after_most_of_a_day(run, labelled=False), on=9)
    assert (run.state, run.labels) == ("kept", [])
    returned = daily(run, 100, days=[10], **giving("first", labelled=False))
    run = looked_at_after_keep(run, check_on(run, returned, on=10.6).latest, day(10.6))
    assert (run.state, run.swapped_to) == ("rolledBack", "first")


def test_regions_that_both_go_on_are_both_kept():
    run = started(stages="50%")
    answers = daily(run, 500, days=range(8), down=0.2, **giving("us.small"))
    answers += daily(run, 100, days=[on + 0.4 for on in range(8)], down=0.2, **giving("eu.small"))
    run = step(run, answers, on=8)
    assert (run.state, run.labels) == ("kept", ["us.small", "eu.small"])
