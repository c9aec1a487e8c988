"""What every scheduled function does around its own work."""

from collections.abc import Callable

from aws_lambda_powertools.utilities.typing import LambdaContext

from response_feedback.errors import FeedbackError
from response_feedback.observability import log_crash, logger

Summary = dict[str, int]


def run_scheduled(job: Callable[[LambdaContext], Summary], context: LambdaContext) -> Summary:
    """Name the run in the logs, and keep the text of an unexpected error out of them."""
    logger.thread_safe_append_keys(request_id=context.aws_request_id)
    try:
        return job(context)
    except FeedbackError:
        raise
    except Exception as error:  # noqa: BLE001 - Lambda would log the error's text.
        log_crash(error)
        raise FeedbackError from None
