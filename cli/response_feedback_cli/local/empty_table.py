"""The two tables to develop against, which are never made on AWS."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

from botocore.exceptions import ClientError

from response_feedback.errors import InvalidInput
from response_feedback.settings import STATE_TABLE_VARIABLE, TABLE_VARIABLE, table_in_environment
from response_feedback.table import keys, values
from response_feedback_cli.local.dynamodb import (
    create_state_table,
    create_table,
    emulated_dynamodb,
    how_to_reach,
    turn_on_ttl,
    variables_for,
)

USUAL_NAME = "response-feedback"
_AWS_DOMAINS = (".amazonaws.com", ".amazonaws.com.cn", ".aws")


@contextmanager
def empty_table() -> Iterator[str]:
    """Points this process at them, and yields some lines that say where they are."""
    name = table_in_environment() or USUAL_NAME
    state = os.environ.get(STATE_TABLE_VARIABLE, "").strip() or f"{name}-state"
    os.environ.update(variables_for(name, state))
    endpoint = os.environ.get("AWS_ENDPOINT_URL_DYNAMODB") or os.environ.get("AWS_ENDPOINT_URL")
    if endpoint:
        said = _made_at(endpoint, name, _own_table) + _made_at(endpoint, state, create_state_table)
        yield f"{said}Give your app {TABLE_VARIABLE}={name} and {STATE_TABLE_VARIABLE}={state}.\n"
        return
    with emulated_dynamodb() as url:
        _own_table(name)
        create_state_table(state)
        where = how_to_reach(url, name, state)
        yield f"The tables are in memory. To point your app at them:\n{where}\n"


def _own_table(name: str, endpoint: str | None = None) -> None:
    table = create_table(name, endpoint)
    turn_on_ttl(table)
    table.put_item(Item=values.plain(keys.ownership_key(name)))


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
