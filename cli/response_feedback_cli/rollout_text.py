"""Rollouts in a terminal."""

from collections.abc import Iterator, Sequence

from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.guardrails import breaches
from response_feedback.answers.scores import score_id_in
from response_feedback.rollouts.check import Recent, StageTraffic
from response_feedback.rollouts.models import EarlierRun, Rollout, RolloutList, StartedRollout
from response_feedback.rollouts.run import Change
from response_feedback.rollouts.stepping import Step
from response_feedback.rollouts.wording import figures_sentence, share_words, words_for
from response_feedback_cli.decision_text import arm_names, decision_lines, evidence_lines
from response_feedback_cli.guardrail_text import guardrail_table
from response_feedback_cli.plan_text import plan_warnings
from response_feedback_cli.rollout_phrases import (
    REASONS,
    app_warnings,
    decider,
    has_lapsed,
    headline,
    outlook_sentences,
    saved_phrase,
    share_phrase,
    side_names,
    state_sentence,
    still_missing,
    terms_sentence,
    time_of,
)
from response_feedback_cli.terminal import aligned, wrapped


def started_lines(started: StartedRollout) -> Iterator[str]:
    yield wrapped(state_sentence(started))
    yield wrapped(terms_sentence(started))
    if started.earlier_runs:
        last = f"rollout status {started.name} --run {started.earlier_runs[0].run}"
        yield wrapped(f"This is run {started.run}. `{last}` shows the one before.")
    plan = started.plan
    unplanned = "" if plan.ways[0].has_history else "It has started with no estimate of its days. "
    yield wrapped(unplanned + plan.sentence)
    yield from plan_warnings(plan)
    yield from _code_for_a_score(started)


def changed_lines(rollout: Rollout) -> Iterator[str]:
    when = "" if rollout.terms.follows else " Apps follow within 30 seconds."
    yield wrapped(state_sentence(rollout) + when)
    yield from _warnings(rollout)
    yield from _unsent(rollout)


def step_lines(step: Step, rollouts: Sequence[Rollout]) -> Iterator[str]:
    named = {*step.checked, *step.changed, *step.sent}
    about = [one for one in rollouts if one.name in named or has_lapsed(one) or app_warnings(one)]
    if not (about or step.problems):
        yield "No rollout is running."
    for one in about:
        has_advanced = one.name in step.changed and one.state == "running"
        yield wrapped(state_sentence(one) if has_advanced else headline(one))
        if one.name in step.checked and not one.overruled_by:
            yield from (wrapped(sentence, "  ") for sentence in _findings(one))
        yield from _warnings(one)
        yield from _unsent(one)


def status_lines(rollout: Rollout) -> Iterator[str]:
    yield wrapped(headline(rollout))
    if missing := still_missing(rollout):
        yield wrapped(missing)
    yield from _warnings(rollout)
    yield wrapped(terms_sentence(rollout))
    if saved := rollout.saved:
        yield wrapped(
            f"So far it has {saved_phrase(saved.usd)} on {saved.answers:,} answers, "
            f"up to {time_of(rollout, saved.as_of)}. That is an estimate."
        )
    yield from _unsent(rollout)
    yield from _holdout_lines(rollout)
    yield from _trial_lines(rollout)
    yield ""
    changes = (
        (
            time_of(rollout, one.at),
            words_for(one.state, rollout.terms),
            _share_after(rollout, one),
            one.through,
            REASONS[one.reason],
        )
        for one in rollout.history
    )
    yield from aligned([("changed at", "to", "share", "through", "reason"), *changes])
    if rollout.earlier_runs:
        yield ""
        heading = "earlier run", "tested", "state", "since", "reason", "so far"
        yield from aligned([heading, *(_earlier(rollout, one) for one in rollout.earlier_runs)])
        yield "--run N shows one of them."


def list_lines(found: RolloutList) -> Iterator[str]:
    rows = [
        (
            one.name,
            one.state_label + ", lapsed" * has_lapsed(one),
            share_phrase(one.share),
            decider(one.terms),
            "not ours" if one.terms.follows else one.terms.split_by,
            time_of(one, one.history[-1].at),
            _so_far(one),
            one.tested_label or "",
        )
        for one in found.rollouts
    ]
    heading = "rollout", "state", "share", "decided by", "split by", "since", "so far", "tested"
    yield from aligned([heading, *rows]) if rows else ["There are no rollouts."]
    if found.saved_usd is not None:
        kept = f"{found.saved_n} kept run{'s' * (found.saved_n != 1)}"
        yield wrapped(
            f"In all, {kept} {saved_phrase(found.saved_usd)}. "
            "That is an estimate, and includes each name's earlier runs."
        )
    for one in found.rollouts:
        if has_lapsed(one) or one.overruled_by or (one.outlook and one.holdout):
            yield wrapped(f"{one.name}: {' '.join(outlook_sentences(one))}")
        if missing := still_missing(one):
            yield wrapped(f"{one.name}: {missing}")
        yield from (wrapped(f"{one.name}: {said}", "Warning: ") for said in app_warnings(one))
    yield from (wrapped(sentence, "Warning: ") for sentence in found.warnings)


