"""All that we hold on one person, a line for each row, for an access request."""

from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal

from pydantic import ConfigDict

from response_feedback.analysis.browse.models import FACTS_AND_SCORES, fields_of, last_columns
from response_feedback.analysis.question import Scope
from response_feedback.model import Output, with_fields
from response_feedback.table.costs import Costs
from response_feedback.table.live_thumbs import RatedAnswer
from response_feedback.table.one_person import rows_held_on
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import MessageId, Reason, SignalKind, Value
from response_feedback_cli.progress import Progress


@with_fields(FACTS_AND_SCORES)
class PersonLine(Output):
    model_config = ConfigDict(extra="allow")  # For `last_columns`.

    kind: Literal["thumb", SignalKind, "unreadable"]
    rated_at: datetime | None
    session_id: str | None
    message_id: MessageId | None
    value: Value | None = None
    reason: Reason | None = None
    retry_message_id: MessageId | None = None
    count: int | None
    requested_at: datetime | None
    expires_at: datetime | None
    joined: bool | None = None


def person_lines(
    table: Table, user_id: str, scope: Scope, progress: Progress
) -> Iterator[PersonLine]:
    turns_of = lru_cache(maxsize=1)(Costs(table).session_turns)  # A session's rows come together.
    for row in rows_held_on(table, user_id):
        progress("rows read")
        fields: dict[str, Any] = {
            "kind": row.signal or "unreadable",
            "rated_at": row.updated_at,
            "session_id": row.message and row.message.session_id,
            "message_id": row.message and row.message.message_id,
            "count": row.clicks,
            "requested_at": row.requested_at,
            "expires_at": row.expires_at,
            **dict.fromkeys(last_columns(scope.own)),
        }
        if held := row.thumb:
            # The stamp comes first even if it is outdated, because it is what we hold.
            turn = held.turn or held.joined(turns_of(held.thumb.message.session_id))
            fields |= fields_of(RatedAnswer(held.thumb, turn), scope) | {"kind": "thumb"}
        yield PersonLine(**fields)
