"""A score as an app gives it: a name, a number and a version, with no room for an explanation."""

from datetime import datetime
from typing import Annotated

from pydantic import ConfigDict, Field, PlainValidator, field_validator
from pydantic.alias_generators import to_camel

from response_feedback.answers.scores import (
    Score,
    ScoreId,
    score_name,
    score_value,
    score_version,
)
from response_feedback.recording.inputs import Moment, WholeMessage
from response_feedback.table.scores import Scores
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import MessageRef, SentMessageId, can_be_rated, is_preview

_Share = Annotated[float, Field(ge=0, le=1)]


class GivenScore(WholeMessage):
    name: Annotated[str, PlainValidator(score_name, json_schema_input_type=str)] = Field(
        description="A code, such as `helpful`. An answer can have 20."
    )
    value: Annotated[float, PlainValidator(score_value, json_schema_input_type=bool | _Share)] = (
        Field(description="Higher is better.")
    )
    version: Annotated[
        str | None, PlainValidator(score_version, json_schema_input_type=str | int | None)
    ] = Field(default=None, description="A code. Versions are never compared with each other.")
    answered_at: Moment | None = Field(
        default=None,
        description="The `answeredAt` that was sent with the attempt. Without it, the score "
        "belongs to the attempt that it follows.",
    )

    @field_validator("session_id")
    @classmethod
    def _is_seen(cls, session_id: str) -> str:
        if not (can_be_rated(session_id) or is_preview(session_id)):
            raise ValueError(
                "nobody can rate a session that begins with api-converse- or headless-, so its "
                "answers are in no figure and take no score"
            )
        return session_id

    @property
    def message(self) -> MessageRef:
        return MessageRef(self.user_id, self.session_id, self.message_id)

    def given_at(self, at: datetime) -> Score:
        return Score(ScoreId(self.name, self.version), self.value, at, self.answered_at)


class PostedScore(GivenScore):
    model_config = ConfigDict(alias_generator=to_camel)

    message_id: SentMessageId


def record_posted(table: Table, score: PostedScore) -> None:
    if not is_preview(score.session_id):
        Scores(table).add(score.message, score.given_at(table.now()))
