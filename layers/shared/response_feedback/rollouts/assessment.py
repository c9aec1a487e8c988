"""The rules of a run: what a check means for it. See docs/guides/roll-out.md."""

from datetime import datetime, timedelta
from typing import Literal

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.guardrails import LEAST_ANSWERS, LEAST_USERS, breaches
from response_feedback.rollouts.check import Check, StageTraffic
from response_feedback.rollouts.run import Run, StepReason
from response_feedback.state.assignment import State

A_WHOLE_WEEK = 7 * DAY

Wait = Literal[
    "notChecked",
    "paused",
    "unread",
    "hold",
    "noAnswers",
    "wrongSplit",
    "tooFewAnswers",
    "firstWeek",
    "notRead",
    "snapshot",
    "thumbs",
]
Assessment = Literal[StepReason, Wait]
ENDS_AS: dict[Assessment, State] = {
    "guardrail": "rolledBack",
    "recentGuardrail": "rolledBack",
    "worse": "rolledBack",
    "noWorse": "kept",
    "timeUp": "undecided",
}


def assess(run: Run, check: Check | None, now: datetime) -> Assessment:
    """The run must be open."""
    is_out_of_time = now >= run.ends_by
    if run.state == "paused":
        return "timeUp" if is_out_of_time else "paused"
    if check is None or check.version != run.version:
        return "notChecked"
    # Guardrails do not rest on the thumbs, so they act even if some of those were not read.
    if breaches(check.decision.guardrails):
        return "guardrail"
    if any(breaches(one.guardrails) for one in check.recent):
        return "recentGuardrail"
    if check.unread:
        return "unread"
    if check.decision.decision == "rollBack":
        return "worse"
    progress = _in_stage(run, check.stage, now) or _after_stage(run, check, now)
    if progress in ("noAnswers", "tooFewAnswers") and check.stage and check.answers_unread:
        progress = "notRead"  # They may be among those that were not read.
    return "timeUp" if is_out_of_time and progress != "noWorse" else progress


def _in_stage(run: Run, traffic: StageTraffic | None, now: datetime) -> Wait | None:
    if traffic is None:
        return None
    if run.ran_for(now, from_stage=run.stage) < timedelta(hours=run.terms.hold_hours):
        return "hold"
    if traffic.wrong_split:
        return "wrongSplit"
    arms = traffic.candidate, traffic.control
    if not any(arm.answers for arm in arms) and run.ran_for(now, from_stage=run.stage) >= DAY:
        return "noAnswers"
    has_enough = all(arm.answers >= LEAST_ANSWERS and arm.users >= LEAST_USERS for arm in arms)
    return None if has_enough else "tooFewAnswers"


def _after_stage(run: Run, check: Check, now: datetime) -> Assessment:
    if not run.is_at_last_stage:
        return "stagePassed"
    warned = {one.code for one in check.decision.warnings}
    if "split" in warned:
        return "wrongSplit"
    obstacle = check.decision.obstacle
    if obstacle and obstacle.code in ("unknownArm", "filter") and now - run.started_at >= DAY:
        return "noAnswers"
    is_unread = bool(obstacle and obstacle.code == "notRead")
    if check.decision.decision != "keep" and not is_unread:
        return "thumbs"
    if run.ran_for(now) < A_WHOLE_WEEK:
        return "firstWeek"
    return "snapshot" if is_unread else "noWorse"
