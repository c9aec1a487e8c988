"""Can the state table be read, and are its rollouts being stepped, and its messages sent?"""

from collections.abc import Iterator
from datetime import datetime, timedelta

from response_feedback.analysis.wording import counted
from response_feedback.errors import FeedbackError
from response_feedback.incidents import store as incidents
from response_feedback.rollouts.models import Rollout
from response_feedback.rollouts.standing.holdups import last_seen_at
from response_feedback.rollouts.store import Checked, Store
from response_feedback.settings import STATE_TABLE_VARIABLE
from response_feedback.table.table import Table
from response_feedback_cli.operations.findings import Finding, note, ok, problem
from response_feedback_cli.rollout_phrases import terms_sentence

OVERDUE = timedelta(hours=1)
_SEE_THE_STEP = "Read the log of the function step_rollouts, or run `rollout check`."


def check_state(state_table: Table) -> Iterator[Finding]:
    if not state_table.name:
        todo = f"For rollouts, give --state-table or set {STATE_TABLE_VARIABLE}."
        yield note("state table", "not checked", todo)
        return
    store, now = Store(state_table), state_table.now()
    try:
        found = store.everything()
        runs = [stored.run for stored in found.runs]
        checked, has_topic = store.all_checked(runs), found.step_has_topic
    except FeedbackError as error:
        yield problem("state table", error.detail, "Give the stack's output StateTableName.")
        return
    yield ok("state table", f"can be read, and has {counted(len(runs), 'rollout')}")
    for cause in found.unreadable:
        yield problem("state table", cause, "Upgrade, or restore the row from a backup.")
    yield from _check_incidents(state_table)
    if not has_topic:
        yield note("rollouts", "no step with a topic has run", "Deploy with alarmTopicArn.")
    for one in checked:
        yield from _check_rollout(one, now)


def _check_rollout(checked: Checked, now: datetime) -> Iterator[Finding]:
    run, check, rollout = checked.run, checked.latest_check, Rollout.of(checked, now)
    changed_at, seen_at = run.history[-1].at, last_seen_at(run, check)
    stands = f"{rollout.headline}. {rollout.reason}"
    if run.has_lapsed(now):
        yield problem(run.name, stands, rollout.advice)
    elif rollout.tone == "attention":
        yield note(run.name, stands, rollout.advice)
    elif rollout.outlook:
        yield ok(run.name, f"{stands} {rollout.advice} {terms_sentence(rollout)}")
    if run.is_judged(now) and now - seen_at > OVERDUE:
        yield problem(run.name, "no step has looked at it for over an hour", _SEE_THE_STEP)
    elif run.unsent and run.state != "running" and now - changed_at > OVERDUE:
        yield problem(run.name, "a message about it has not been sent", _SEE_THE_STEP)
    for warning in rollout.warnings:
        yield note(run.name, warning, f"`rollout status {run.name}` has its figures.")


def _check_incidents(state_table: Table) -> Iterator[Finding]:
    try:
        log = incidents.Store(state_table).read().log
    except FeedbackError as error:
        todo = (
            "Upgrade, or else delete the row whose PK is INCIDENTS. The watch then starts afresh."
        )
        yield problem("incidents", error.detail, todo)
        return
    changed_at = max((one.ended_at or one.opened_at for one in log.incidents), default=None)
    if log.unsent and changed_at and state_table.now() - changed_at > 2 * OVERDUE:
        todo = "Read the log of the function watch_quality, or run `watch --test-message`."
        yield problem("incidents", "a message about one has not been sent", todo)
