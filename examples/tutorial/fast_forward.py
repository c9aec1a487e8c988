"""Give a new rollout in the demo twelve days of synthetic answers. Usage: fast_forward.py NAME"""

import os
import sys
from urllib.parse import urlsplit

from response_feedback.errors import FeedbackError
from response_feedback.settings import LOOPBACK_NAMES, Settings
from response_feedback_cli.demo.history import History
from response_feedback_cli.local.dynamodb import use_only

endpoint = os.environ.get("AWS_ENDPOINT_URL", "")
if urlsplit(endpoint).hostname not in LOOPBACK_NAMES or not os.environ.get("SNAPSHOT_URL"):
    sys.exit("This writes only to the demo. Paste the `export` line that the demo printed.")
use_only(endpoint)
os.environ["POWERTOOLS_METRICS_DISABLED"] = "true"

try:
    # A run keeps only the values that it tested, so these are the two that answer.py offers.
    History(Settings.from_environment()).fast_forward(sys.argv[1], ("gpt-4o", "gpt-4o-mini"))
except FeedbackError as error:
    sys.exit(error.detail)
print("Twelve days have passed.")
