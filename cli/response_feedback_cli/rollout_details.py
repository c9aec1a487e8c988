"""`rollout status --verbose`: the first screen with nothing left out, and then the rest."""

from collections.abc import Iterator, Sequence

from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.guardrails import breaches
from response_feedback.analysis.wording import counted
from response_feedback.rollouts.check import Recent
from response_feedback.rollouts.models import EarlierRun, Rollout
from response_feedback.rollouts.run import Change
from response_feedback.rollouts.wording import share_words, words_for
from response_feedback_cli.decision_text import (
    arm_names,
    evidence_lines,
    measure_lines,
    supporting_lines,
)
from response_feedback_cli.guardrail_text import guardrail_table
from response_feedback_cli.rollout_phrases import (
    REASONS,
    saved_cell,
    share_phrase,
    terms_sentence,
    time_of,
)
from response_feedback_cli.rollout_screen import checklist_paragraphs, opening_paragraphs
from response_feedback_cli.score_text import need_lines
from response_feedback_cli.terminal import aligned, wrapped


def full_status_lines(rollout: Rollout) -> Iterator[str]:
    yield from (wrapped(*one) for one in opening_paragraphs(rollout))
    yield from (wrapped(sentence, "Warning: ") for sentence in rollout.warnings)
    yield from (wrapped(*one) for one in checklist_paragraphs(rollout, folds=False))
    yield from ("", wrapped(terms_sentence(rollout)))
    yield from _holdout_lines(rollout)
    yield from _trial_lines(rollout)
    yield from _history_lines(rollout)


def _holdout_lines(rollout: Rollout) -> Iterator[str]:
    if not (holdout := rollout.holdout):
        return
    opening = f"Its holdout of {share_words(holdout.share)}"
    if not (holdout.decision and holdout.checked_at):
        yield from ("", f"{opening} has no figures.")
        return
    yield from ("", f"{opening}, from the keep up to {time_of(rollout, holdout.checked_at)}:")
    yield from _figures(holdout.decision, holdout.recent)


def _trial_lines(rollout: Rollout) -> Iterator[str]:
    if not ((decision := rollout.decision) and rollout.checked_at):
        return
    yield from ("", f"Its trial, up to {time_of(rollout, rollout.checked_at)}:")
    yield from map(wrapped, _stage(rollout, decision))
    yield from _figures(decision, rollout.recent)
    if rollout.checklist:
        yield from need_lines(decision.model_copy(update={"sentence": ""}))
    yield from supporting_lines(decision)


def _figures(decision: Decision, recent: Sequence[Recent]) -> Iterator[str]:
    """They come with no verdict, because the rollout's own reason is the one that counts."""
    thumbs_alone = decision.model_copy(update={"guardrails": [], "scores": []})
    yield from measure_lines(thumbs_alone, decision.lead_measure)
    yield from evidence_lines(decision)
    for stretch in recent:
        if breached := breaches(stretch.guardrails):
            yield from ("", f"Breached in the last {stretch.hours} hours of those:")
            yield from guardrail_table(breached, arm_names(decision))


def _stage(rollout: Rollout, decision: Decision) -> Iterator[str]:
    if not ((stage := rollout.stage_traffic) and rollout.checklist):
        return
    if decision.completeness and decision.completeness.answers.unread:
        yield "This stage's answers could not be read."
        return
    of_candidate, of_control = (
        f"{counted(arm.answers, 'answer')} to {counted(arm.users, 'user')}"
        for arm in (stage.candidate, stage.control)
    )
    sides = rollout.sides
    yield f"In this stage {sides.candidate} gave {of_candidate}, and {sides.control} {of_control}."


def _history_lines(rollout: Rollout) -> Iterator[str]:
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
        heading = "earlier run", "tested", "state", "since", "reason", "saved so far"
        yield from aligned([heading, *(_earlier(rollout, one) for one in rollout.earlier_runs)])
        yield "--run N shows one of them."


def _share_after(rollout: Rollout, change: Change) -> str:
    if change.reason == "noWorse" and rollout.holdout:
        return f"{share_words(1 - rollout.holdout.share)} at first"
    return share_phrase(change.share)


def _earlier(rollout: Rollout, one: EarlierRun) -> tuple[str, ...]:
    ended = one.state_label, time_of(rollout, one.ended_at), REASONS[one.reason]
    return str(one.run), one.tested_label or "", *ended, saved_cell(one)
