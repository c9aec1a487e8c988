"""The DynamoDB client: short timeouts, no repeated ADD, and cheap parsing."""

from contextvars import ContextVar
from functools import cache
from typing import Any

import botocore.session
from botocore.client import BaseClient
from botocore.config import Config
from pydantic_core import from_json

THROTTLING_CODES = frozenset(
    {"ProvisionedThroughputExceededException", "RequestLimitExceeded", "ThrottlingException"}
)

# A call gives up within 15 s, pauses included: half of the gateway's 30 s.
IN_A_REQUEST = Config(
    connect_timeout=1,
    read_timeout=3,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=32,
    tcp_keepalive=True,
    parameter_validation=False,
)
# For full 1 MB pages. A call gives up within 19 s.
FOR_PAGES = IN_A_REQUEST.merge(
    Config(read_timeout=8, retries={"mode": "standard", "total_max_attempts": 2})
)

# Set by the caller for the call that it is about to make.
call_may_repeat = ContextVar("call_may_repeat", default=False)


@cache
def shared_client(config: Config) -> BaseClient:
    # The client that boto3.client() returns, without the cost of importing boto3.
    return prepared(botocore.session.get_session().create_client("dynamodb", config=config))


def prepared(client: BaseClient) -> BaseClient:
    events: Any = client.meta.events  # The stubs allow no handler that returns a value.
    events.register_first("needs-retry.dynamodb.UpdateItem", _repeat_only_if_allowed)
    events.register("before-parse.dynamodb.Query", _parse_page_as_plain_json)
    return client


def _repeat_only_if_allowed(
    response: tuple[Any, dict[str, Any]] | None, **_: object
) -> bool | None:
    """After a timeout or a 5xx a write may have landed. A throttled one has not.

    False vetoes the retry; None leaves it to botocore.
    """
    throttled = response and response[1].get("Error", {}).get("Code") in THROTTLING_CODES
    succeeded = response and response[0].status_code == 200
    return None if throttled or succeeded or call_may_repeat.get() else False


def _parse_page_as_plain_json(
    response_dict: dict[str, Any], customized_response_dict: dict[str, Any], **_: object
) -> None:
    """Skip botocore's walk over every attribute, which only matters for binary values."""
    if response_dict["status_code"] == 200:
        customized_response_dict.update(from_json(response_dict["body"], cache_strings="keys"))
        response_dict["body"] = b"{}"
