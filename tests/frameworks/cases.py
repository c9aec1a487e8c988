"""What a model says, and what must then be recorded. The real runs and their replays share it."""

from typing import NamedTuple

FRAMEWORKS = ("langchain", "pydantic_ai", "strands", "openai_agents")
MODELS = {
    "openai": "gpt-4.1",
    "responses": "gpt-4.1",
    "anthropic": "claude-sonnet-4-5",
    "bedrock": "global.anthropic.claude-sonnet-4-5-20250929-v1:0",
    "gemini": "gemini-2.5-flash",
}
# Every call has these tokens, but only Anthropic and Bedrock write to their cache.
FRESH, CACHE_READ, CACHE_WRITE, OUTPUT = 1000, 4000, 400, 200
GPT = (FRESH * 2 + CACHE_READ * 0.5 + OUTPUT * 8) / 1e6
SONNET = (FRESH * 3 + CACHE_READ * 0.3 + CACHE_WRITE * 3.75 + OUTPUT * 15) / 1e6
FLASH = (FRESH * 0.3 + CACHE_READ * 0.03 + OUTPUT * 2.5) / 1e6
USD = {"openai": GPT, "responses": GPT, "anthropic": SONNET, "bedrock": SONNET, "gemini": FLASH}


class Says(NamedTuple):
    """One synthetic reply."""

    ending: str = "complete"
    city: object = None  # It asks the tool `weather` about this, which fails for Atlantis.
    status: int = 200
    has_usage: bool = True
    is_empty: bool = False
    tier: str = "default"
    result: dict | None = None  # Pydantic AI's structured output, by OpenAI's chat.
    seconds: float = 0


class Case(NamedTuple):
    providers: str  # A second one is the fallback.
    script: list[Says]
    expected: dict[str, object]
    frameworks: tuple[str, ...] = FRAMEWORKS


_NOT_ONLY_OPENAI = ("langchain", "pydantic_ai", "strands")
CASES = {
    "tool": Case(
        "responses",
        [Says(city="Oslo"), Says()],
        {"usd": 2 * GPT, "ending": "complete", "tool_calls": 1, "tool_errors": 0},
    ),
    "handled tool error": Case(
        "openai",
        [Says(city="Atlantis"), Says()],
        {"usd": 2 * GPT, "outcome": "completed", "tool_calls": 1, "tool_errors": 1},
    ),
    "truncated": Case("openai", [Says("truncated")], {"usd": GPT, "ending": "truncated"}),
    "refused": Case("openai", [Says("refused")], {"usd": GPT, "ending": "refused"}),
    "unknown reason": Case(
        "responses",
        [Says("a_new_reason")],
        {"usd": GPT, "ending": None},
        ("langchain", "pydantic_ai", "openai_agents"),  # Strands itself calls it `end_turn`.
    ),
    "no usage": Case("openai", [Says(has_usage=False)], {"usd": None, "ending": "complete"}),
    "rejected": Case(
        "openai",
        [Says(status=400)],
        {"usd": None, "outcome": "error", "failed_calls": 1, "model": "gpt-4.1"},
    ),
    "failed inside a 200": Case(
        "responses", [Says("failed")], {"outcome": "error", "failed_calls": 1, "ending": None}
    ),
    "Anthropic's nested span and retry": Case(
        "anthropic",
        [Says(status=500), Says()],
        {"usd": SONNET, "calls": 1, "fresh": FRESH, "failed_calls": 1, "outcome": "completed"},
        _NOT_ONLY_OPENAI,
    ),
    "Bedrock's cache and guardrail": Case(
        "bedrock",
        [Says("refused")],
        {"usd": SONNET, "fresh": FRESH, "ending": "refused"},
        _NOT_ONLY_OPENAI,
    ),
    "Gemini's cache and thoughts": Case(
        "gemini",
        [Says("truncated")],
        {"usd": FLASH, "fresh": FRESH, "ending": "truncated"},
        _NOT_ONLY_OPENAI,
    ),
    "fallback from Anthropic": Case(
        "anthropic openai",
        [Says(status=400), Says()],
        {"usd": GPT, "failed_calls": 1, "outcome": "completed", "model": "gpt-4.1-2025-04-14"},
        ("langchain", "pydantic_ai"),
    ),
    "fallback to Anthropic": Case(
        "openai anthropic",
        [Says(status=400), Says()],
        {"usd": SONNET, "failed_calls": 1, "outcome": "completed", "ending": "complete"},
        ("langchain", "pydantic_ai"),
    ),
}
