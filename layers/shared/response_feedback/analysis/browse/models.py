"""The shape of one rated answer, in a list or an export. It holds no user id."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

from pydantic import ConfigDict, Field, TypeAdapter
from pydantic.alias_generators import to_camel

from response_feedback.analysis.browse.scores import AnswerScores
from response_feedback.analysis.models import Window
from response_feedback.analysis.question import Scope
from response_feedback.answers.turn_facts import FACTS, Turn
from response_feedback.model import Output, is_none, with_fields
from response_feedback.table.stamps import RatedAnswer
from response_feedback.thumbs.thumb import MessageId, Reason, Value

_SPLIT = Turn._fields.index("own_values")
_FACTS = {fact.name: fact.type for fact in FACTS[:_SPLIT]}
FACTS_AND_SCORES: dict[str, Any] = {name: (kind | None, None) for name, kind in _FACTS.items()} | {
    "judged": (bool, False),
    "scores": (dict[str, float] | None, None),
}
# An export gains columns only at its end, so the later facts follow the deployer's own dimensions.
_LATER_FACTS = {to_camel(fact.name): fact for fact in FACTS[_SPLIT + 1 :]}
_ANSWER_SCORES = "answerScores"
_ANSWER_SCORES_MEAN = (
    "The app's own scores of the attempt that was rated, such as helpful@v2. Empty if it has none. "
    "Null if they are not known: there was no time to read them, or it has no cost row."
)


def last_columns(own: Iterable[str]) -> list[str]:
    return [*own, *_LATER_FACTS, _ANSWER_SCORES]


def _with_last_columns(schema: dict[str, Any]) -> None:
    for name, fact in _LATER_FACTS.items():
        schema["properties"][name] = TypeAdapter(fact.type | None).json_schema()
    scores = TypeAdapter(AnswerScores).json_schema()
    schema["properties"][_ANSWER_SCORES] = scores | {"description": _ANSWER_SCORES_MEAN}


@with_fields(FACTS_AND_SCORES)
class ListedThumb(Output):
    model_config = ConfigDict(extra="allow", json_schema_extra=_with_last_columns)

    rated_at: datetime
    session_id: str
    message_id: MessageId
    value: Value
    reason: Reason | None
    retry_message_id: MessageId | None
    joined: bool


class Sample(Output):
    size: int = Field(
        description="Less than was asked for, if one user would have filled the rest."
    )
    drawn_from: int
    users: int


class ThumbPage(Output):
    thumbs: list[ListedThumb] = Field(
        description="Newest first, by the clock time in each row. An earlier attempt's thumb "
        "follows its message's last."
    )
    next_token: str | None = Field(
        default=None, exclude_if=is_none, description="There is more, even if this page is short."
    )
    window: Window
    sample: Sample | None = None
    own_dimensions: list[str] = Field(description="The keys of a thumb that are your dimensions.")
    measure_words: str | None = Field(
        default=None, description='With measure: the words that complete "answers that".'
    )


def fields_of(answer: RatedAnswer, question: Scope, scores: AnswerScores = None) -> dict[str, Any]:
    thumb, turn = answer
    return {
        "rated_at": thumb.updated_at,
        "session_id": thumb.message.session_id,
        "message_id": thumb.message.message_id,
        "value": thumb.value,
        "reason": thumb.reason,
        "retry_message_id": thumb.retry_message_id,
        "joined": turn is not None,
        "judged": thumb.scores is not None,
        "scores": dict(sorted(thumb.scores.items())) if thumb.scores else None,
        **fact_fields(turn, question, scores),
    }


def fact_fields(turn: Turn | None, question: Scope, scores: AnswerScores = None) -> dict[str, Any]:
    own_values = (turn and turn.own_values) or {}
    return {
        **{name: getattr(turn, name, None) for name in _FACTS},
        **{name: own_values.get(path) for name, path in question.own.items()},
        **{name: getattr(turn, fact.name, None) for name, fact in _LATER_FACTS.items()},
        _ANSWER_SCORES: scores,
    }
