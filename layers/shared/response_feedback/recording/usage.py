"""Read the counts in a provider's usage object, whichever API it is from."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from genai_prices import Usage
from genai_prices.data_snapshot import get_snapshot
from pydantic.alias_generators import to_camel

from response_feedback.answers.facts import LARGEST_COUNT, amount
from response_feedback.errors import InvalidInput
from response_feedback.recording.responses import USAGE_NAMES, as_plain, member

_NONSENSE = "usage: its counts must be whole numbers that add up"


class Shape(NamedTuple):
    """One API's usage object."""

    extractor: tuple[str, str]  # The provider and the flavour that genai-prices reads it as.
    input_key: str
    output_keys: tuple[str, ...]  # It has one at least.
    provider: str | None = None  # If nobody else answers in this shape.


_CHAT = Shape(("openai", "chat"), "prompt_tokens", ("completion_tokens",))
_RESPONSES = Shape(("openai", "responses"), "input_tokens", ("output_tokens",))
_ANTHROPIC = Shape(("anthropic", "default"), "input_tokens", ("output_tokens",))
_CONVERSE = Shape(("aws", "default"), "inputTokens", ("outputTokens",), "aws")
_GEMINI = Shape(
    ("google", "default"),
    "promptTokenCount",
    ("candidatesTokenCount", "thoughtsTokenCount"),
    "google",
)


class Counted(NamedTuple):
    usage: Usage  # Its input count includes cached tokens.
    provider: str | None
    is_whole: bool

    def tokens(self) -> dict[str, int]:
        """By their names in a cost row, whose input count leaves cached tokens out."""
        counts = vars(self.usage)
        found = {
            "cacheReadInputTokens": counts.get("cache_read_tokens"),
            "cacheWriteInputTokens": counts.get("cache_write_tokens"),
        }
        found |= {
            "inputTokens": counts["input_tokens"] - sum(filter(None, found.values())),
            "outputTokens": counts["output_tokens"],
            "totalTokens": counts["input_tokens"] + counts["output_tokens"],
            "reasoningTokens": counts.get("output_reasoning_tokens"),
        }
        known = {name: count for name, count in found.items() if count is not None}
        if not all(0 <= count < LARGEST_COUNT and count == int(count) for count in known.values()):
            raise InvalidInput(_NONSENSE)
        return {name: int(count) for name, count in known.items()}


def counted(usage: Mapping[str, Any]) -> Counted | None:
    """None if it lacks either count."""
    if "prompt_token_count" in usage:  # Gemini's SDK renames what its API sends.
        usage = as_plain(usage, rename=to_camel)
    shapes = (
        _CHAT,
        _RESPONSES if "input_tokens_details" in usage else _ANTHROPIC,
        _CONVERSE,
        _GEMINI,
    )
    shape = next((one for one in shapes if one.input_key in usage), None)
    if shape is None or not any(key in usage for key in shape.output_keys):
        return None
    provider, flavour = shape.extractor
    try:
        body = dict.fromkeys(USAGE_NAMES, _as_openai_would(usage) if shape is _CHAT else usage)
        _, found = (
            get_snapshot()
            .find_provider(None, provider, None)
            .extract_usage(body, api_flavor=flavour)
        )
        # Anthropic bills for a compaction or an advisor, but leaves them out of these counts.
        is_whole = all(step.get("type") == "message" for step in usage.get("iterations", ()))
    except (ValueError, TypeError, AttributeError):
        raise InvalidInput(_NONSENSE) from None
    return Counted(found, shape.provider, is_whole)


def billed_usd(usage: Mapping[str, Any]) -> float | None:
    """What a gateway says. With the app's own key behind it, that is only the gateway's fee."""
    usd = amount(usage.get("cost"))
    if usd is None or usage.get("is_byok") is not True:
        return usd
    upstream = amount(member(usage.get("cost_details"), "upstream_inference_cost"))
    return None if upstream is None else usd + upstream


def _as_openai_would(usage: Mapping[str, Any]) -> dict[str, Any]:
    """Others who speak OpenAI's chat put some of the counts elsewhere."""
    elsewhere = {
        "cached_tokens": member(
            usage, "cache_read_input_tokens", "num_cached_tokens", "cached_tokens"
        ),
        "cache_write_tokens": usage.get("cache_creation_input_tokens"),
    }
    # xAI and Gemini count reasoning only in the total.
    output = max(usage["completion_tokens"], usage.get("total_tokens", 0) - usage["prompt_tokens"])
    details = elsewhere | usage.get("prompt_tokens_details", {})
    return {**usage, "completion_tokens": output, "prompt_tokens_details": details}
