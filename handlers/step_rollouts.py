"""On a schedule, take a step for every rollout, and tell the topic what changed."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from response_feedback.analysis.load.budget import ON_A_SCHEDULE
from response_feedback.analysis.load.loader import Loader
from response_feedback.analysis.load.sources import source_at
from response_feedback.errors import Unavailable
from response_feedback.messages.topic import only_log, sender
from response_feedback.observability import Metric, count
from response_feedback.rollouts.parts import Parts
from response_feedback.rollouts.stepping import Stepper
from response_feedback.rollouts.store import Store
from response_feedback.scheduled import run_scheduled
from response_feedback.settings import Settings
from response_feedback.start_up import collect_garbage_rarely
from response_feedback.table.client import FOR_PAGES
from response_feedback.table.table import Table

collect_garbage_rarely()
settings = Settings.from_environment()
table = Table.from_settings(settings, FOR_PAGES)
store = Store(table.beside(settings.feedback_state_table))
send = sender(settings)
parts = Parts(
    store,
    Loader(table, source_at(settings.snapshot_url), ON_A_SCHEDULE),
    settings,
    send or only_log,
    table.now,
)
stepper = Stepper(parts)


def step_rollouts(_context: LambdaContext) -> dict[str, int]:
    found = store.everything()
    step = stepper.take(found)
    count(Metric.FAILED_ROLLOUTS, len(step.failed_rollouts))
    store.note_topic(found, has_topic=bool(send))
    if step.problems:
        raise Unavailable(" ".join(step.problems))
    return {"checked": len(step.checked), "changed": len(step.changed), "told": len(step.sent)}


def lambda_handler(_event: object, context: LambdaContext) -> dict[str, int]:
    return run_scheduled(step_rollouts, context)
