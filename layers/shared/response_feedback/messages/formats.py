"""A message as mail takes it, and as AWS's chat integration does."""

import json
import re

from pydantic import Field

from response_feedback.model import Output, is_none

LONGEST_TITLE, LONGEST_DESCRIPTION = 250, 8000  # The chat integration's limits.

_UNSEEN = "\N{ZERO WIDTH SPACE}"
_BRACKETS = str.maketrans("<>[]`", "‹›()'")  # noqa: RUF001 - They look alike, but are no markup.
# The characters from which Slack or Teams would make a mention, a channel, an entity or a link.
_ACTIVE = re.compile(r"[@#&]|:(?=[/\w])(?!\d\d\b)|\.(?=[^\W\d])")


class Message(Output):
    subject: str
    body: str  # It can hold an arm's name, which comes from the table.
    link: str | None = Field(default=None, exclude_if=is_none)  # Our own.


def as_plain_text(message: Message) -> str:
    return "\n\n".join(filter(None, (message.body, message.link)))


def as_chat(message: Message) -> str:
    link = f"\n\n{message.link}" if message.link else ""
    content = {
        "textType": "client-markdown",
        "title": _inert(message.subject)[:LONGEST_TITLE],
        "description": _inert(message.body)[: LONGEST_DESCRIPTION - len(link)] + link,
    }
    return json.dumps({"version": "1.0", "source": "custom", "content": content})


def _inert(text: str) -> str:
    """The two chat services have no way of escaping in common, so the text itself is changed."""
    return _ACTIVE.sub(rf"\g<0>{_UNSEEN}", text.translate(_BRACKETS))
