"""The floor: a bare botocore client that makes a click's three table calls."""

import os
from datetime import UTC, datetime
from typing import Any

import botocore.session

TABLE = os.environ["FEEDBACK_TABLE"]
client: Any = botocore.session.get_session().create_client("dynamodb")


def lambda_handler(event: dict[str, Any], _context: object) -> dict[str, Any]:
    session_id, message_id = event["pathParameters"].values()
    session = {"PK": {"S": "USER#user-1"}, "SK": {"S": f"S#{session_id}"}}
    now = {"S": datetime.now(UTC).isoformat()}
    thumb = {
        "GSI_PK": {"S": f"SESSION#{session_id}"},
        "GSI_SK": {"S": f"F#{message_id}"},
        "GSI1PK": {"S": "FEEDBACK#up"},
        "GSI1SK": now,
        "messageId": {"N": message_id},
        "value": {"N": "1"},
        "updatedAt": now,
    }
    client.get_item(TableName=TABLE, Key=session, ConsistentRead=True)
    client.update_item(
        TableName=TABLE,
        Key=session | {"SK": {"S": f"F#{session_id}#{message_id}"}},
        UpdateExpression="SET " + ", ".join(f"#{name} = :{name}" for name in thumb),
        ExpressionAttributeNames={f"#{name}": name for name in thumb},
        ExpressionAttributeValues={f":{name}": value for name, value in thumb.items()},
        ReturnValues="ALL_OLD",
    )
    client.update_item(
        TableName=TABLE,
        Key=session,
        UpdateExpression="ADD thumbsUp :one",
        ConditionExpression="attribute_exists(PK)",
        ExpressionAttributeValues={":one": {"N": "1"}},
    )
    return {"statusCode": 200, "body": ""}
