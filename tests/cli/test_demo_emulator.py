"""The demo's shortcut must answer a query as moto does, after every kind of write."""

import boto3
import pytest

from response_feedback.table.keys import BY_TIME
from response_feedback_cli.demo.quick_reports import with_quick_reports
from response_feedback_cli.local.dynamodb import create_table, emulated_dynamodb


@pytest.fixture
def table():
    with emulated_dynamodb(with_quick_reports):
        table = create_table("demo-shortcut")
        yield table
        table.delete()


def pages(table, partition, name, **options):
    """The shortcut takes only the queries that call their partition `:partition`."""
    found = (
        boto3.client("dynamodb")
        .get_paginator("query")
        .paginate(
            TableName=table.name,
            IndexName=BY_TIME.name,
            KeyConditionExpression=f"GSI1PK = {name} AND GSI1SK BETWEEN :low AND :high",
            ExpressionAttributeValues={
                name: {"S": partition},
                ":low": {"S": "1"},
                ":high": {"S": "8"},
            },
            ProjectionExpression="SK",
            **options,
        )
    )
    return [[row["SK"]["S"] for row in page["Items"]] for page in found]


def row(name, place):
    return {"PK": "user", "SK": name, "GSI1PK": "up", "GSI1SK": place}


def test_it_follows_each_write(table):
    key = {"PK": "user", "SK": "b"}

    def in_a_batch():
        with table.batch_writer() as batch:
            batch.put_item(row("c", "3"))
            batch.put_item(row("beyond", "9"))

    for write, up, down in [
        (lambda: table.put_item(Item=row("a", "1")), "a", ""),
        (lambda: table.put_item(Item=row("b", "2")), "ab", ""),
        (in_a_batch, "abc", ""),
        (lambda: table.put_item(Item=row("a", "4")), "bca", ""),
        (
            lambda: table.update_item(Key=key, AttributeUpdates={"GSI1PK": {"Value": "down"}}),
            "ca",
            "b",
        ),
        (lambda: table.delete_item(Key=key), "ca", ""),
        (lambda: table.delete_item(Key=key), "ca", ""),
    ]:
        write()
        for partition, names in (("up", up), ("down", down)):
            quick, slow = (pages(table, partition, name) for name in (":partition", ":other"))
            assert quick == slow == [list(names)]


def test_pages_that_end_within_a_tie_give_each_row_once(table):
    for name, place in zip("abcde", "12223", strict=True):
        table.put_item(Item=row(name, place))
    assert pages(table, "up", ":partition", Limit=2) == [["a", "b"], ["c", "d"], ["e"]]
    backwards = pages(table, "up", ":partition", Limit=2, ScanIndexForward=False)
    assert backwards == [["e", "d"], ["c", "b"], ["a"]]
