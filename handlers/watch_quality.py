"""On a schedule, look for a drop in quality, and raise the alarm."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from response_feedback.analysis.fleet import Fleet
from response_feedback.analysis.load.budget import ON_A_SCHEDULE
from response_feedback.analysis.load.sources import source_at
from response_feedback.analysis.watch.announcing import Announcer
from response_feedback.analysis.watch.question import WatchQuestion
from response_feedback.observability import Metric, count, logger
from response_feedback.scheduled import run_scheduled
from response_feedback.settings import Settings
from response_feedback.start_up import collect_garbage_rarely
from response_feedback.table.client import FOR_PAGES
from response_feedback.table.table import Table

collect_garbage_rarely()
settings = Settings.from_environment()
fleet = Fleet(
    Table.from_settings(settings, FOR_PAGES),
    minimum_n=settings.feedback_arm_minimum_n,
    budget=ON_A_SCHEDULE,
    snapshot=source_at(settings.snapshot_url),
)
question = WatchQuestion.deployed_with(settings)()
announcer = None
if settings.watch_topic_arn and settings.watch_state_parameter:
    announcer = Announcer(settings.watch_topic_arn, settings.watch_state_parameter)


def watch_quality(_context: LambdaContext) -> dict[str, int]:
    result, dropped = fleet.watch(question)
    count(Metric.QUALITY_DROPS, len(dropped))
    for drop in result.drops:
        logger.warning("Quality dropped", detail=drop.sentence, query=drop.query)
    was_sent = bool(dropped and announcer and announcer.announce(dropped, result.checked_at))
    return {"series": result.series, "drops": len(dropped), "messages": int(was_sent)}


def lambda_handler(_event: object, context: LambdaContext) -> dict[str, int]:
    return run_scheduled(watch_quality, context)
