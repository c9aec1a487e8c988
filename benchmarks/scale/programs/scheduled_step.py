"""Invoke the scheduled function that takes a step for every rollout."""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from importlib import import_module
from types import SimpleNamespace


def main(_arguments: Sequence[str]) -> int:
    context = SimpleNamespace(aws_request_id="bench", get_remaining_time_in_millis=lambda: 600_000)
    with redirect_stdout(sys.stderr):  # The function prints its logs and metrics.
        handler = import_module("response_feedback_handlers.step_rollouts").lambda_handler
        summary = handler({}, context)
    print(json.dumps(summary))
    return 0
