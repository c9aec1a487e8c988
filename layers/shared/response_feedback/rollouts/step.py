"""From a run and what a step found, to the next run and its messages."""

from datetime import datetime
from typing import cast

from response_feedback.analysis.calendar import DAY
from response_feedback.rollouts.assessment import ENDS_AS, assess
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.messages import (
    message_of_change,
    message_of_need,
    message_of_one_side,
    message_of_untested,
    message_without_change,
)
from response_feedback.rollouts.run import Run, StepReason
from response_feedback.rollouts.standing.holdups import one_sided_guardrail
from response_feedback.rollouts.tested import MOST_LABELS, Latest

_NEEDS_A_PERSON = ("wrongSplit", "noAnswers", "silent", "snapshot", "lapsed")


def stepped(run: Run, check: Check | None, now: datetime) -> Run:
    """With no check, as when the read failed, a run can still lapse or run out of time."""
    if not (run.is_open or run.holdout_at(now)):
        return run
    run = run.not_after(now, check.activity.first_at if check else None)
    if check and check.version == run.version:
        run = _informed(run, check, now)
    assessment = assess(run, check, now)
    is_verdict = assessment in ENDS_AS or assessment == "stagePassed"
    if assessment in _NEEDS_A_PERSON or (is_verdict and run.terms.advise):
        message = message_without_change(run, check, assessment)
        return run.telling_once_a_stage(message, about=ENDS_AS.get(assessment, assessment))
    if assessment == "stagePassed":
        return run.advanced("stagePassed", "step", now)
    if not is_verdict:
        return _waiting(run, check, now)
    if assessment == "noWorse" and check and check.still_given:
        run = run.with_only(check.still_given)
    return _ended(run, cast(StepReason, assessment), check, now)


def looked_at_after_keep(run: Run, latest: Latest | None, now: datetime) -> Run:
    """Once its holdout is over, a kept run is checked only for a swap."""
    if not latest:
        return run
    run = _knowing_the_app(run, latest)
    if run.swapped_to and run.terms.advise:
        return run.telling_once_a_stage(message_without_change(run, None, "swapped"), "swapped")
    return _ended(run, "swapped", None, now) if run.swapped_to else run


def _informed(run: Run, check: Check, now: datetime) -> Run:
    if check.is_whole:
        run = run.renewed(now)
    if check.tested and now - check.tested.since >= DAY and not check.answers_unread:
        run = run.with_tested(check.tested)
    if run.tested and check.still_given:
        run = run.model_copy(update={"tested": check.tested})
    if check.latest:
        run = _knowing_the_app(run, check.latest)
    return run


def _waiting(run: Run, check: Check | None, now: datetime) -> Run:
    """A team should learn early what would block the keep, and not when the time is up."""
    if not (check and run.state == "running" and run.ran_for(now) >= DAY):
        return run
    if not check.has_answers:  # The message that says so is the one with the cause.
        return run
    if one_sided_guardrail(check.decision):
        run = run.telling_once_a_stage(message_of_one_side(run, check), about="oneSided")
    for need in check.decision.needs:
        if need.needs_a_person:
            run = run.telling_once_a_stage(message_of_need(run, need), about=need.code)
    return run


def _knowing_the_app(run: Run, latest: Latest) -> Run:
    for label in latest.untested:
        if label not in run.untested and len(run.untested) < MOST_LABELS:
            run = run.model_copy(update={"untested": [*run.untested, label]})
            run = run.telling(message_of_untested(run, label), about=f"untested {label}")
    swapped_to = run.tested.swapped_to(latest) if run.tested else None
    return run.model_copy(update={"has_old_app": latest.has_old_app, "swapped_to": swapped_to})


def _ended(run: Run, reason: StepReason, check: Check | None, now: datetime) -> Run:
    run = run.changed(ENDS_AS[reason], reason, "step", now)
    return run.telling(message_of_change(run, check), about=run.state)
