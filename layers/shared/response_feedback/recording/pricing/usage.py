"""Read the counts in a usage object.

APIs and frameworks use the same keys for different things: one's input count has the cached tokens
in it, and another's has not. So a usage is read only if all of its counts fit one known shape.
"""

import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from genai_prices import Usage
from genai_prices.data_snapshot import get_snapshot
from pydantic.alias_generators import to_camel

from response_feedback.answers.facts import LARGEST_COUNT, amount
from response_feedback.errors import InvalidInput
from response_feedback.recording.reading.members import as_plain, listed, member

Given = Mapping[str, Any]

_NONSENSE = "usage: its counts must be whole numbers that add up"
# Other keys, such as timings, cannot change what the counts mean.
_NAMES_A_COUNT = re.compile(r"cach|(tokens|token_?count|details)$", re.IGNORECASE)


class Counted(NamedTuple):
    usage: Usage  # Its input count includes cached tokens.
    provider: str | None  # This is set if nobody else answers in that shape.
    is_whole: bool
    is_sum: bool  # It adds up several calls.
    tiers: tuple[object, ...]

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


class Shape(NamedTuple):
    read: Callable[[Given], Usage]
    needs: str  # Its keys are separated by spaces.
    may_have: str
    provider: str | None = None

    def fits(self, usage: Given) -> bool:
        needed = set(self.needs.split())
        others = usage.keys() - needed - set(self.may_have.split())
        return needed <= usage.keys() and not any(
            usage[key] and _NAMES_A_COUNT.search(key) for key in others
        )


def _extracted(provider: str, flavour: str, usage: Given) -> Usage:
    body = dict.fromkeys(("usage", "usageMetadata"), usage)
    reader = get_snapshot().find_provider(None, provider, None)
    return reader.extract_usage(body, api_flavor=flavour)[1]


def _chat(usage: Given) -> Usage:
    """Others who speak OpenAI's chat put some of the counts elsewhere."""
    cached = "cache_read_input_tokens num_cached_tokens cached_tokens prompt_cache_hit_tokens"
    elsewhere = {
        "cached_tokens": member(usage, *cached.split()),
        "cache_write_tokens": usage.get("cache_creation_input_tokens"),
    }
    # xAI and Gemini count reasoning only in the total.
    output = max(usage["completion_tokens"], usage.get("total_tokens", 0) - usage["prompt_tokens"])
    details = elsewhere | usage.get("prompt_tokens_details", {})
    as_openai = {**usage, "completion_tokens": output, "prompt_tokens_details": details}
    return _extracted("openai", "chat", as_openai)


def _converse(usage: Given) -> Usage:
    found = _extracted("aws", "default", usage)
    for_an_hour = (one for one in listed(usage, "cacheDetails") if one.get("ttl") == "1h")
    if tokens := sum(one["inputTokens"] for one in for_an_hour):
        found.cache_write_1h_tokens = tokens
    return found


def _gemini(usage: Given) -> Usage:
    """It leaves out a count of 0, as of a blocked prompt's output. The total then shows that."""
    wrote = member(usage, "candidatesTokenCount", "thoughtsTokenCount")
    if wrote is None and usage.get("totalTokenCount") != usage["promptTokenCount"]:
        return Usage()
    return _extracted("google", "default", {"candidatesTokenCount": 0, **usage})


def _langchain(usage: Given) -> Usage:
    def detail(of: str, name: str) -> Any:
        """On a service tier, the key has the tier's name in front, as in flex_cache_read."""
        counts = usage.get(f"{of}_token_details", {})
        return next((count for key, count in counts.items() if key.endswith(name)), None)

    for_an_hour = detail("input", "1h_input_tokens")
    by_lifetime = (for_an_hour or 0) + (detail("input", "5m_input_tokens") or 0)
    return Usage(
        input_tokens=usage["input_tokens"],
        output_tokens=usage["output_tokens"],
        cache_read_tokens=detail("input", "cache_read"),
        cache_write_tokens=by_lifetime or detail("input", "cache_creation"),
        cache_write_1h_tokens=for_an_hour or None,
        input_audio_tokens=detail("input", "audio") or None,
        output_audio_tokens=detail("output", "audio") or None,
        output_reasoning_tokens=detail("output", "reasoning"),
    )


_AS_THE_LIST_NAMES_THEM = (
    "cache_read_tokens cache_write_tokens cache_write_5m_tokens cache_write_1h_tokens "
    "output_reasoning_tokens input_audio_tokens output_audio_tokens cache_audio_read_tokens "
    "input_text_tokens output_text_tokens cache_text_read_tokens input_image_tokens "
    "output_image_tokens input_video_tokens input_tool_tokens web_searches"
)


