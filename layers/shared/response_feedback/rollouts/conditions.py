"""All that a keep needs, in one list. A step waits for the first that is unmet."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.decision.models import Decision, NeedCode
from response_feedback.analysis.guardrails import (
    breaches,
    rates_that_look_worse,
)
from response_feedback.analysis.statistics.intervals import is_within
from response_feedback.rollouts.check import Check
from response_feedback.rollouts.run import Run

A_WHOLE_WEEK = 7 * DAY
SILENT_AFTER = 3 * DAY  # This is longer than a weekend.

Condition = Literal["running", "read", "tested", "stages", "answers", "split", "week", NeedCode]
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


class Unmet(NamedTuple):
    condition: Condition
    wait: Literal[Wait, "stagePassed"]


def unmet_conditions(run: Run, check: Check | None, now: datetime) -> Iterator[Unmet]:
    """It is lazy, because a step takes only the first. A condition can come more than once."""
    if run.state == "paused":
        yield Unmet("running", "paused")
    if run.has_lapsed(now):
        yield Unmet("running", "lapsed")
    if not (check and check.version == run.version):
        yield Unmet("read", "notChecked")
    if check:
        yield from _of_reading(run, check, now)
    if run.terms.stages:
        yield from _of_stage(run, check, now)
    if check and rates_that_look_worse(check.decision.guardrails):
        yield Unmet("guardrails", "looksWorse")
    if not run.is_at_last_stage:
        yield Unmet("stages", "stagePassed")
    if check:
        yield from _of_followed_arms(run, check.decision, now)
        yield from _of_verdict(check.decision)
    if time_with_answers(run, check, now) < A_WHOLE_WEEK:
        yield Unmet("week", "firstWeek")
    if check:
        yield from _of_guardrails(run, check)
    yield from _not_yet_judged(run, check)


def time_with_answers(run: Run, check: Check | None, now: datetime) -> timedelta:
    """What counts towards its week: only the days on which both sides had answers."""
    return run.ran_for(now, days=check.activity.days if check else [])


def _of_reading(run: Run, check: Check, now: datetime) -> Iterator[Unmet]:
    if check.unread:
        yield Unmet("read", "unread")
    if check.latest and check.latest.is_mostly_untested:
        yield Unmet("tested", "untested")
    if check.stage and check.answers_unread:
        yield Unmet("read", "notRead")  # Whatever it waits for may be among those.
    last_at = None if check.answers_unread else check.activity.last_at
    if last_at and now - max(last_at, run.unpaused_since) >= SILENT_AFTER:
        yield Unmet("answers", "silent")


def _of_stage(run: Run, check: Check | None, now: datetime) -> Iterator[Unmet]:
    hold, traffic = timedelta(hours=run.terms.hold_hours), check and check.traffic_in_stage(run)
    if (so_far := run.ran_for(now, run.stage)) < hold:
        yield Unmet("stages", "hold")
    if traffic and traffic.wrong_split:
        yield Unmet("split", "wrongSplit")
    if check and traffic and not (traffic.answers or check.answers_unread) and so_far >= DAY:
        yield Unmet("answers", "noAnswers")
    if not traffic or traffic.thinner.part_of_enough < 1:
        yield Unmet("answers", "tooFewAnswers")
        yield Unmet("split", "tooFewAnswers")
    if check and traffic and run.ran_for(now, run.stage, check.activity.days_in_stage) < hold:
        yield Unmet("stages", "quietDays")


def _of_followed_arms(run: Run, decision: Decision, now: datetime) -> Iterator[Unmet]:
    if any(one.code == "split" for one in decision.warnings):
        yield Unmet("split", "wrongSplit")
    matches_nothing = _obstacle(decision) in ("unknownArm", "filter")
    if run.terms.follows and matches_nothing and now - run.started_at >= DAY:
        yield Unmet("answers", "noAnswers")


def _of_verdict(decision: Decision) -> Iterator[Unmet]:
    obstacle = _obstacle(decision)
    if obstacle == "unproven":
        yield Unmet("guardrails", "unproven")
    for need in decision.missing:
        yield Unmet(need.code, "snapshot" if obstacle == "notRead" else "score")
    if not _thumbs_allow_a_keep(decision):
        yield Unmet("thumbs" if decision.decide_by else "range", "thumbs")


def _thumbs_allow_a_keep(decision: Decision) -> bool:
    if decision.decide_by:  # What else a score asks of them is among its needs.
        is_explained = decision.decision == "keep" or decision.missing or decision.obstacle
        return bool(is_explained) and decision.decided_by != "thumbs"
    if breaches(decision.guardrails):
        harm = decision.deciding_harm
        return harm is not None and is_within(harm, decision.margin_points / 100)
    return decision.decision == "keep" or _obstacle(decision) in ("unproven", "notRead")


def _of_guardrails(run: Run, check: Check) -> Iterator[Unmet]:
    decision = check.decision
    if _obstacle(decision) == "notRead" or (check.answers_unread and not run.terms.thumbs_only):
        yield Unmet("read", "snapshot")
        yield Unmet("guardrails", "snapshot")
    # Harm that has only just begun is not yet sure, and the good days before it hide it.
    if any(rates_that_look_worse(one.guardrails) for one in check.recent):
        yield Unmet("guardrails", "looksWorse")
    is_breached = check.recent_breach or breaches(decision.guardrails)
    hides_harm = any(one.code == "noArm" for one in decision.warnings)
    if is_breached or hides_harm or any(one.lacks_proof for one in decision.guardrails):
        yield Unmet("guardrails", "unproven")


def _not_yet_judged(run: Run, check: Check | None) -> Iterator[Unmet]:
    """What there is nothing to judge by is not met, though nothing speaks against it."""
    unjudged: list[Condition] = []
    if not (check and check.has_both_sides):
        unjudged += ["answers", "range", "guardrails"]
        if run.terms.decide_by:
            unjudged.append("thumbs")
        if run.terms.stages or (run.terms.follows and run.terms.follows.planned_share):
            unjudged.append("split")
    if run.terms.decide_by and not (
        run.terms.trust_score or (check and check.decision.deciding_score)
    ):
        unjudged.append("agreement")
    return (Unmet(one, "tooFewAnswers") for one in unjudged)


def _obstacle(decision: Decision) -> str | None:
    return decision.obstacle.code if decision.obstacle else None
