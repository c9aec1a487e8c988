"""The two tables to develop against, which are never made on AWS."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from botocore.exceptions import ClientError

from response_feedback.errors import InvalidInput
from response_feedback.settings import STATE_TABLE_VARIABLE, TABLE_VARIABLE
from response_feedback_cli.local.dynamodb import (
    create_state_table,
    create_table,
    emulated_dynamodb,
    how_to_reach,
    turn_on_ttl,
)

USUAL_NAME = "response-feedback"
_AWS_DOMAINS = (".amazonaws.com", ".amazonaws.com.cn", ".aws")


@contextmanager
def empty_table() -> Iterator[str]:
    """Points this process at them, and yields some lines that say where they are."""
    name = _named(TABLE_VARIABLE, USUAL_NAME)
    state = _named(STATE_TABLE_VARIABLE, f"{name}-state")
    endpoint = os.environ.get("AWS_ENDPOINT_URL_DYNAMODB") or os.environ.get("AWS_ENDPOINT_URL")
    if endpoint:
        said = _made_at(endpoint, name, _with_ttl) + _made_at(endpoint, state, create_state_table)
        yield f"{said}For rollouts, give your app {STATE_TABLE_VARIABLE}={state}.\n"
        return
    with emulated_dynamodb() as url:
        _with_ttl(name)
        create_state_table(state)
        where = how_to_reach(url, name, state)
        yield f"The tables are in memory. To point your app at them:\n{where}\n"


def _named(variable: str, usual: str) -> str:
    name = os.environ[variable] = os.environ.get(variable, "").strip() or usual
    return name


def _with_ttl(name: str, endpoint: str | None = None) -> None:
    turn_on_ttl(create_table(name, endpoint))


def _made_at(endpoint: str, name: str, create: Callable[[str, str], object]) -> str:
    if (urlsplit(endpoint).hostname or "").endswith(_AWS_DOMAINS):
        raise InvalidInput("--create-table makes only a local table, and the endpoint is on AWS.")
    try:
        create(name, endpoint)
    except ClientError as error:
        if error.response["Error"].get("Code") != "ResourceInUseException":
            raise
        return f"The table {name} is already at {endpoint}, and stays as it is.\n"
    return f"Made the table {name} at {endpoint}.\n"
