"""What starting, changing, stepping and listing rollouts print."""

from collections.abc import Iterator, Sequence

from response_feedback.analysis.wording import counted
from response_feedback.answers.scores import score_id_in
from response_feedback.rollouts.models import Rollout, RolloutList, StartedRollout
from response_feedback.rollouts.stepping import Step
from response_feedback_cli.plan_text import plan_warnings
from response_feedback_cli.rollout_phrases import (
    days_phrase,
    decider,
    saved_cell,
    saved_phrase,
    terms_sentence,
    title,
    unsent_sentences,
)
from response_feedback_cli.terminal import aligned, wrapped


def started_lines(started: StartedRollout) -> Iterator[str]:
    yield wrapped(f"{title(started)} {started.reason}")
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
    yield wrapped(title(rollout) + when)
    yield from _under_its_title(rollout)


def step_lines(step: Step, rollouts: Sequence[Rollout]) -> Iterator[str]:
    named = {*step.checked, *step.changed, *step.sent}
    about = [
        one for one in rollouts if one.name in named or one.tone == "attention" or one.warnings
    ]
    if not (about or step.problems):
        yield "No rollout is running."
    for one in about:
        yield wrapped(title(one))
        yield from _under_its_title(one)


def list_lines(found: RolloutList) -> Iterator[str]:
    rows = [
        (
            one.name,
            one.headline,
            days_phrase(one.days_to_go),
            saved_cell(one),
            decider(one.terms),
            "not ours" if one.terms.follows else one.terms.split_by,
        )
        for one in found.rollouts
    ]
    heading = "rollout", "where it stands", "to go", "saved so far", "decided by", "split by"
    yield from [*aligned([heading, *rows]), ""] if rows else ["There are no rollouts."]
    for one in found.rollouts:
        advice = f" {one.advice}" * bool(one.outlook or one.tone == "attention")
        yield wrapped(f"{one.name}: {one.reason}{advice}")
        yield from (wrapped(f"{one.name}: {said}", "Warning: ") for said in one.warnings)
    if found.saved_usd is not None:
        yield wrapped(
            f"In all, {counted(found.saved_n, 'kept run')} {saved_phrase(found.saved_usd)} so far. "
            "That is an estimate, and includes each name's earlier runs."
        )
    yield from (wrapped(sentence, "Warning: ") for sentence in found.warnings)


def _under_its_title(rollout: Rollout) -> Iterator[str]:
    days = days_phrase(rollout.days_to_go)
    to_go = [f"It could be kept in about {days}."] if days else []
    for sentence in (rollout.reason, rollout.advice, *to_go, *unsent_sentences(rollout)):
        yield wrapped(sentence, "  ")
    yield from (wrapped(sentence, "  Warning: ") for sentence in rollout.warnings)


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
