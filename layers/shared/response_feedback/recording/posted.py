"""An answer that an app in another language sends as JSON."""

import hashlib
from datetime import datetime, timedelta
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, ConfigDict, Field
from pydantic.alias_generators import to_camel

from response_feedback.answers.marks import MOST_MARKS, mark_in
from response_feedback.errors import InvalidInput
from response_feedback.model import Output
from response_feedback.recording.cost_row import Spent, cost_row
from response_feedback.recording.inputs import MOST_CALLS, AboutCall, Facts, Message, Name
from response_feedback.recording.prices import Prices
from response_feedback.recording.problems import Problems
from response_feedback.recording.responses import as_plain
from response_feedback.recording.rows import AnswerRow
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import SentMessageId

_AS_JSON = ConfigDict(alias_generator=to_camel)
_LONGEST_ANSWER = timedelta(days=1)


class PostedCall(AboutCall):
    model_config = _AS_JSON

    model_id: Name | None = Field(default=None, validation_alias=AliasChoices("model", "modelId"))
    usage: dict[str, Any] | None = Field(
        default=None, description="The provider's own. Only the counts that we know are kept."
    )


class PostedAnswer(Facts, Message):
    model_config = _AS_JSON

    message_id: SentMessageId
    calls: list[PostedCall] = Field(max_length=MOST_CALLS)
    marks: list[Annotated[str, AfterValidator(lambda text: mark_in(text).text)] | None] = Field(
        default=[],
        max_length=MOST_MARKS,
        exclude_if=lambda marks: not marks,
        description="From GET /rollouts/{name}/arm, as they came. A null is skipped.",
    )


class RecordedAnswer(Output):
    cost_usd: float | None = Field(description="Null if it is not tracked. The log says why.")


class PostedAnswers:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._problems = Problems(strict=False)
        self._prices = Prices({}, self._problems)

    def record(self, answer: PostedAnswer) -> RecordedAnswer:
        if self._table.is_confined and answer.codes.keys() - set(self._table.own_paths):
            raise InvalidInput("codes: with confineAttributes, each must be a deployed dimension")
        took = min(timedelta(milliseconds=answer.duration_ms or 0), _LONGEST_ANSWER)
        began_at = answer.answered_at or self._table.now() - took
        calls = [self._spent_on(call, answer.model_id, began_at) for call in answer.calls]
        # A request that is sent again is the same answer. Any other is a regeneration or a part.
        block = hashlib.sha256(answer.model_dump_json().encode()).hexdigest()[:32]
        facts = answer.model_copy(update={"outcome": answer.outcome or "completed"})
        marks = [mark_in(text) for text in answer.marks if text]
        row = cost_row(answer, facts, calls, is_attempt=True, marks=marks)
        AnswerRow(self._table, answer, block, began_at).write(row)
        return RecordedAnswer(cost_usd=row.get("cost"))

    def _spent_on(self, call: PostedCall, meant: str | None, at: datetime) -> Spent:
        call = call.model_copy(update={"model_id": call.model_id or meant})
        with self._problems.survived("A call's usage could not be read"):
            return self._prices.spent_on(call, as_plain(call.usage or {}), at)
        return Spent(call.model_id, cost_usd=call.cost_usd)
