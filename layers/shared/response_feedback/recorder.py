"""Record the answers of a chat app that is not the host. See docs/reference/python.md.

It takes ids, numbers and codes only, so that no text can reach the table through it.
"""

import os
from collections.abc import Mapping, Sequence
from datetime import datetime
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, NamedTuple, SupportsFloat
from uuid import UUID

from botocore.client import BaseClient

from response_feedback.answers.turn_facts import Ending, Outcome, TurnClass
from response_feedback.api.inputs import validated
from response_feedback.aws_clients import client_for
from response_feedback.errors import InvalidInput, TableUnavailable
from response_feedback.recording.block import Answer
from response_feedback.recording.choosing import Chooser
from response_feedback.recording.cost_row import Spent, cost_row
from response_feedback.recording.inputs import (
    Facts,
    Message,
    OwnedSession,
    OwnPricedCalls,
    OwnPrices,
    Price,
)
from response_feedback.recording.judging import Judging
from response_feedback.recording.lifecycle import Shared
from response_feedback.recording.problems import Problems
from response_feedback.recording.writing import shutdown
from response_feedback.recording.writing.answer_row import AnswerRow
from response_feedback.recording.writing.score_queue import ScoreQueue
from response_feedback.recording.writing.session_row import SessionRows
from response_feedback.recording.writing.writer import Writer
from response_feedback.settings import STATE_TABLE_VARIABLE, TABLE_VARIABLE, table_in_environment
from response_feedback.table.table import Table

if TYPE_CHECKING:
    from opentelemetry.sdk.trace import SpanProcessor

__all__ = ["Answer", "InvalidInput", "ModelCall", "Price", "Recorder", "TableUnavailable"]

Id = str | int | UUID
Codes = Mapping[str, str | int | bool]
# Version 0.2 gave this key to an answer's first call, so a repeat replaces that row too.
_THE_ONLY_BLOCK = "0"


class ModelCall(NamedTuple):
    """Leave out what you do not know. It then shows as "not tracked", and never as 0."""

    model_id: str | None = None
    usage: Mapping[str, object] | None = None  # As Bedrock's Converse returns it.
    cost_usd: float | Decimal | None = None


