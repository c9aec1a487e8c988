"""What a response, a chunk or a span says of one model call. None of its text is kept."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from response_feedback.answers.turn_facts import Ending
from response_feedback.errors import InvalidInput
from response_feedback.recording.reading.endings import ENDING_OF, FAILURES
from response_feedback.recording.reading.members import as_plain

_NOTHING: Mapping[str, Any] = MappingProxyType({})


class Reply(NamedTuple):
    """None always means unknown."""

    model: object = None
    provider: object = None
    id: object = None  # This only tells two calls apart, and is never stored.
    usage: Mapping[str, Any] = _NOTHING
    tiers: tuple[object, ...] = ()  # Such as "flex", where the response says so beside its usage.
    fees: Mapping[str, int] = _NOTHING  # How often it used each paid tool, such as web_searches.
    hides_calls: bool = False  # More calls were made than its usage counts.
    reason: str | None = None  # As `reason_in` spells it.
    has_text: bool | None = None  # An image or a sound counts too, and reasoning does not.
    has_tool_call: bool = False
    overriding_ending: Ending | None = None  # A refusal, for one, can have a normal reason.
    retries: int | None = None  # The failed calls that came before this one.
    # These describe a chunk.
    is_chunk: bool = False
    is_first: bool = False
    usage_adds_up: bool = False  # Otherwise each count replaces the one before.

    @property
    def has_output(self) -> bool:
        return bool(self.has_text) or self.has_tool_call

    @property
    def has_failed(self) -> bool:
        return self.reason in FAILURES

    @property
    def ending(self) -> Ending | None:
        ending = ENDING_OF.get(self.reason or "")
        if self.overriding_ending and ending != "truncated":
            return self.overriding_ending
        is_silent = self.has_text is False and not (self.has_tool_call or self.is_chunk)
        return "empty" if ending == "complete" and is_silent else ending

    def is_followed_by(self, chunk: "Reply") -> bool:
        """Whether that chunk begins another call, as when one stream carries a tool loop."""
        if chunk.is_first:
            return True
        if self.reason is None or (chunk.id and chunk.id == self.id):
            return False
        return chunk.has_output or bool(chunk.id and self.id and self.usage)

    def with_chunk(self, chunk: "Reply") -> "Reply":
        merge = _added if chunk.usage_adds_up else _replaced
        return Reply(
            model=self.model or chunk.model,
            provider=self.provider or chunk.provider,
            id=self.id or chunk.id,
            usage=merge(self.usage, chunk.usage) if chunk.usage else self.usage,
            tiers=chunk.tiers if any(chunk.tiers) else self.tiers,
            fees=chunk.fees or self.fees,
            hides_calls=self.hides_calls or chunk.hides_calls,
            reason=chunk.reason or self.reason,
            has_text=bool(self.has_text or chunk.has_text),
            has_tool_call=self.has_tool_call or chunk.has_tool_call,
            overriding_ending=self.overriding_ending or chunk.overriding_ending,
        )


def usage_in(given: object) -> Mapping[str, Any]:
    if not isinstance(usage := as_plain({} if given is None else given), dict):
        raise InvalidInput("usage: must be the provider's usage object")
    return usage


def is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value) and not value.isspace()


def _replaced(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> Mapping[str, Any]:
    return {**earlier, **later}


def _added(earlier: Mapping[str, Any], later: Mapping[str, Any]) -> Mapping[str, Any]:
    sums = dict(earlier)
    for key, count in later.items():
        if isinstance(count, Mapping):
            sums[key] = _added(sums.get(key, {}), count)
        else:
            sums[key] = sums.get(key, 0) + count
    return sums
