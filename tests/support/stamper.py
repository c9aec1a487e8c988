"""Invoke a scheduled function."""

from types import SimpleNamespace

from response_feedback_cli.local.functions import load_function


def run_scheduled(function, milliseconds_left=lambda: 600_000):
    context = SimpleNamespace(
        aws_request_id="scheduled", get_remaining_time_in_millis=milliseconds_left
    )
    return load_function(function).lambda_handler({}, context)


def run_stamper(milliseconds_left=lambda: 600_000):
    return run_scheduled("stamp_thumbs", milliseconds_left)["stamped"]
