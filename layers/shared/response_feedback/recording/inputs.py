"""What an app may say of an answer: ids, numbers and codes, with no room for text."""

import re
from collections.abc import Mapping
from datetime import datetime
from numbers import Number
from typing import Annotated
from uuid import UUID

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidatorFunctionWrapHandler,
    field_validator,
)
from pydantic.alias_generators import to_camel

from response_feedback.answers.agent_names import NAME_RULE, agent_name
from response_feedback.answers.calls import COST_ROW_PATHS
from response_feedback.answers.dimension_setting import parse_dimensions
from response_feedback.answers.facts import LARGEST_COUNT
from response_feedback.answers.own_dimensions import code
from response_feedback.answers.turn_facts import Ending, Outcome, TurnClass
from response_feedback.model import NAME_PATTERN, Input
from response_feedback.table.values import YEARS
from response_feedback.thumbs.thumb import (
    LARGEST_MESSAGE_ID,
    MessageId,
    MessageRef,
    checked_id,
    checked_message_id,
)

MOST_CALLS = 200

_IN_USE = {"ttl", "timestamp", *(path.split(".")[0] for path in COST_ROW_PATHS)}
_NAME = re.compile(NAME_PATTERN)
_WHOLE_NUMBER = TypeAdapter(int)


def _code(value: object) -> str:
    if (read := code(value)) is None:
        raise ValueError("must be a flag, a whole number, or 1 to 64 letters, digits or . _ : -")
    return read


def _agent(text: str) -> str:
    if agent := text if _NAME.fullmatch(text) else agent_name(text):
        return agent
    raise ValueError(f"must be a code with no spaces, or {NAME_RULE}")


def _believable(at: datetime) -> datetime:
    if not YEARS.start < at.year < YEARS.stop - 1:
        raise ValueError(f"must be after the year {YEARS.start} and before {YEARS.stop - 1}")
    return at


def _as_in_a_url(value: object) -> object:
    """An app's database hands it UUIDs and numbers, which reach us from its pages as text."""
    return str(value) if isinstance(value, UUID) or type(value) is int else value


def _apps_message_id(value: object) -> MessageId:
    may_be_rounded = isinstance(value, float) and value > LARGEST_MESSAGE_ID
    if isinstance(value, Number) and not (may_be_rounded or isinstance(value, bool)):
        value = _WHOLE_NUMBER.validate_python(value)  # Such as the Decimal that boto3 reads.
    if isinstance(value, UUID) or (isinstance(value, int) and value > LARGEST_MESSAGE_ID):
        value = str(value)
    return checked_message_id(value.strip() if isinstance(value, str) else value)


Name = Annotated[str, Field(pattern=f"^{_NAME.pattern}$")]
Code = Annotated[str, BeforeValidator(_code)]
UserId = Annotated[str, Field(pattern=r"^\S+$", max_length=256), BeforeValidator(_as_in_a_url)]
SessionId = Annotated[str, BeforeValidator(_as_in_a_url), AfterValidator(checked_id)]
Moment = Annotated[AwareDatetime, AfterValidator(_believable)]
Count = Annotated[int, Field(ge=0, lt=LARGEST_COUNT)]
Amount = Annotated[float, Field(ge=0, lt=LARGEST_COUNT)]


class FromApp(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True, frozen=True)


class OwnedSession(FromApp):
    user_id: UserId
    session_id: SessionId


class WholeMessage(OwnedSession):
    message_id: Annotated[MessageId, BeforeValidator(_apps_message_id)]

    @property
    def ref(self) -> MessageRef:
        return MessageRef(self.user_id, self.session_id, self.message_id)


class Message(WholeMessage):
    part: Code | None = None


class Facts(FromApp):
    model_id: Name | None = None  # The one that was meant, for a call that does not name its own.
    answered_at: Moment | None = None
    duration_ms: Amount | None = None
    agent_id: Annotated[str, AfterValidator(_agent)] | None = None
    app_version: Name | None = None
    turn_class: TurnClass | None = None
    outcome: Outcome | None = None
    ending: Ending | None = None
    failed_calls: Count | None = None
    first_token_ms: Amount | None = None
    tool_calls: Count | None = None
    tool_errors: Count | None = None
    codes: dict[str, Code] = {}

    @field_validator("codes", mode="before")
    @classmethod
    def _could_be_dimensions(cls, codes: object) -> object:
        """Before the values, whose error would name a key that could be any text."""
        if codes is None:
            return {}
        if not isinstance(codes, Mapping):
            raise ValueError("must be a mapping, such as {'experiment.variant': 'b'}")
        paths = parse_dimensions(",".join(f"code{n}={path}" for n, path in enumerate(codes)))
        if list(paths.values()) != list(codes):
            raise ValueError("must be keyed by attribute paths, such as experiment.variant")
        if taken := _IN_USE.intersection(path.split(".")[0] for path in codes):
            raise ValueError(f"{min(taken)} is already an attribute of a cost row")
        return codes


class AboutCall(FromApp):
    """What an app can say of a call beside its response."""

    provider: Name | None = None
    model_id: Name | None = None
    cost_usd: Amount | None = None


class ConverseUsage(Input):
    """Converse's other keys are dropped."""

    input_tokens: Count | None = None
    output_tokens: Count | None = None
    total_tokens: Count | None = None
    cache_read_input_tokens: Count | None = None
    cache_write_input_tokens: Count | None = None


class OwnPricedCall(FromApp):
    """A `ModelCall`."""

    model_config = ConfigDict(from_attributes=True)

    model_id: Name | None = None
    usage: ConverseUsage | None = None
    cost_usd: Amount | None = None

    @field_validator("usage", mode="wrap")
    @classmethod
    def _is_converses(cls, given: object, read: ValidatorFunctionWrapHandler) -> object:
        usage = read(given)
        if given and not usage.model_fields_set:
            raise ValueError("must have inputTokens or outputTokens, as Converse's usage does")
        return usage

    def tokens(self) -> dict[str, int]:
        counts = self.usage.model_dump(exclude_none=True) if self.usage else {}
        return {to_camel(name): count for name, count in counts.items()}


class OwnPricedCalls(FromApp):
    calls: list[OwnPricedCall] = Field(max_length=MOST_CALLS)


class Price(FromApp):
    """US dollars for a million tokens. Cached tokens with no price of their own cost `input`."""

    input: Amount
    output: Amount
    cache_read: Amount | None = None
    cache_write: Amount | None = None


class OwnPrices(FromApp):
    prices: dict[Name, Price]
