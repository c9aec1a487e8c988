"""Record one answer, as a chat server would. Usage: answer.py MESSAGE_ID"""

import sys
from typing import Any

from response_feedback.recorder import Recorder


def ask(model: str) -> dict[str, Any]:
    """Stands in for your provider. It is a synthetic response in OpenAI's shape."""
    return {"model": model, "usage": {"prompt_tokens": 2000, "completion_tokens": 500}}


recorder = Recorder(strict=True)  # It finds the table in FEEDBACK_TABLE.

with recorder.answer(user_id="user-1", session_id="tutorial", message_id=sys.argv[1]) as answer:
    model = answer.choose("small-model", control="gpt-4o", candidate="gpt-4o-mini")
    response = ask(model)
    answer.add(response)

print(f"Recorded message {sys.argv[1]}, from {model}.")
