"""The baseline's table access: our calls, made through a boto3 resource."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

import boto3
from boto3.dynamodb.conditions import Key

from response_feedback.answers.calls import Call
from response_feedback.answers.turn_facts import turn_class
from response_feedback.table.feedback_codec import WITHDRAWAL_KEPT_FOR
from response_feedback.table.projections import Projection
from response_feedback.table.reading import WITHDRAWN
from response_feedback.thumbs.counters import Counts
from response_feedback.thumbs.sessions import Session
from response_feedback.thumbs.thumb import (
    RETENTION,
    MessageRef,
    StoredSignal,
    StoredThumb,
    Thumb,
    ThumbChoice,
)

Row = dict[str, Any]


class BaselineTable:
    def __init__(self, name: str) -> None:
        self._table: Any = boto3.resource("dynamodb").Table(name)

    def owns(self, user_id: str, session_id: str) -> bool:
        key = {"PK": f"USER#{user_id}", "SK": f"S#{session_id}"}
        found = self._table.get_item(Key=key, ConsistentRead=True, **_only(Projection.SESSION))
        return "Item" in found and not found["Item"].get("deleted")

    def put_thumb(self, message: MessageRef, choice: ThumbChoice) -> Thumb:
        now = datetime.now(UTC).isoformat()
        optional = {"reason": choice.reason, "retryMessageId": choice.retry_message_id}
        fields: Row = {name: value for name, value in optional.items() if value is not None} | {
            "value": choice.value,
            "signal": "explicit",
            "GSI1PK": "FEEDBACK#up" if choice.value == 1 else "FEEDBACK#down",
            "GSI1SK": now,
        }
        old = self._upsert(message, "", now, fields, "" if choice.reason else " REMOVE reason")
        self._count(message, old.get("value"), choice.value)
        retry = (old | fields).get("retryMessageId")
        return Thumb(
            value=choice.value, reason=choice.reason, retry_message_id=retry, updated_at=now
        )

    def delete_thumb(self, message: MessageRef) -> None:
        expiry = datetime.now(UTC) + WITHDRAWAL_KEPT_FOR
        removed = ("value", "reason", "retryMessageId", "GSI_PK", "GSI_SK", "GSI1PK", "GSI1SK")
        old = self._table.update_item(
            Key=_key(message, ""),
            UpdateExpression="SET #signal = :signal, #ttl = :ttl REMOVE #" + ", #".join(removed),
            ExpressionAttributeNames={f"#{name}": name for name in ("signal", "ttl", *removed)},
            ExpressionAttributeValues={":signal": WITHDRAWN, ":ttl": int(expiry.timestamp())},
            ReturnValues="ALL_OLD",
        )
        self._count(message, old.get("Attributes", {}).get("value"), 0)

    def add_signal(self, message: MessageRef, kind: str) -> None:
        now, fields = datetime.now(UTC).isoformat(), {"signal": "implicit", "kind": kind}
        self._upsert(message, f"#{kind}", now, fields, " ADD #count :count", count=1)

    def own_thumbs(self, user_id: str, session_id: str) -> dict[int | str, Thumb]:
        where = Key("PK").eq(f"USER#{user_id}") & Key("SK").begins_with(f"F#{session_id}#")
        rows = self._query(where, Projection.FEEDBACK, ConsistentRead=True)
        return {int(row["messageId"]): _thumb(row).public() for row in rows if "value" in row}

    def sessions(self, session_id: str) -> list[Session]:
        return [
            Session(
                row["PK"].removeprefix("USER#"),
                session_id,
                row["SK"],
                row["status"],
                row.get("deleted", False),
                Counts(int(row["thumbsUp"]), int(row["thumbsDown"])) if "thumbsUp" in row else None,
                datetime.fromisoformat(row["createdAt"]),
                datetime.fromisoformat(row["lastMessageAt"]),
                row.get("messageCount"),
                row.get("totalCost"),
            )
            for row in self._in_session(session_id, "META", Projection.SESSION)
        ]

    def calls(self, session_id: str) -> list[Call]:
        return [
            Call(
                row["PK"].removeprefix("USER#"),
                int(row["messageId"]),
                datetime.fromisoformat(row["GSI_SK"].removeprefix("C#")),
                float(row["cost"]["total"]),
                turn_class(
                    row["hasDocuments"], row["documentReads"]["pages"], row["documentDigests"]
                ),
                row["modelInfo"]["modelId"],
                row.get("turnAgentId"),
                row.get("appVersion"),
                row.get("agentSwitched", False),
                any(event["kind"] == "applied" for event in row.get("compactionEvents", ())),
            )
            for row in self._in_session(session_id, "C#", Projection.COST)
        ]

    def feedback(self, session_id: str) -> list[StoredThumb | StoredSignal]:
        return [
            _thumb(row) if "value" in row else StoredSignal(_message(row), row["SK"].split("#")[3])
            for row in self._in_session(session_id, "F#", Projection.FEEDBACK)
        ]

    def _upsert(
        self, message: MessageRef, suffix: str, now: str, fields: Row, more: str, **operands: int
    ) -> Row:
        fields = fields | {
            "GSI_PK": f"SESSION#{message.session_id}",
            "GSI_SK": f"F#{message.message_id}{suffix}",
            "sessionId": message.session_id,
            "userId": message.user_id,
            "messageId": message.message_id,
            "updatedAt": now,
            "ttl": int((datetime.fromisoformat(now) + RETENTION).timestamp()),
        }
        old: Row = self._table.update_item(
            Key=_key(message, suffix),
            UpdateExpression="SET " + ", ".join(f"#{name} = :{name}" for name in fields) + more,
            ExpressionAttributeNames={f"#{name}": name for name in fields | operands},
            ExpressionAttributeValues={f":{name}": v for name, v in (fields | operands).items()},
            ReturnValues="ALL_OLD",
        ).get("Attributes", {})
        return old

    def _count(self, message: MessageRef, old: int | None, new: int) -> None:
        up, down = (new == 1) - (old == 1), (new == -1) - (old == -1)
        if up or down:
            self._table.update_item(
                Key={"PK": f"USER#{message.user_id}", "SK": f"S#{message.session_id}"},
                UpdateExpression="ADD thumbsUp :up, thumbsDown :down",
                ConditionExpression="attribute_exists(PK)",
                ExpressionAttributeValues={":up": up, ":down": down},
            )

    def _in_session(self, session_id: str, prefix: str, projection: Projection) -> Iterator[Row]:
        where = Key("GSI_PK").eq(f"SESSION#{session_id}") & Key("GSI_SK").begins_with(prefix)
        return self._query(where, projection, IndexName="SessionLookupIndex")

    def _query(self, where: object, projection: Projection, **options: object) -> Iterator[Row]:
        while True:
            page = self._table.query(KeyConditionExpression=where, **_only(projection), **options)
            yield from page["Items"]
            if "LastEvaluatedKey" not in page:
                return
            options["ExclusiveStartKey"] = page["LastEvaluatedKey"]


def _only(projection: Projection) -> Row:
    names = {f"#{name}": name for path in projection.paths for name in path.split(".")}
    return {"ProjectionExpression": projection.expression, "ExpressionAttributeNames": names}


def _key(message: MessageRef, suffix: str) -> Row:
    sort_key = f"F#{message.session_id}#{message.message_id}{suffix}"
    return {"PK": f"USER#{message.user_id}", "SK": sort_key}


def _message(row: Row) -> MessageRef:
    return MessageRef(
        row["PK"].removeprefix("USER#"), row["SK"].split("#")[1], int(row["messageId"])
    )


def _thumb(row: Row) -> StoredThumb:
    return StoredThumb(
        _message(row),
        1 if row["value"] == 1 else -1,
        row.get("reason"),
        row.get("retryMessageId"),
        datetime.fromisoformat(row["updatedAt"]),
    )
