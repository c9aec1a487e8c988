"""Find the reader for whatever an app hands us."""

from response_feedback.errors import InvalidInput
from response_feedback.recording.reading import frameworks, providers
from response_feedback.recording.reading.reply import Reply

_OF_ONE_CALL = (
    providers.openai_chat,
    providers.anthropic,
    providers.openai_responses,
    providers.gemini,
    providers.converse,
    frameworks.langchain,
)
_OF_A_RUN = (frameworks.pydantic_ai, frameworks.openai_agents, frameworks.strands)


def reply_in_chunk(chunk: object) -> Reply | None:
    return next(filter(None, (read(chunk) for read in _OF_ONE_CALL)), None)


def replies_in(response: object) -> list[Reply]:
    """A framework's result can hold several calls."""
    if isinstance(response, BaseException):
        return [Reply(reason="error")]
    for read in _OF_A_RUN:
        if (replies := read(response)) is not None:
            return replies
    if reply := reply_in_chunk(response) or providers.usage_alone(response):
        return [reply]
    raise InvalidInput("response: has no model and no usage. Pass a stream to answer.stream")
