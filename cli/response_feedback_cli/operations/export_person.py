"""All that we hold on one person, for an access request: a line for each row, thumb or score."""

from collections.abc import Iterator
from datetime import datetime
from functools import lru_cache
from typing import Any, Literal

from pydantic import ConfigDict

from response_feedback.analysis.browse.models import FACTS_AND_SCORES, fact_fields, fields_of
from response_feedback.analysis.question import Scope
from response_feedback.model import Output, with_fields
from response_feedback.table.costs import Costs
from response_feedback.table.one_person import HeldScores, other_rows_of, rows_held_on
from response_feedback.table.stamps import RatedAnswer
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import MessageId, Reason, SignalKind, Value
from response_feedback_cli.progress import Progress


@with_fields(FACTS_AND_SCORES)
class PersonLine(Output):
    model_config = ConfigDict(extra="allow")  # For `last_columns`.

    kind: Literal[
        "thumb", "earlierThumb", "withdrawal", SignalKind, "unreadable", "score", "cost", "session"
    ]
    rated_at: datetime | None = None
    session_id: str | None
    message_id: MessageId | None = None
    value: Value | None = None
    reason: Reason | None = None
    retry_message_id: MessageId | None = None
    count: int | None = None
    requested_at: datetime | None = None
    expires_at: datetime | None
    joined: bool | None = None


def person_lines(
    table: Table, user_id: str, scope: Scope, progress: Progress
) -> Iterator[PersonLine]:
    turns_of = lru_cache(maxsize=1)(Costs(table).session_turns)  # A session's rows come together.
    no_facts = fact_fields(None, scope)
    for row in rows_held_on(table, user_id):
        progress("rows read")
        fields: dict[str, Any] = {
            "kind": "withdrawal" if row.is_withdrawal else row.signal or "unreadable",
            "rated_at": row.updated_at,
            "session_id": row.message and row.message.session_id,
            "message_id": row.message and row.message.message_id,
            "count": row.clicks,
            "requested_at": row.requested_at,
            "expires_at": row.expires_at,
            **no_facts,
        }
        if held := row.thumb:
            # An outdated stamp is still what we hold, unless it may be an earlier attempt's.
            if not held.turn or (held.earlier and not held.stamped):
                held = held.restamped(turns_of(held.thumb.message.session_id))
            fields |= fields_of(RatedAnswer(held.thumb, held.turn), scope) | {"kind": "thumb"}
        yield PersonLine(**fields)
        for earlier in held.earlier if held else ():
            yield PersonLine(
                kind="earlierThumb", expires_at=row.expires_at, **fields_of(earlier, scope)
            )
    others = other_rows_of(table, user_id)
    for scored in others.scores:
        yield from _score_lines(scored, scope)
    for cost in others.costs:
        yield PersonLine(
            kind="cost",
            session_id=cost.session_id,
            message_id=cost.message_id,
            expires_at=cost.expires_at,
            **fact_fields(cost.facts, scope),
        )
    for session in others.sessions:
        fields = no_facts | {"answered_at": session.last_message_at}
        yield PersonLine(
            kind="session", session_id=session.session_id, expires_at=session.expires_at, **fields
        )


def _score_lines(held: HeldScores, scope: Scope) -> Iterator[PersonLine]:
    """A row also keeps the scores of earlier attempts, and a few that were replaced."""
    of_row: dict[str, Any] = {
        "session_id": held.session_id if held.message_id is not None else None,
        "message_id": held.message_id,
        "expires_at": held.expires_at,
    }
    if not held.scores:
        yield PersonLine(kind="unreadable", **of_row, **fact_fields(None, scope))
    for score in held.scores:
        fields = fact_fields(None, scope, {score.id.text: score.value})
        fields["answered_at"] = score.attempt_at
        yield PersonLine(kind="score", rated_at=score.given_at, **of_row, **fields)
