"""Give a new rollout in the demo twelve days of synthetic answers. Usage: fast_forward.py NAME"""

import os
import sys
from urllib.parse import urlsplit

import boto3

from response_feedback.errors import FeedbackError
from response_feedback.settings import (
    LOOPBACK_NAMES,
    STATE_TABLE_VARIABLE,
    TABLE_VARIABLE,
    Settings,
)
from response_feedback_cli.demo.rollouts import DemoRollouts
from response_feedback_cli.local.dynamodb import use_only

endpoint = os.environ.get("AWS_ENDPOINT_URL", "")
if urlsplit(endpoint).hostname not in LOOPBACK_NAMES:
    sys.exit("This writes only to the demo. Paste the `export` line that the demo printed.")
use_only(endpoint)
os.environ["POWERTOOLS_METRICS_DISABLED"] = "true"

table = boto3.resource("dynamodb").Table(os.environ[TABLE_VARIABLE])
demo = DemoRollouts(table, os.environ[STATE_TABLE_VARIABLE], Settings.from_environment())
try:
    # A run keeps only the values that it tested, so these are the two that answer.py offers.
    demo.fast_forward(sys.argv[1], control="gpt-4o", candidate="gpt-4o-mini")
except FeedbackError as error:
    sys.exit(error.detail)
print("Twelve days have passed.")