def _pydantic_ai(usage: Given) -> Usage:
    names = ("input_tokens", "output_tokens", *_AS_THE_LIST_NAMES_THEM.split())
    return Usage(**{name: usage.get(name) for name in names})


def _vercel(usage: Given) -> Usage:
    found = Usage(
        input_tokens=usage["inputTokens"],
        output_tokens=usage["outputTokens"],
        cache_read_tokens=member(usage, "inputTokenDetails.cacheReadTokens"),
        cache_write_tokens=member(usage, "inputTokenDetails.cacheWriteTokens"),
        output_reasoning_tokens=member(usage, "outputTokenDetails.reasoningTokens"),
    )
    # The provider's own usage also has its searches, and how long each cache write lasts.
    raw = counted(usage.get("raw", {}))
    agrees = raw and all(
        getattr(raw.usage, name) == getattr(found, name)
        for name in ("input_tokens", "output_tokens")
    )
    return raw.usage if raw and agrees else found


_FRAMEWORKS = (
    Shape(
        _langchain,
        "input_tokens output_tokens total_tokens",
        "input_token_details output_token_details",
    ),
    Shape(
        _pydantic_ai,
        "input_tokens output_tokens",
        f"total_tokens details {_AS_THE_LIST_NAMES_THEM}",
    ),
    Shape(
        _vercel,
        "inputTokens outputTokens inputTokenDetails",
        "totalTokens outputTokenDetails cachedInputTokens reasoningTokens",
    ),
)
_PROVIDERS = (
    Shape(
        _chat,
        "prompt_tokens completion_tokens",
        "total_tokens prompt_tokens_details completion_tokens_details reasoning_tokens "
        "cache_read_input_tokens cache_creation_input_tokens num_cached_tokens cached_tokens "
        "prompt_cache_hit_tokens prompt_cache_miss_tokens cost_details",
    ),
    Shape(
        partial(_extracted, "anthropic", "default"),
        "input_tokens output_tokens",
        "cache_read_input_tokens cache_creation_input_tokens cache_creation output_tokens_details",
    ),
    Shape(
        partial(_extracted, "openai", "responses"),
        "input_tokens output_tokens",
        "total_tokens input_tokens_details output_tokens_details cost_details",
    ),
    Shape(
        _converse,
        "inputTokens outputTokens",
        "totalTokens cacheReadInputTokens cacheWriteInputTokens cacheDetails "
        "cacheReadInputTokenCount cacheWriteInputTokenCount",  # Bedrock repeats those two.
        "aws",
    ),
    Shape(
        _gemini,
        "promptTokenCount",
        "candidatesTokenCount thoughtsTokenCount totalTokenCount cachedContentTokenCount "
        "toolUsePromptTokenCount promptTokensDetails candidatesTokensDetails cacheTokensDetails "
        "toolUsePromptTokensDetails initialPromptTokenCount",
        "google",
    ),
)


def counted(usage: Given) -> Counted | None:
    """Gives None if the shape is unknown, or lacks the input count or the output count."""
    if "prompt_token_count" in usage:  # Gemini's SDK renames what its API sends.
        usage = as_plain(usage, rename=to_camel)
    # Pydantic AI always has `details`, which tells it from Anthropic when nothing is cached.
    shapes = _FRAMEWORKS if "details" in usage else (*_PROVIDERS, *_FRAMEWORKS)
    shape = next((one for one in shapes if one.fits(usage)), None)
    if shape is None or usage.get("unmeasured_requests"):
        return None
    own = usage.get("raw", usage)
    try:
        found = shape.read(usage)
        # Anthropic bills for a compaction or an advisor, but leaves them out of these counts.
        is_whole = all(step.get("type") == "message" for step in listed(own, "iterations"))
        is_sum = usage.get("requests", 1) > 1
    except (ValueError, TypeError, AttributeError, KeyError):
        raise InvalidInput(_NONSENSE) from None
    # Every call has some input. Frameworks and gateways give zeros when they were told nothing.
    if not vars(found).get("input_tokens"):
        return None
    tiers = member(own, "service_tier", "serviceTier", "trafficType"), member(own, "speed")
    return Counted(found, shape.provider, is_whole, is_sum, tiers)


def billed_usd(usage: Given) -> float | None:
    """What a gateway says. With the app's own key behind it, that is only the gateway's fee."""
    if "details" in usage:  # Pydantic AI's `cost` is its own sum of list prices.
        return None
    usd = amount(member(usage, "cost", "raw.cost"))
    if usd is None or member(usage, "is_byok", "raw.is_byok") is not True:
        return usd
    upstream = amount(member(usage.get("raw", usage), "cost_details.upstream_inference_cost"))
    return None if upstream is None else usd + upstream
