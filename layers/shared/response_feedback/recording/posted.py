"""An answer that an app in another language sends as JSON."""

import hashlib
from datetime import timedelta
from typing import Annotated, Any, Self

from pydantic import AfterValidator, AliasChoices, ConfigDict, Field, model_validator
from pydantic.alias_generators import to_camel

from response_feedback.answers.marks import MOST_MARKS, mark_in
from response_feedback.errors import InvalidInput
from response_feedback.model import Output
from response_feedback.recording.cost_row import cost_row
from response_feedback.recording.inputs import (
    MOST_CALLS,
    AboutCall,
    Code,
    Count,
    Facts,
    Message,
    Name,
)
from response_feedback.recording.ledger import Ledger
from response_feedback.recording.pricing.prices import Prices
from response_feedback.recording.problems import Problems
from response_feedback.recording.reading.endings import reason_in
from response_feedback.recording.reading.members import as_plain
from response_feedback.recording.reading.reply import Reply
from response_feedback.recording.writing.answer_row import AnswerRow
from response_feedback.recording.writing.session_row import SessionRows
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import SentMessageId

_AS_JSON = ConfigDict(alias_generator=to_camel)
_LONGEST_ANSWER = timedelta(days=1)


def _optional(description: str) -> Any:
    return Field(default=None, description=description)


class PostedCall(AboutCall):
    model_config = _AS_JSON

    model_id: Name | None = Field(default=None, validation_alias=AliasChoices("model", "modelId"))
    usage: dict[str, Any] | None = Field(
        default=None,
        description="The provider's own, or the Vercel AI SDK's. Only known counts are kept.",
    )
    finish_reason: Code | None = _optional("The provider's own, such as `length`.")
    has_output: bool | None = _optional("Whether it gave any text or a tool call.")
    refused: bool | None = _optional("Whether it gave a refusal in place of an answer.")
    failed: bool | None = _optional("Whether the call raised an error.")
    service_tier: Code | None = _optional("Such as `flex`, if the usage does not say.")
    web_searches: Count | None = _optional("The billed ones, if the usage does not say.")
    storage_searches: Count | None = _optional("Uses of OpenAI's file search.")
    code_executions: Count | None = _optional("Uses of OpenAI's code interpreter.")
    generated_images: Count | None = _optional("Uses of OpenAI's image tool.")

    def reply(self) -> Reply:
        fees = {"web_searches", "storage_searches", "code_executions", "generated_images"}
        return Reply(
            usage=as_plain(self.usage or {}),
            tiers=(self.service_tier,),
            fees=self.model_dump(include=fees, exclude_none=True),
            reason="error" if self.failed else reason_in(self.finish_reason),
            has_text=self.has_output,
            overriding_ending="refused" if self.refused else None,
        )


class PostedAnswer(Facts, Message):
    model_config = _AS_JSON

    message_id: SentMessageId
    calls: list[PostedCall] = Field(max_length=MOST_CALLS)
    marks: list[Annotated[str, AfterValidator(lambda text: mark_in(text).text)] | None] = Field(
        default=[],
        max_length=MOST_MARKS,
        description="From GET /rollouts/{name}/arm, as they came. A null is skipped.",
    )
    attempt_id: Code | None = _optional("Requests with the same one write the same answer.")
    open: bool | None = _optional(
        "The answer has begun. Unless a request with its `attemptId` ends it within 15 minutes, "
        "it counts as interrupted."
    )
    cached: bool | None = _optional("The answer needed no model call, and so cost nothing.")

    @model_validator(mode="after")
    def _can_be_closed(self) -> Self:
        if self.open and not self.attempt_id:
            raise ValueError("an open answer needs an attemptId, by which it is closed")
        return self


class RecordedAnswer(Output):
    cost_usd: float | None = Field(description="Null if it is not tracked. The log says why.")


class PostedAnswers:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._sessions = SessionRows(table)
        self._problems = Problems(strict=False)
        self._prices = Prices({}, self._problems)

    def record(self, answer: PostedAnswer) -> RecordedAnswer:
        if self._table.is_confined and answer.codes.keys() - set(self._table.own_paths):
            raise InvalidInput("codes: with confineAttributes, each must be a deployed dimension")
        took = min(timedelta(milliseconds=answer.duration_ms or 0), _LONGEST_ANSWER)
        began_at = answer.answered_at or self._table.now() - took
        # A request that is sent again is the same answer. Any other is a regeneration or a part.
        identity = answer.attempt_id or answer.model_dump_json(exclude_defaults=True)
        block = hashlib.sha256(identity.encode()).hexdigest()[:32]
        stored = AnswerRow(self._table, self._sessions, answer, block, began_at)
        marks = [mark_in(text) for text in answer.marks if text]
        if answer.open:
            so_far = answer.model_copy(update={"outcome": None, "duration_ms": None})
            stored.announce(cost_row(answer, so_far, None, is_attempt=True, marks=marks))
            stored.make_session()
            return RecordedAnswer(cost_usd=None)

        ledger = Ledger(self._prices, self._problems, answer.model_id, lambda: began_at)
        ledger.is_cached = bool(answer.cached)
        for call in answer.calls:
            ledger.count("add", call.reply(), call.model_dump(include=set(AboutCall.model_fields)))
        facts, calls = ledger.summed(answer, is_part=bool(answer.part))
        row = cost_row(answer, facts, calls, is_attempt=True, marks=marks)
        stored.write(row)
        return RecordedAnswer(cost_usd=row.get("cost"))
