"""Rollouts in a terminal."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from response_feedback.analysis.calendar import Calendar
from response_feedback.analysis.wording import dollars, listed, quoted
from response_feedback.rollouts.check import StageTraffic
from response_feedback.rollouts.models import Rollout, RolloutList, StartedRollout
from response_feedback.rollouts.plan import Plan
from response_feedback.rollouts.stepping import Step
from response_feedback.rollouts.wording import (
    hold_words,
    share_words,
)
from response_feedback_cli.decision_text import decision_lines
from response_feedback_cli.terminal import aligned, wrapped


def plan_lines(plan: Plan) -> Iterator[str]:
    yield wrapped(plan.sentence)
    yield from (wrapped(one.sentence, "Warning: ") for one in plan.warnings)


def started_lines(started: StartedRollout) -> Iterator[str]:
    yield wrapped(_state(started))
    yield wrapped(_terms(started))
    yield from plan_lines(started.plan)


def changed_lines(rollout: Rollout) -> Iterator[str]:
    follows = rollout.terms.follows
    yield wrapped(_state(rollout) + ("" if follows else " Apps follow within 30 seconds."))
    yield from _unsent(rollout)


def step_lines(step: Step, rollouts: Sequence[Rollout]) -> Iterator[str]:
    about = [one for one in rollouts if one.name in {*step.checked, *step.changed, *step.sent}]
    if not (about or step.problems):
        yield "No rollout is running."
    for one in about:
        is_moving_on = one.name in step.changed and one.outlook
        outlook = f" {one.outlook.sentence}" if one.outlook and not is_moving_on else ""
        yield wrapped(_state(one) + outlook)
        if one.name in step.checked:
            yield from (wrapped(sentence, "  ") for sentence in _findings(one))
        yield from _unsent(one)


def status_lines(rollout: Rollout) -> Iterator[str]:
    yield wrapped(_state(rollout) + (f" {rollout.outlook.sentence}" if rollout.outlook else ""))
    yield wrapped(_terms(rollout))
    if saved := rollout.saved:
        yield wrapped(
            f"So far it has {_saved(saved.usd)} on {saved.answers:,} answers, "
            f"up to {_time(rollout, saved.as_of)}. That is an estimate."
        )
    yield from _unsent(rollout)
    if rollout.decision and rollout.checked_at:
        yield ""
        yield f"At the step of {_time(rollout, rollout.checked_at)}:"
        yield from map(wrapped, _findings(rollout)[:-1])
        yield from decision_lines(rollout.decision)
    yield ""
    yield from aligned(
        [
            ("changed at", "to", "share", "through", "reason"),
            *(
                (_time(rollout, one.at), one.state, _share(one.share), one.through, one.reason)
                for one in rollout.history
            ),
        ]
    )


def list_lines(found: RolloutList) -> Iterator[str]:
    rows = [
        (
            one.name,
            one.state,
            _share(one.share),
            _time(one, one.history[-1].at),
            _saved(one.saved.usd) if one.saved else "not tracked" * (one.state == "kept"),
        )
        for one in found.rollouts
    ]
    heading = "rollout", "state", "share", "since", "so far"
    yield from aligned([heading, *rows]) if rows else ["There are no rollouts."]
    if found.saved_usd is not None:
        kept = f"{found.saved_n} kept rollout{'s' * (found.saved_n != 1)}"
        yield f"In all, {kept} {_saved(found.saved_usd)}. That is an estimate."
    yield from (wrapped(sentence, "Warning: ") for sentence in found.warnings)


def _findings(rollout: Rollout) -> list[str]:
    """The decision's own sentence comes last."""
    if not (decision := rollout.decision):
        return []
    found = [rollout.recent_breach] if rollout.recent_breach else []
    if rollout.outlook and (stage := rollout.stage_traffic):
        is_unread = decision.completeness and decision.completeness.answers.unread
        found.append("This stage's answers could not be read." if is_unread else _traffic(stage))
    return [*found, decision.sentence]


def _traffic(stage: StageTraffic) -> str:
    candidate, control = stage.candidate, stage.control
    return (
        f"In this stage the candidate gave {candidate.answers:,} answers to "
        f"{candidate.users:,} users, and control {control.answers:,} to {control.users:,}. "
        f"{stage.wrong_split or ''}"
    ).strip()


def _state(rollout: Rollout) -> str:
    said, terms = f"{rollout.name} is {rollout.state_label}", rollout.terms
    if follows := terms.follows:
        arms = f"{quoted(follows.candidate)} against {quoted(follows.control)}"
        return f"{said}. It follows {follows.dimension}, {arms}, and tells but cannot act."
    if rollout.state == "running":
        return f"{said} at {_share(rollout.share)}, stage {rollout.stage} of {len(terms.stages)}."
    return f"{said}, so everyone gets {'the candidate' if rollout.share else 'control'}."


def _terms(rollout: Rollout) -> str:
    terms = rollout.terms
    parts = [
        f"a margin of {terms.margin_points:g} points",
        f"a guardrail margin of {terms.guard_margin_points:g}",
        *([f"slow after {terms.slow_after_ms:,} ms"] if terms.slow_after_ms else []),
        *(f"only {name} {quoted(arm)}" for name, arm in terms.filters.items()),
    ]
    if terms.stages:
        stages = listed([share_words(share) for share in terms.stages])
        parts.append(f"at least {hold_words(terms.hold_hours)} at {stages}")
    parts.append(f"an end by {_time(rollout, rollout.ends_by)}")
    return f"Its terms: {'; '.join(parts)}." + " It only advises." * terms.advise


def _unsent(rollout: Rollout) -> Iterator[str]:
    if n := rollout.unsent_messages:
        yield f"{n} message{'s wait' if n > 1 else ' waits'} for the next scheduled step."


def _saved(usd: float) -> str:
    return f"{'saved' if usd >= 0 else 'cost an extra'} {dollars(usd)}"


def _share(share: float | None) -> str:
    return "not ours" if share is None else share_words(share)


def _time(rollout: Rollout, at: datetime) -> str:
    return f"{Calendar(rollout.terms.time_zone).local(at):%Y-%m-%d %H:%M %Z}"
