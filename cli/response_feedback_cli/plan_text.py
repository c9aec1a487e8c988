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
    yield from map(wrapped, _flags_for_speed(plan))
    yield from plan_warnings(plan)
    if plan.objections:
        yield wrapped("`rollout start` would refuse these terms, unless you give `--force`.")


def how_to_start(plan: Plan) -> str:
    """The plan's own sentences name no flag, because the console shows them too."""
    is_too_slow = any(one.code == "tooSlow" for one in plan.objections)
    quicker = _flags_for_speed(plan) if is_too_slow else ()
    return " ".join([*quicker, "To start it anyway, give `--force`."])


def _flags_for_speed(plan: Plan) -> Iterator[str]:
    if plan.ways[0].slowest == "agreement":
        yield "To trust the score, give `--trust-score`."
    way = plan.quickest
    if way and way.days and way.days <= plan.fit_days and way != plan.ways[0]:
        flags = [f"--decide-by {way.decide_by or 'thumbs'}", *["--trust-score"] * way.trust_score]
        flags += [f"--split-by {way.split_by}"] * bool(way.split_by)
        yield f"For the quickest way, give `{' '.join(flags)}`."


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
