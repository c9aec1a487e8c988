"""Does the table have the shape that we rely on? Reads its description, and no rows."""

from collections.abc import Iterator, Mapping
from typing import Any

from response_feedback.jobs import SWEEP_TABLE
from response_feedback.settings import USUAL_READ_UNITS
from response_feedback.table.capacity import BYTES_PER_READ_UNIT, our_share, read_capacity
from response_feedback.table.keys import BASE, BY_SESSION, BY_TIME, Index
from response_feedback_cli.operations.findings import Finding, note, ok, problem

_NEEDED_FOR = {BY_SESSION: "finding sessions and cost rows", BY_TIME: "the fleet report"}
_HOURS_SWEPT_A_DAY = 24 * (SWEEP_TABLE.timeout / SWEEP_TABLE.every)


def check_table(client: Any, name: str) -> Iterator[Finding]:
    try:
        table = client.describe_table(TableName=name)["Table"]
    except client.exceptions.ResourceNotFoundException:
        yield problem(
            "table",
            f"{name} does not exist in {client.meta.region_name}",
            "Check --table, --region and --profile.",
        )
        return
    types = {one["AttributeName"]: one["AttributeType"] for one in table["AttributeDefinitions"]}
    if _has_keys(table, BASE, types):
        yield ok("table", "its keys are PK and SK")
    else:
        yield problem("table", "its keys are not PK and SK", "Use the sessions-metadata table.")

    indexes = {one["IndexName"]: one for one in table.get("GlobalSecondaryIndexes", [])}
    for index in _NEEDED_FOR:
        yield _check_index(index, indexes.get(index.name), types)

    ttl = client.describe_time_to_live(TableName=name)["TimeToLiveDescription"]
    if (ttl["TimeToLiveStatus"], ttl.get("AttributeName")) == ("ENABLED", "ttl"):
        yield ok("TTL", "on, for the attribute ttl")
    else:
        yield problem(
            "TTL",
            "not on for the attribute ttl, so old thumbs are hidden but never deleted",
            "Have the table's owner turn on TTL for ttl.",
        )

    if key := table.get("SSEDescription", {}).get("KMSMasterKeyArn"):
        yield note(
            "encryption",
            "the table uses a KMS key",
            f"Unless that is AWS's own aws/dynamodb key, deploy with -c tableKeyArn={key}",
        )
    if table.get("BillingModeSummary", {}).get("BillingMode") != "PAY_PER_REQUEST":
        yield note(
            "capacity",
            "provisioned, and shared with the host",
            "Leave room for 45 writes a second on the table and on both indexes.",
        )
    if (capacity := read_capacity(table)) and our_share(capacity) < USUAL_READ_UNITS:
        yield _check_sweep(capacity, table.get("TableSizeBytes", 0))


def _check_sweep(capacity: int, size_in_bytes: int) -> Finding:
    rate = our_share(capacity)
    hours = size_in_bytes / BYTES_PER_READ_UNIT / rate / 3600
    found = (
        f"takes at most {rate:g} of the table's {capacity:,} read units a second, "
        f"and so needs {hours:,.1f} h to read it"
    )
    if hours <= _HOURS_SWEPT_A_DAY:
        return ok("sweep", found)
    todo = "It cannot do that daily. Raise the table's read capacity, or set allAnswers=false."
    return note("sweep", found, todo)


def _check_index(
    index: Index, found: Mapping[str, Any] | None, types: Mapping[str, str]
) -> Finding:
    name = str(index.name)
    create = (
        f"Have the table's owner create it with string keys {index.partition} and {index.sort}, "
        "projecting ALL."
    )
    if found is None:
        return problem(name, f"missing, and needed for {_NEEDED_FOR[index]}", create)
    if not _has_keys(found, index, types):
        return problem(name, "has other keys", create)
    if found["Projection"]["ProjectionType"] != "ALL":
        return problem(name, "does not project all attributes", create)
    if found.get("IndexStatus") in ("CREATING", "DELETING"):
        return problem(name, f"is {found['IndexStatus']}", "Wait until it is ACTIVE.")
    return ok(name, "has the right keys and projects all attributes")


def _has_keys(described: Mapping[str, Any], index: Index, types: Mapping[str, str]) -> bool:
    keys = {one["KeyType"]: one["AttributeName"] for one in described["KeySchema"]}
    right_names = keys == {"HASH": index.partition, "RANGE": index.sort}
    return right_names and all(types[name] == "S" for name in keys.values())