class Recorder:
    """Make one when the app starts, and share it between threads and tasks."""

    def __init__(
        self,
        table_name: str | None = None,
        client: BaseClient | None = None,
        *,
        prices: Mapping[str, Price | Mapping[str, float | Decimal]] | None = None,
        strict: bool = False,
        state_table: str | None = None,
    ) -> None:
        """`table_name` is FEEDBACK_TABLE unless given.

        `client` is a DynamoDB client, such as `boto3.client("dynamodb")`.
        `prices` are your own, by model. `strict` is for tests: errors are raised, not logged.
        `state_table` holds the rollouts, and is FEEDBACK_STATE_TABLE unless given.
        """
        # Imported here, so that neither importing this module nor an answer pays for the list.
        from response_feedback.recording.pricing.known_models import KnownModels
        from response_feedback.recording.pricing.prices import Prices

        state_table = state_table or os.environ.get(STATE_TABLE_VARIABLE, "")
        if not (table_name := (table_name or "").strip() or table_in_environment()):
            raise InvalidInput(f"table_name: give it, or set {TABLE_VARIABLE}")
        own_prices = validated(OwnPrices, prices=prices or {}).prices
        dynamodb = client or client_for("dynamodb")
        table = Table(dynamodb, table_name)
        problems = Problems(strict=strict)
        chooser = Chooser(table.beside(state_table.strip()), problems)
        if first_read := chooser.read_ahead():
            # Workers that are forked from this process must not share that read's connection.
            # The client opens a new one when it is next used.
            first_read.add_done_callback(lambda _: dynamodb.close())
        self._shared = Shared(
            table,
            SessionRows(table),
            Prices(own_prices, problems),
            KnownModels(own_prices),
            problems,
            chooser,
            Writer(problems),
            ScoreQueue(table, problems),
            on_open=[],
        )
        self._span_processor: SpanProcessor | None = None
        shutdown.drain_on_sigterm()

    def span_processor(self) -> "SpanProcessor":
        """Add it to your tracer provider, and a block then needs no `add`.

        It needs the extra `[otel]`. See docs/guides/frameworks.md.
        """
        try:
            from response_feedback.recording.spans.processor import AnswerSpans
        except ModuleNotFoundError as error:
            hint = "Install this package with its [otel] extra."
            raise ModuleNotFoundError(f"{error.name} is missing. {hint}", name=error.name) from None
        if self._span_processor is None:
            self._span_processor = processor = AnswerSpans(self._shared, self._shared.problems)
            self._shared.on_open.append(processor.on_answer)
        return self._span_processor

    def answer(
        self,
        *,
        user_id: Id,
        session_id: Id,
        message_id: Id,
        part: str | None = None,
        model_id: str | None = None,
        answered_at: datetime | None = None,
        duration_ms: float | None = None,
        agent_id: str | None = None,
        app_version: str | None = None,
        turn_class: TurnClass | None = None,
        outcome: Outcome | None = None,
        codes: Codes | None = None,
    ) -> Answer:
        """For `with` or `async with`, around the model calls of one answer."""
        ids = {"user_id": user_id, "session_id": session_id, "message_id": message_id, "part": part}
        facts = {
            "model_id": model_id,
            "answered_at": answered_at,
            "duration_ms": duration_ms,
            "agent_id": agent_id,
            "app_version": app_version,
            "turn_class": turn_class,
            "outcome": outcome,
            "codes": codes,
        }
        return Answer(self._shared, ids, facts)

    def record_answer(
        self,
        *,
        user_id: Id,
        session_id: Id,
        message_id: Id,
        calls: Sequence[ModelCall],
        answered_at: datetime | None = None,
        duration_ms: float | None = None,
        agent_id: str | None = None,
        app_version: str | None = None,
        turn_class: TurnClass | None = None,
        outcome: Outcome | None = None,
        ending: Ending | None = None,
        codes: Codes | None = None,
    ) -> None:
        """An answer that you have priced yourself. A repeat replaces it.

        Raises `InvalidInput` before it writes, or `TableUnavailable`.
        """
        message = validated(Message, user_id=user_id, session_id=session_id, message_id=message_id)
        facts = validated(
            Facts,
            answered_at=answered_at,
            duration_ms=duration_ms,
            agent_id=agent_id,
            app_version=app_version,
            turn_class=turn_class,
            outcome=outcome,
            ending=ending,
            codes=codes or None,
        )
        spent = [
            Spent(call.model_id, call.tokens(), call.cost_usd)
            for call in validated(OwnPricedCalls, calls=calls).calls
        ]
        table, sessions = self._shared.table, self._shared.sessions
        row = AnswerRow(table, sessions, message, _THE_ONLY_BLOCK, facts.answered_at or table.now())
        write = partial(row.write, cost_row(message, facts, spent, is_attempt=False))
        self._shared.writer.run(message, write)

    def score(
        self,
        *,
        user_id: Id,
        session_id: Id,
        message_id: Id,
        name: str,
        value: SupportsFloat,
        version: str | int | None = None,
    ) -> None:
        """Gives the message's latest attempt a flag, or a number from 0 to 1. Higher is better.

        It needs no block and no row, so it also works beside the host.
        """
        ids = {"user_id": user_id, "session_id": session_id, "message_id": message_id}
        score = {"name": name, "value": value, "version": version}
        self._shared.scores.give({**ids, **score}, may_be_a_batch=True)

    def judging(self) -> Judging:
        """For `with` or `async with`, around a judge. Its calls and its time are no answer's.

        Tasks and threads that start inside it are the judge's too.
        """
        return Judging()

    def delete_session(self, *, user_id: Id, session_id: Id) -> None:
        """It then takes no more thumbs, and shows none. Its rows stay in the reports."""
        session = validated(OwnedSession, user_id=user_id, session_id=session_id)
        self._shared.writer.run(session, partial(self._shared.sessions.mark_deleted, session))
