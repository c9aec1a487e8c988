"""On a schedule, open and end incidents, tell the topic, and keep the alarm's metric."""

from contextlib import suppress

from aws_lambda_powertools.utilities.typing import LambdaContext

from response_feedback.analysis.fleet import Fleet
from response_feedback.analysis.load.budget import ON_A_SCHEDULE
from response_feedback.analysis.load.sources import source_at
from response_feedback.errors import Unavailable
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.service import Incidents
from response_feedback.incidents.store import Store
from response_feedback.incidents.watch import Watch
from response_feedback.messages.topic import only_log, sender
from response_feedback.observability import Metric, count, logger
from response_feedback.scheduled import run_scheduled
from response_feedback.settings import Settings
from response_feedback.start_up import collect_garbage_rarely
from response_feedback.table.client import FOR_PAGES
from response_feedback.table.table import Table

collect_garbage_rarely()
settings = Settings.from_environment()
table = Table.from_settings(settings, FOR_PAGES)
fleet = Fleet(
    table,
    minimum_n=settings.feedback_arm_minimum_n,
    budget=ON_A_SCHEDULE,
    snapshot=source_at(settings.snapshot_url),
)
store = Store(table.beside(settings.feedback_state_table))
send = sender(settings)
watch = Watch(fleet, Incidents(store, settings, send or only_log, table.now))
question = WatchQuestion.deployed_with(settings)()


def watch_quality(_context: LambdaContext) -> dict[str, int]:
    try:
        result, sent, problem = watch.record(question)
    except Exception:
        with suppress(Unavailable):  # A check that failed is no recovery.
            count(Metric.QUALITY_DROPS, sum(one.raises_alarm for one in store.read().log.incidents))
        raise
    alarming = [one for one in result.incidents if one.raises_alarm]
    count(Metric.QUALITY_DROPS, len(alarming))
    for one in alarming:
        logger.warning("Quality dropped", detail=one.sentence, query=one.query)
    if problem:
        raise problem
    return {"series": result.series, "drops": len(alarming), "messages": sent if send else 0}


def lambda_handler(_event: object, context: LambdaContext) -> dict[str, int]:
    return run_scheduled(watch_quality, context)
