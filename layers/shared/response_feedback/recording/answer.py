"""What an app may record of an answer, and the cost rows that it becomes."""

from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    field_validator,
)
from pydantic.alias_generators import to_camel

from response_feedback.answers.calls import COST_ROW_PATHS
from response_feedback.answers.facts import LARGEST_COUNT
from response_feedback.answers.own_dimensions import code, parse_dimensions
from response_feedback.answers.turn_facts import Outcome, TurnClass
from response_feedback.model import LONGEST_LABEL, Input
from response_feedback.thumbs.thumb import LARGEST_MESSAGE_ID, checked_id

MOST_CALLS = 200

# Each gives its class when `turn_facts` reads it back.
_DOCUMENT_ATTRIBUTES: dict[TurnClass | None, dict[str, object]] = {
    None: {},
    "full": {"hasDocuments": True},
    "digestOnly": {"hasDocuments": False, "documentDigests": 1},
    "retrieved": {"hasDocuments": False, "documentReads": {"pages": 1}},
    "none": {"hasDocuments": False},
}
_IN_USE = {"ttl", "timestamp", *(path.split(".")[0] for path in COST_ROW_PATHS)}


def _code(value: object) -> str:
    if (read := code(value)) is None:
        raise ValueError("must be a flag, a whole number, or 1 to 64 letters, digits or . _ : -")
    return read


_Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9._:/@+=~-]+$", max_length=LONGEST_LABEL)]
_Count = Annotated[int, Field(ge=0, lt=LARGEST_COUNT)]
_Amount = Annotated[float, Field(ge=0, lt=LARGEST_COUNT)]


class _Usage(Input):
    """Converse's other keys are dropped."""

    input_tokens: _Count | None = None
    output_tokens: _Count | None = None
    total_tokens: _Count | None = None
    cache_read_input_tokens: _Count | None = None
    cache_write_input_tokens: _Count | None = None


class _Call(BaseModel):
    model_config = ConfigDict(from_attributes=True, extra="forbid", str_strip_whitespace=True)

    model_id: _Name | None = None
    usage: _Usage | None = None
    cost_usd: _Amount | None = None

    @field_validator("usage")
    @classmethod
    def _has_a_count(cls, usage: _Usage | None) -> _Usage | None:
        if usage and not usage.model_fields_set:
            raise ValueError("must have inputTokens or outputTokens, as Converse's usage does")
        return usage


class OwnedSession(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True)

    user_id: str = Field(pattern=r"^\S+$", max_length=256)
    session_id: Annotated[str, AfterValidator(checked_id)]


class Answer(OwnedSession):
    message_id: int = Field(ge=0, le=LARGEST_MESSAGE_ID)
    calls: list[_Call] = Field(min_length=1, max_length=MOST_CALLS)
    answered_at: AwareDatetime
    duration_ms: _Amount | None
    agent_id: _Name | None
    app_version: _Name | None
    turn_class: TurnClass | None
    outcome: Outcome | None
    codes: dict[str, Annotated[str, BeforeValidator(_code)]]

    @field_validator("codes", mode="before")
    @classmethod
    def _could_be_dimensions(cls, codes: dict[str, object]) -> dict[str, object]:
        paths = parse_dimensions(",".join(f"code{n}={path}" for n, path in enumerate(codes)))
        if list(paths.values()) != list(codes):
            raise ValueError("must be keyed by attribute paths, such as experiment.variant")
        if taken := _IN_USE.intersection(path.split(".")[0] for path in codes):
            raise ValueError(f"{min(taken)} is already an attribute of a cost row")
        return codes

    def cost_rows(self) -> Iterator[dict[str, Any]]:
        """One for each call, without its keys and its time."""
        shared: dict[str, Any] = {
            "messageId": self.message_id,
            "wholeTurn": True,
            "turnAgentId": self.agent_id,
            "appVersion": self.app_version,
            "outcome": self.outcome,
            **_DOCUMENT_ATTRIBUTES[self.turn_class],
            **_nested(self.codes),
        }
        for number, call in enumerate(self.calls, start=1):
            counts = call.usage.model_dump(exclude_none=True) if call.usage else {}
            row = shared | {
                "cost": None if call.cost_usd is None else round(call.cost_usd, 10),
                "modelInfo": call.model_id and {"modelId": call.model_id},
                "tokenUsage": {to_camel(name): n for name, n in counts.items()} or None,
                "turnDurationMs": self.duration_ms if number == len(self.calls) else None,
            }
            yield {name: value for name, value in row.items() if value is not None}


def _nested(by_path: dict[str, str]) -> dict[str, Any]:
    attributes: dict[str, Any] = {}
    for path, value in by_path.items():
        *parents, name = path.split(".")
        holder = attributes
        for parent in parents:
            holder = holder.setdefault(parent, {})
        holder[name] = value
    return attributes
