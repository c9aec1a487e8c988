"""A table to develop against, which is never made on AWS."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from botocore.exceptions import ClientError

from response_feedback.errors import InvalidInput
from response_feedback.settings import TABLE_VARIABLE
from response_feedback_cli.local.dynamodb import (
    create_table,
    emulated_dynamodb,
    how_to_reach,
    turn_on_ttl,
)

USUAL_NAME = "response-feedback"
_AWS_DOMAINS = (".amazonaws.com", ".amazonaws.com.cn", ".aws")


@contextmanager
def empty_table() -> Iterator[str]:
    """Points this process at it, and yields some lines that say where it is."""
    name = os.environ[TABLE_VARIABLE] = os.environ.get(TABLE_VARIABLE, "").strip() or USUAL_NAME
    endpoint = os.environ.get("AWS_ENDPOINT_URL_DYNAMODB") or os.environ.get("AWS_ENDPOINT_URL")
    if endpoint:
        yield _made_at(endpoint, name)
        return
    with emulated_dynamodb() as url:
        turn_on_ttl(create_table(name))
        yield f"The table is in memory. To point your app at it:\n{how_to_reach(url, name)}\n"


def _made_at(endpoint: str, name: str) -> str:
    if (urlsplit(endpoint).hostname or "").endswith(_AWS_DOMAINS):
        raise InvalidInput("--create-table makes only a local table, and the endpoint is on AWS.")
    try:
        turn_on_ttl(create_table(name, endpoint))
    except ClientError as error:
        if error.response["Error"].get("Code") != "ResourceInUseException":
            raise
        return f"The table {name} is already at {endpoint}, and stays as it is.\n"
    return f"Made the table {name} at {endpoint}.\n"
