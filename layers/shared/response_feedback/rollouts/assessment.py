"""The rules of a run: what a check means for it. See docs/guides/roll-out.md."""

from datetime import datetime, timedelta
from typing import Literal

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.guardrails import (
    LEAST_ANSWERS,
    LEAST_USERS,
    breaches,
    rates_that_look_worse,
)
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.run import Run, StepReason
from response_feedback.state.assignment import State

A_WHOLE_WEEK = 7 * DAY
SILENT_AFTER = 3 * DAY  # This is longer than a weekend.

Wait = Literal[
    "notChecked",
    "paused",
    "lapsed",
    "unread",
    "untested",
    "hold",
    "quietDays",
    "noAnswers",
    "silent",
    "wrongSplit",
    "tooFewAnswers",
    "looksWorse",
    "firstWeek",
    "notRead",
    "snapshot",
    "thumbs",
    "unproven",
    "score",
    "holdout",
]
Assessment = Literal[StepReason, Wait]
ENDS_AS: dict[Assessment, State] = {
    "guardrail": "rolledBack",
    "recentGuardrail": "rolledBack",
    "worse": "rolledBack",
    "swapped": "rolledBack",
    "noWorse": "kept",
    "timeUp": "undecided",
}


def assess(run: Run, check: Check | None, now: datetime) -> Assessment:
    """The run must be open, or in its holdout."""
    check = check if check and check.version == run.version else None
    if check and (harm := _harm(run, check)):
        return harm
    if run.state == "kept":
        return "holdout"
    progress = _progress(run, check, now)
    return "timeUp" if now >= run.ends_by and progress != "noWorse" else progress


def _harm(run: Run, check: Check) -> StepReason | None:
    # Guardrails do not rest on the thumbs, so they act even if some of those were not read.
    if breaches(check.decision.guardrails):
        return "guardrail"
    if check.recent_breach:
        return "recentGuardrail"
    if run.tested and check.latest and run.tested.swapped_to(check.latest):
        return "swapped"
    harm = check.decision.least_harm
    if check.unread or check.decision.decision != "rollBack" or harm is None:
        return None
    # The trial has proved a kept one to be within the margin, so it takes more to undo that.
    least = run.terms.guard_margin_points / 100 if run.state == "kept" else 0
    return "worse" if harm >= least else None


def _progress(run: Run, check: Check | None, now: datetime) -> Assessment:
    if run.state == "paused":
        return "paused"
    if run.has_lapsed(now):
        return "lapsed"
    if check is None:
        return "notChecked"
    if check.unread:
        return "unread"
    if check.latest and check.latest.is_mostly_untested:
        return "untested"
    if check.stage and check.answers_unread:
        return "notRead"  # Whatever it waits for may be among those.
    if _is_silent(run, check, now):
        return "silent"
    return _in_stage(run, check, now) or _after_stage(run, check, now)


def _is_silent(run: Run, check: Check, now: datetime) -> bool:
    last_at = None if check.answers_unread else check.activity.last_at
    return bool(last_at and now - max(last_at, run.unpaused_since) >= SILENT_AFTER)


def _in_stage(run: Run, check: Check, now: datetime) -> Wait | None:
    if (traffic := check.stage) is None:
        return None
    hold, arms = timedelta(hours=run.terms.hold_hours), (traffic.candidate, traffic.control)
    if (so_far := run.ran_for(now, run.stage)) < hold:
        return "hold"
    if traffic.wrong_split:
        return "wrongSplit"
    if not any(arm.answers for arm in arms) and so_far >= DAY:
        return "noAnswers"
    if not all(arm.answers >= LEAST_ANSWERS and arm.users >= LEAST_USERS for arm in arms):
        return "tooFewAnswers"
    return "quietDays" if run.ran_for(now, run.stage, check.activity.days_in_stage) < hold else None


def _after_stage(run: Run, check: Check, now: datetime) -> Assessment:
    decision = check.decision
    if rates_that_look_worse(decision.guardrails):
        return "looksWorse"
    if not run.is_at_last_stage:
        return "stagePassed"
    if any(one.code == "split" for one in decision.warnings):
        return "wrongSplit"
    obstacle = decision.obstacle.code if decision.obstacle else None
    if obstacle in ("unknownArm", "filter") and now - run.started_at >= DAY:
        return "noAnswers"
    if obstacle == "unproven":
        return "unproven"
    if decision.missing:
        return "snapshot" if obstacle == "notRead" else "score"
    if decision.decision != "keep" and obstacle != "notRead":
        return "thumbs"
    if run.ran_for(now, days=check.activity.days) < A_WHOLE_WEEK:
        return "firstWeek"
    if obstacle == "notRead":
        return "snapshot"
    # Harm that has only just begun is not yet sure, and the good days before it hide it.
    has_turned = any(rates_that_look_worse(one.guardrails) for one in check.recent)
    return "looksWorse" if has_turned else "noWorse"
