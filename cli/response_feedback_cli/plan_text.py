"""A rollout's plan in a terminal."""

from collections.abc import Iterator

from response_feedback.rollouts.plan_models import Plan, Way
from response_feedback.rollouts.ways import Slowest
from response_feedback_cli.terminal import aligned, wrapped

_WAITS_FOR: dict[Slowest, str] = {
    "firstWeek": "its first week",
    "stages": "its stages",
    "thumbs": "thumbs",
    "score": "the score",
    "guardrails": "the guardrails",
    "agreement": "thumbs to vouch",
}


def plan_lines(plan: Plan) -> Iterator[str]:
    yield wrapped(plan.sentence)
    yield from _way_lines(plan)
    yield from plan_warnings(plan)
    if plan.refusal:
        yield wrapped("`rollout start` would refuse these terms, unless you give `--force`.")


def plan_warnings(plan: Plan) -> Iterator[str]:
    return (wrapped(one.sentence, "Warning: ") for one in plan.warnings)


def _way_lines(plan: Plan) -> Iterator[str]:
    if len(plan.ways) < 2:
        return
    heading = "decided by", "split by", "days", "waits longest for", ""
    yield from ("", *aligned([heading, *(_row(one, plan) for one in plan.ways)]))
    reasons = {one.decide_by: one.not_allowed for one in plan.ways if one.not_allowed}
    for score, reason in reasons.items():
        if reason not in plan.sentence:
            yield wrapped(f"{score} is not allowed. {reason}")
    yield ""


def _row(way: Way, plan: Plan) -> tuple[str, ...]:
    notes = {"as asked": way == plan.ways[0], "quickest": way == plan.quickest}
    return (
        (way.decide_by or "thumbs") + ", trusted" * way.trust_score,
        way.split_by or "not ours",
        _days(way),
        _WAITS_FOR[way.slowest] if way.slowest else "",
        ", ".join(note for note, holds in notes.items() if holds),
    )


def _days(way: Way) -> str:
    if way.not_allowed:
        return "not allowed"
    if not way.has_history:
        return "too little history"
    return f"about {way.days}" if way.days else "over a year"
