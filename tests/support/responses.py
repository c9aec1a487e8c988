"""Synthetic responses in providers' shapes. Their prices are worked out by hand in the tests."""

SONNET, HAIKU = "claude-sonnet-4-5-20250929", "claude-haiku-4-5-20251001"
WORDS = "PRIVATE words of an answer"


class Explodes:
    def __getattr__(self, name):
        raise RuntimeError(WORDS)


def anthropic(model=SONNET, *, wrote=100, **usage):
    """By default $0.0045: 1,000 tokens at $3 a million, and 100 at $15."""
    return {
        **{"id": "msg_PRIVATE", "type": "message", "role": "assistant", "model": model},
        "content": [{"type": "text", "text": WORDS}],
        "usage": {"input_tokens": 1000, "output_tokens": wrote} | usage,
    }


def openai_chat(model="gpt-4o-2024-08-06", **usage):
    message = {"role": "assistant", "content": WORDS}
    return {
        **{"id": "PRIVATE", "object": "chat.completion", "created": 1, "model": model},
        "choices": [{"index": 0, "finish_reason": "stop", "message": message}],
        "usage": {"prompt_tokens": 1000, "completion_tokens": 100, "total_tokens": 1100} | usage,
    }


def openai_response():
    return {
        **{"id": "PRIVATE", "object": "response", "created_at": 1, "model": "gpt-5-2025-08-07"},
        **{"output": [], "parallel_tool_calls": True, "tool_choice": "auto", "tools": []},
        "instructions": WORDS,
        "usage": {
            **{"input_tokens": 1000, "output_tokens": 500, "total_tokens": 1500},
            "input_tokens_details": {"cached_tokens": 600, "cache_write_tokens": 0},
            "output_tokens_details": {"reasoning_tokens": 400},
        },
    }


def gemini():
    return {
        "modelVersion": "gemini-2.5-flash",
        "candidates": [{"content": {"role": "model", "parts": [{"text": WORDS}]}}],
        "usageMetadata": {
            **{"promptTokenCount": 1000, "cachedContentTokenCount": 600, "totalTokenCount": 1500},
            **{"candidatesTokenCount": 100, "thoughtsTokenCount": 400},
            "promptTokensDetails": [{"modality": "TEXT", "tokenCount": 1000}],
        },
    }


def converse(**usage):
    return {
        "output": {"message": {"role": "assistant", "content": [{"text": WORDS}]}},
        "usage": {"inputTokens": 1000, "outputTokens": 100, "totalTokens": 1100} | usage,
    }