def _code_for_a_score(rollout: Rollout) -> Iterator[str]:
    if not rollout.terms.decide_by:
        return
    name, version = score_id_in(rollout.terms.decide_by)
    of_version = f', version="{version}"' if version else ""
    yield from ("", "The app must score both sides' answers alike, rated or not:")
    if not rollout.terms.follows:
        yield f'    model = answer.choose("{rollout.name}", control=..., candidate=...)'
    yield f'    answer.score("{name}", verdict{of_version})'
    yield wrapped("A score can also come later, by `recorder.score` or `scores import`.")


def _findings(rollout: Rollout) -> list[str]:
    """These are of the step that has just been taken."""
    if rollout.holdout and rollout.holdout.sentence:
        return [f"These figures are of its holdout. {rollout.holdout.sentence}"]
    return [*_stage(rollout), rollout.decision.sentence] if rollout.decision else []


def _holdout_lines(rollout: Rollout) -> Iterator[str]:
    if not (holdout := rollout.holdout):
        return
    yield ""
    opening = f"Its holdout of {share_words(holdout.share)}"
    if not (holdout.decision and holdout.checked_at and holdout.sentence):
        yield f"{opening} has no figures."
        return
    yield wrapped(
        f"{opening}, from the keep to the step of {time_of(rollout, holdout.checked_at)}:"
    )
    yield wrapped(holdout.sentence)
    yield from evidence_lines(holdout.decision)
    yield from _recent_lines(holdout.recent, holdout.decision)


def _trial_lines(rollout: Rollout) -> Iterator[str]:
    if not ((decision := rollout.decision) and rollout.checked_at):
        return
    yield ""
    yield f"Its trial, at the step of {time_of(rollout, rollout.checked_at)}:"
    yield from map(wrapped, _stage(rollout))
    if rollout.overruled_by:
        yield wrapped(figures_sentence(decision))
        yield from evidence_lines(decision)
    else:
        yield from decision_lines(decision)
    yield from _recent_lines(rollout.recent, decision)


def _recent_lines(recent: Sequence[Recent], decision: Decision) -> Iterator[str]:
    for stretch in recent:
        if breached := breaches(stretch.guardrails):
            yield from ("", f"Breached in the last {stretch.hours} hours before that step:")
            yield from guardrail_table(breached, arm_names(decision))


def _stage(rollout: Rollout) -> Iterator[str]:
    stage, decision = rollout.stage_traffic, rollout.decision
    if stage and decision and rollout.outlook and rollout.state != "kept":
        is_unread = decision.completeness and decision.completeness.answers.unread
        yield "This stage's answers could not be read." if is_unread else _traffic(rollout, stage)


def _traffic(rollout: Rollout, stage: StageTraffic) -> str:
    candidate_name, control_name = side_names(rollout)
    candidate, control = stage.candidate, stage.control
    return (
        f"In this stage {candidate_name} gave {candidate.answers:,} answers to "
        f"{candidate.users:,} users, and {control_name} {control.answers:,} to {control.users:,}. "
        f"{stage.wrong_split or ''}"
    ).strip()


def _share_after(rollout: Rollout, change: Change) -> str:
    if change.reason == "noWorse" and rollout.holdout:
        return f"{share_words(1 - rollout.holdout.share)} at first"
    return share_phrase(change.share)


def _earlier(rollout: Rollout, one: EarlierRun) -> tuple[str, ...]:
    ended = one.state_label, time_of(rollout, one.ended_at), REASONS[one.reason]
    return str(one.run), one.tested_label or "", *ended, _so_far(one)


def _so_far(one: Rollout | EarlierRun) -> str:
    return saved_phrase(one.saved.usd) if one.saved else "not tracked" * (one.state == "kept")


def _warnings(rollout: Rollout) -> Iterator[str]:
    return (wrapped(sentence, "Warning: ") for sentence in app_warnings(rollout))


def _unsent(rollout: Rollout) -> Iterator[str]:
    if n := rollout.unsent_messages:
        yield f"{n} message{'s wait' if n > 1 else ' waits'} for the next scheduled step."
