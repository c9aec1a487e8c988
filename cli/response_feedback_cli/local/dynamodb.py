"""An in-memory DynamoDB on loopback, and an empty table of the host's shape."""

import os
import shlex
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import boto3

from response_feedback.settings import HOSTS_TABLE_VARIABLE, STATE_TABLE_VARIABLE, TABLE_VARIABLE
from response_feedback.table.keys import BASE, BY_SESSION, BY_TIME, Index
from response_feedback_cli.local.server import serving

if TYPE_CHECKING:
    from mypy_boto3_dynamodb.service_resource import Table
    from mypy_boto3_dynamodb.type_defs import AttributeDefinitionTypeDef, KeySchemaElementTypeDef

REGION = "us-east-1"


def use_only(endpoint_url: str) -> None:
    """Point every AWS client of this process at an emulator, whatever the user has set up."""
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(
        AWS_ENDPOINT_URL=endpoint_url,
        AWS_ACCESS_KEY_ID="local",
        AWS_SECRET_ACCESS_KEY="local",
        AWS_DEFAULT_REGION=REGION,
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        no_proxy="127.0.0.1,localhost",
    )


def variables_for(table_name: str, state_table: str) -> dict[str, str]:
    """The host's variable is among them, or a value left in it would contradict ours."""
    return {
        TABLE_VARIABLE: table_name,
        STATE_TABLE_VARIABLE: state_table,
        HOSTS_TABLE_VARIABLE: table_name,
    }


def how_to_reach(endpoint_url: str, table_name: str, state_table: str) -> str:
    """A line for another shell."""
    tables = variables_for(table_name, state_table)
    return (
        f"export AWS_ENDPOINT_URL={endpoint_url} AWS_DEFAULT_REGION={REGION} "
        "AWS_ACCESS_KEY_ID=local AWS_SECRET_ACCESS_KEY=local "
        + " ".join(f"{variable}={shlex.quote(name)}" for variable, name in tables.items())
    )


@contextmanager
def emulated_dynamodb(
    wrap: Callable[[WSGIApplication], WSGIApplication] = lambda app: app,
) -> Iterator[str]:
    from moto.moto_server.werkzeug_app import create_backend_app  # Slow to import.

    moto = wrap(create_backend_app("dynamodb"))
    one_at_a_time = threading.Lock()  # moto loses updates under threads.

    def app(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        with one_at_a_time:
            return list(moto(environ, start_response))

    with serving(app) as url:
        use_only(url)
        yield url


def create_table(name: str, endpoint_url: str | None = None) -> "Table":
    return boto3.resource("dynamodb", endpoint_url=endpoint_url).create_table(
        TableName=name,
        BillingMode="PAY_PER_REQUEST",
        AttributeDefinitions=_keys_of(BASE, BY_SESSION, BY_TIME),
        KeySchema=_schema(BASE),
        GlobalSecondaryIndexes=[
            {
                "IndexName": str(index.name),
                "KeySchema": _schema(index),
                "Projection": {"ProjectionType": "ALL"},
            }
            for index in (BY_SESSION, BY_TIME)
        ],
    )


def create_state_table(name: str, endpoint_url: str | None = None) -> "Table":
    return boto3.resource("dynamodb", endpoint_url=endpoint_url).create_table(
        TableName=name,
        BillingMode="PAY_PER_REQUEST",
        AttributeDefinitions=_keys_of(BASE),
        KeySchema=_schema(BASE),
    )


def _keys_of(*indexes: Index) -> list["AttributeDefinitionTypeDef"]:
    return [
        {"AttributeName": attribute, "AttributeType": "S"}
        for index in indexes
        for attribute in (index.partition, index.sort)
    ]


def _schema(index: Index) -> list["KeySchemaElementTypeDef"]:
    return [
        {"AttributeName": index.partition, "KeyType": "HASH"},
        {"AttributeName": index.sort, "KeyType": "RANGE"},
    ]


def turn_on_ttl(table: "Table") -> None:
    table.meta.client.update_time_to_live(
        TableName=table.name, TimeToLiveSpecification={"Enabled": True, "AttributeName": "ttl"}
    )
