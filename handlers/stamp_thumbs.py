"""On a schedule, stamp recent thumbs with the facts of their turns."""

from aws_lambda_powertools.utilities.typing import LambdaContext

from response_feedback.observability import Metric, count
from response_feedback.scheduled import run_scheduled
from response_feedback.settings import Settings
from response_feedback.stamping.service import Stamper
from response_feedback.table.client import FOR_PAGES
from response_feedback.table.pacing import Pacer
from response_feedback.table.table import Table

# Time to finish the call in hand, should it be throttled. The next run takes up the rest.
RESERVE_MILLISECONDS = 90_000

settings = Settings.from_environment()
table = Table.from_settings(settings, FOR_PAGES)


def stamp_thumbs(context: LambdaContext) -> dict[str, int]:
    if not settings.response_feedback_enabled:
        return {"stamped": 0}
    stamped = Stamper(table, Pacer()).stamp_recent(
        lambda: context.get_remaining_time_in_millis() > RESERVE_MILLISECONDS
    )
    count(Metric.STAMPED_THUMBS, stamped)
    return {"stamped": stamped}


def lambda_handler(_event: object, context: LambdaContext) -> dict[str, int]:
    return run_scheduled(stamp_thumbs, context)
