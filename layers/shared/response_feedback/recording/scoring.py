"""A score as an app gives it: a name, a number and a version, with no room for an explanation."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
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
from response_feedback.thumbs.thumb import SentMessageId, can_be_rated, is_preview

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


class PostedScore(GivenScore):
    model_config = ConfigDict(alias_generator=to_camel)

    message_id: SentMessageId


class ScoreRows:
    """Share one, because it keeps scores in order however coarse the clock is."""

    def __init__(self, table: Table) -> None:
        self._scores, self._now = Scores(table), table.now
        self._last_given_at = datetime.min.replace(tzinfo=UTC)

    def write_of(self, given: GivenScore) -> Callable[[], None]:
        """The score counts as given now, whenever that write is made or repeated."""
        if is_preview(given.session_id):
            return lambda: None
        at = self._last_given_at = max(self._now(), self._last_given_at + timedelta.resolution)
        score = Score(ScoreId(given.name, given.version), given.value, at, given.answered_at)
        return partial(self._scores.add, given.ref, score)
