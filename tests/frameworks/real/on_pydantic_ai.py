from pydantic_ai import Agent, ModelRetry
from pydantic_ai.models.fallback import FallbackModel

from tests.frameworks.cases import MODELS

PROVIDERS = tuple(MODELS)
_NAMES = {"openai": "openai-chat", "responses": "openai-responses", "gemini": "google"}


def weather(city: str) -> str:
    if city == "Atlantis":
        raise ModelRetry("PRIVATE")
    return "PRIVATE"


def agent_on(*providers):
    models = [f"{_NAMES.get(one, one)}:{MODELS[one]}" for one in providers]
    agent = Agent(FallbackModel(*models) if models[1:] else models[0], tools=[weather])
    agent.instrument = True  # Its spans then hold the messages, as they do by default.
    return agent


def run(agent):
    return [agent.run_sync("PRIVATE")]


async def events(agent):
    async with agent.run_stream_events("PRIVATE") as stream:
        async for event in stream:
            yield event
