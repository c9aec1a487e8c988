"""Can the state table be read, and are its rollouts being stepped and told?"""

from collections.abc import Iterator
from datetime import timedelta

from response_feedback.errors import FeedbackError
from response_feedback.rollouts.store import Store
from response_feedback.settings import STATE_TABLE_VARIABLE
from response_feedback.table.table import Table
from response_feedback_cli.operations.findings import Finding, note, ok, problem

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
        checks, has_topic = store.checks_on(runs), found.step_has_topic
    except FeedbackError as error:
        yield problem("state table", error.detail, "Give the stack's output StateTableName.")
        return
    yield ok("state table", f"can be read, and has {len(runs)} rollout{'s' * (len(runs) != 1)}")
    for cause in found.unreadable:
        yield problem("state table", cause, "Upgrade, or restore the row from a backup.")
    if not has_topic:
        yield note("rollouts", "no step with a topic has run", "Deploy with alarmTopicArn.")
    for run, check in zip(runs, checks, strict=True):
        changed_at = run.history[-1].at
        seen_at = max(changed_at, check.at) if check else changed_at
        if run.state == "running" and now - seen_at > OVERDUE:
            yield problem(run.name, "no step has looked at it for over an hour", _SEE_THE_STEP)
        elif run.unsent and run.state != "running" and now - changed_at > OVERDUE:
            yield problem(run.name, "a message about it has not been sent", _SEE_THE_STEP)
