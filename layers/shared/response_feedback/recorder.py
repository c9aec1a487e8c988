"""Write the rows that the service needs, from a chat app that is not the host.

It takes ids, numbers and codes only, so that no text can reach the table through it.
"""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from decimal import Decimal
from typing import NamedTuple

from botocore.client import BaseClient

from response_feedback.answers.turn_facts import Outcome, TurnClass
from response_feedback.api.inputs import validated
from response_feedback.aws_clients import client_for
from response_feedback.errors import InvalidInput, TableUnavailable
from response_feedback.recording.answer import Answer, OwnedSession
from response_feedback.recording.rows import mark_deleted, write_answer
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import is_preview

__all__ = ["InvalidInput", "ModelCall", "Recorder", "TableUnavailable"]


class ModelCall(NamedTuple):
    """Leave out what you do not know. It then shows as "not tracked", and never as 0."""

    model_id: str | None = None
    usage: Mapping[str, object] | None = None  # As Bedrock's Converse returns it.
    cost_usd: float | Decimal | None = None


class Recorder:
    """Its methods raise `InvalidInput` before they write, and are safe to repeat."""

    def __init__(self, table_name: str, client: BaseClient | None = None) -> None:
        """`client` is a DynamoDB client, such as `boto3.client("dynamodb")`."""
        self._table = Table(client or client_for("dynamodb"), table_name)

    def record_answer(
        self,
        *,
        user_id: str,
        session_id: str,
        message_id: int,
        calls: Sequence[ModelCall],
        answered_at: datetime | None = None,
        duration_ms: float | None = None,
        agent_id: str | None = None,
        app_version: str | None = None,
        turn_class: TurnClass | None = None,
        outcome: Outcome | None = None,
        codes: Mapping[str, str | int | bool] | None = None,
    ) -> None:
        """One answer with all its model calls. `codes` holds your own dimensions, by path."""
        answer = validated(
            Answer,
            user_id=user_id,
            session_id=session_id,
            message_id=message_id,
            calls=calls,
            answered_at=answered_at or datetime.now(UTC),
            duration_ms=duration_ms,
            agent_id=agent_id,
            app_version=app_version,
            turn_class=turn_class,
            outcome=outcome,
            codes=codes or {},
        )
        if not is_preview(answer.session_id):
            write_answer(self._table, answer)

    def delete_session(self, *, user_id: str, session_id: str) -> None:
        """It then takes no more thumbs, and shows none. Its rows stay in the reports."""
        mark_deleted(self._table, validated(OwnedSession, user_id=user_id, session_id=session_id))
