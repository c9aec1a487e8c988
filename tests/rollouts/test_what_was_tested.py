"""A run knows which values it tried, and another value inherits nothing from it."""

import pytest

from response_feedback.answers.marks import NO_LABEL
from response_feedback.errors import Conflict
from response_feedback.rollouts.models import Rollout
from response_feedback.rollouts.step import looked_at_after_keep, stepped
from response_feedback.rollouts.store import Checked
from tests.support.rollouts import (
    acted,
    check_on,
    daily,
    day,
    marked,
    outlook_by,
    said,
    started,
    step,
)


def giving(candidate, control="gpt-4o", *, labelled=True):
    return {
        arm: {"label": model if labelled else NO_LABEL, "model": model}
        for arm, model in (("candidate", candidate), ("control", control))
    }


def arm_for(run, label, on):
    return run.renewed(day(on)).mark_for("user-1", day(on), ("gpt-4o", label)).arm


def shown(run, check):
    return Rollout.of(Checked(run=run, check=check), check.at)


@pytest.mark.parametrize("labelled", [True, False])
def test_the_first_message_names_the_two_models(labelled):
    run = started(stages="50%")
    answers = daily(run, 400, days=[0], failing=0.3, **giving("gpt-4o-mini", labelled=labelled))
    body = said(step(run, answers, on=0.6))
    assert "It tested gpt-4o-mini against gpt-4o." in body
    assert ('for "gpt-4o"' in body, '"control"' in body) == (True, False)


def test_the_labels_of_the_first_day_of_answers_are_fixed_once_it_is_over():
    run = started(stages="50%")
    answers = daily(run, 40, days=[2], **giving("us.small"))
    answers += daily(run, 10, days=[2.9], **giving("eu.small"))
    answers += daily(run, 90, days=[3.1], **giving("tiny"))
    check = check_on(run, answers, on=3.7)
    assert stepped(run, check, day(3.49)).labels == []
    run = stepped(run, check, day(3.7))
    assert run.labels == ["us.small", "eu.small"]
    arms = {label: arm_for(run, label, on=4) for label in ("eu.small", "tiny", NO_LABEL)}
    assert [label for label, arm in arms.items() if arm == "untested"] == ["tiny", NO_LABEL]


def test_a_label_that_was_dropped_before_the_last_stage_is_not_kept():
    first = started(stages="40%,50%")
    answers = daily(first, 20, days=[0], **giving("tiny"))
    answers += daily(first, 600, days=range(2), down=0.2, **giving("small"))
    run = step(first, answers, on=2)
    assert run.labels == ["small", "tiny"]
    run = step(run, answers + daily(run, 600, days=range(2, 7), down=0.2, **giving("small")), on=7)
    assert (run.state, run.labels) == ("kept", ["small"])


def test_a_swap_on_day_6_holds_the_run_and_is_told_once():
    run = started(stages="50%")
    answers = daily(run, 600, days=range(7), down=0.2, **giving("small"))
    run = step(run, answers, on=6)
    answers += marked(run, "untested", 60, on=6.7, label="tiny")
    check = check_on(run, answers, on=7.1)
    run = stepped(stepped(run, check, day(7)), check, day(7.1))
    assert (run.state, outlook_by(run, check, on=7.1)) == ("running", "untested")
    assert "The app has offered tiny as the candidate, but this run tested small." in said(run)
    assert shown(run, check).warnings[0] in said(run)


def test_a_keep_by_hand_fixes_the_labels_so_far_and_none_are_added_later():
    run = started(stages="50%")
    check = check_on(run, daily(run, 40, days=[0], **giving("small")), on=0.6)
    assert arm_for(acted(run, "keep", on=0.7, check=check), "tiny", on=1) == "untested"
    unseen = acted(run, "keep", on=0.7)
    assert unseen.with_tested(check.tested) == unseen


def test_an_unlabelled_candidate_whose_model_changes_is_rolled_back():
    run = started(stages="50%")
    answers = daily(run, 100, days=range(6), **giving("small", labelled=False))
    run = step(run, answers, on=6)
    assert (run.labels, arm_for(run, "anything", on=6)) == ([], arm_for(run, NO_LABEL, on=6))
    answers += daily(run, 100, days=[6], **giving("tiny", labelled=False))
    check = check_on(run, answers, on=6.6)
    run = stepped(run, check, day(6.6))
    assert (run.state, run.history[-1].reason) == ("rolledBack", "swapped")
    assert "put tiny in the candidate's place, but this run tested small." in said(run)
    with pytest.raises(Conflict, match="put tiny"):
        acted(run, "keep", on=7)
    forced = acted(run, "keep", on=7, force=True)
    assert forced.tested.swapped_to(check.latest) is None


@pytest.mark.parametrize(
    ("before", "after", "state"),
    [
        (("small", "large"), ("us.small", "large"), "running"),
        (("small", "large"), ("small-2026-01-31", "large"), "running"),
        (("small", "large"), ("large", "large"), "running"),
        (("large", "large"), ("newer", "newer"), "running"),
        (("large", "large"), ("tiny", "large"), "rolledBack"),
    ],
    ids=["region", "dated id", "fallback", "prompts, both move", "prompts, one moves"],
)
def test_only_a_new_model_for_the_candidate_alone_is_a_swap(before, after, state):
    run = started(stages="50%")
    answers = daily(run, 100, days=range(2), **giving(*before, labelled=False))
    answers += daily(run, 20, days=[2, 2.01, 2.02, 2.03, 2.04], **giving(*after, labelled=False))
    assert step(run, answers, on=2.6).state == state


def test_a_kept_run_that_only_advises_tells_of_a_swap_once_and_stays_kept():
    run = started(stages="50%", advise="true")
    before, after = (
        check_on(run, daily(run, 100, days=[on], **giving(model, labelled=False)), on=on + 0.6)
        for on, model in enumerate(("small", "tiny"))
    )
    run = acted(run, "keep", on=0.7, check=before).model_copy(update={"unsent": []})
    for on in (2, 3):
        run = looked_at_after_keep(run, after.latest, day(on))
    assert (run.state, "put tiny" in said(run)) == ("kept", True)


def test_one_user_on_another_model_is_no_swap():
    run = started(stages="50%")
    answers = daily(run, 100, days=range(2), **giving("small", labelled=False))
    answers += marked(run, "candidate", 500, on=2.1, user=-1, label=NO_LABEL, model="tiny")
    assert step(run, answers, on=2.2).state == "running"


@pytest.mark.parametrize(("labels", "is_old"), [({}, True), (giving("small"), False)])
def test_status_says_when_answers_come_from_an_app_on_0_3_0(labels, is_old):
    run = started(stages="50%")
    check = check_on(run, daily(run, 40, days=[0], **labels), on=1)
    warnings = shown(stepped(run, check, day(1)), check).warnings
    assert ["still on 0.3.0" in one for one in warnings] == [True] * is_old
