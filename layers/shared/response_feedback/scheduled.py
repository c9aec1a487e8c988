"""What every scheduled function does around its own work."""

from collections.abc import Callable

from aws_lambda_powertools.utilities.typing import LambdaContext

from response_feedback.deadline import deadline
from response_feedback.errors import FeedbackError
from response_feedback.observability import log_crash, logger

Summary = dict[str, int]

SECONDS_TO_FINISH = 20  # Longer than the longest pause between two calls.


def run_scheduled(job: Callable[[LambdaContext], Summary], context: LambdaContext) -> Summary:
    """Name the run in the logs, give it a deadline, and hide an unexpected error's text."""
    logger.thread_safe_append_keys(request_id=context.aws_request_id)
    try:
        with deadline(context.get_remaining_time_in_millis() / 1000 - SECONDS_TO_FINISH):
            return job(context)
    except FeedbackError:
        raise
    except Exception as error:  # noqa: BLE001 - Lambda would log the error's text.
        log_crash(error)
        raise FeedbackError from None
