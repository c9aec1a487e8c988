"""Clients for the services that a function uses besides the table, which has its own."""

import botocore.session
from botocore.client import BaseClient
from botocore.config import Config

_IN_A_FUNCTION = Config(
    connect_timeout=2,
    read_timeout=10,
    retries={"mode": "standard", "total_max_attempts": 3},
    max_pool_connections=32,
)


def client_for(service: str, region: str | None = None) -> BaseClient:
    return botocore.session.get_session().create_client(service, region, config=_IN_A_FUNCTION)
