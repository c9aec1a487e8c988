"""A custom resource that puts one row. It runs inline on Lambda, with none of our layers."""

import json
import time
import urllib.request
from typing import Any

import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

ATTEMPTS, PAUSE_SECONDS = 8, 5
_BRIEF = Config(connect_timeout=5, read_timeout=5, retries={"total_max_attempts": 1})


def lambda_handler(event: dict[str, Any], _context: object) -> None:
    """A deletion leaves the row, because a table that outlives its stack is still ours."""
    problem = None if event["RequestType"] == "Delete" else _put(event["ResourceProperties"])
    reply = {name: event[name] for name in ("StackId", "RequestId", "LogicalResourceId")} | {
        "PhysicalResourceId": event["LogicalResourceId"],
        "Status": "FAILED" if problem else "SUCCESS",
        "Reason": problem or "",
    }
    # The address is signed for an empty content type.
    request = urllib.request.Request(
        event["ResponseURL"], json.dumps(reply).encode(), {"Content-Type": ""}, method="PUT"
    )
    urllib.request.urlopen(request, timeout=30).close()


def _put(properties: dict[str, Any]) -> str | None:
    """Returns why it failed. It tries again, because a new role's policy is slow to apply."""
    client: Any = botocore.session.get_session().create_client("dynamodb", config=_BRIEF)
    problem = None
    for _ in range(ATTEMPTS):
        try:
            client.put_item(TableName=properties["TableName"], Item=properties["Item"])
        except (BotoCoreError, ClientError) as error:
            problem = str(error)
            time.sleep(PAUSE_SECONDS)
        else:
            return None
    return problem
