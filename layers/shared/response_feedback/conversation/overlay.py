"""Put the caller's thumbs on the host's message list and leave the rest as it came."""

import re
from collections.abc import Mapping
from typing import Any

from response_feedback.thumbs.thumb import MESSAGE_ID_PATTERN, MessageId, Thumb

_SERVER_ID = re.compile(f"msg-.+-({MESSAGE_ID_PATTERN})")


def overlay_thumbs(answer: dict[str, Any], thumbs: Mapping[MessageId, Thumb]) -> bool:
    """Change `answer` in place, and say whether anything changed."""
    messages = answer.get("messages")
    changed = False
    for message in messages if isinstance(messages, list) else ():
        # The id holds the index. The position does not: rewinds and paging leave gaps.
        if isinstance(message, dict) and (match := _SERVER_ID.fullmatch(str(message.get("id")))):
            changed |= _overrule(message, thumbs.get(int(match[1])))
    return changed


def _overrule(message: dict[str, Any], thumb: Thumb | None) -> bool:
    metadata = message.get("metadata") or {}
    feedback = thumb.model_dump() if thumb else None
    if not isinstance(metadata, dict) or metadata.get("feedback") == feedback:
        return False
    if feedback:
        message["metadata"] = metadata | {"feedback": feedback}
    elif len(metadata) > 1:
        del metadata["feedback"]
    else:
        del message["metadata"]
    return True
