"""The reasons that providers and frameworks give for a call's end, grouped into our endings."""

from response_feedback.answers.turn_facts import Ending

FAILURES = ("error", "failed")  # These come inside a 200, and no SDK raises for them.

_REASONS: dict[Ending, str] = {
    "complete": "stop completed end_turn stop_sequence pause_turn "
    "tool_call tool_calls tool_use function_call",
    "truncated": "length max_tokens max_output_tokens max_messages reasoning_deadline_exceeded "
    "model_context_window_exceeded",
    "refused": "refusal content_filter content_filtered guardrail_intervened "
    "safety recitation language blocklist prohibited_content spii model_armor",
    "malformed": "schema_enforcement_failed malformed_model_output malformed_tool_use "
    "malformed_function_call malformed_response unexpected_tool_call",
}
ENDING_OF = {reason: ending for ending, reasons in _REASONS.items() for reason in reasons.split()}
ENDING_OF |= {f"image_{reason}": "refused" for reason in _REASONS["refused"].split()}


def reason_in(given: object) -> str | None:
    """Gives one spelling for Gemini's MAX_TOKENS, Vercel's tool-calls and the rest."""
    return given.strip().lower().replace("-", "_") or None if isinstance(given, str) else None
