from functools import partial

from strands import Agent, tool
from strands.models import BedrockModel
from strands.models.anthropic import AnthropicModel
from strands.models.gemini import GeminiModel
from strands.models.openai import OpenAIModel
from strands.models.openai_responses import OpenAIResponsesModel

from tests.frameworks.cases import MODELS

PROVIDERS = {
    "openai": OpenAIModel,
    "responses": OpenAIResponsesModel,
    "anthropic": partial(AnthropicModel, max_tokens=1000),
    "bedrock": BedrockModel,
    "gemini": GeminiModel,
}


@tool
def weather(city: str) -> str:
    """Gives the weather."""
    if city == "Atlantis":
        raise LookupError("PRIVATE")
    return "PRIVATE"


def agent_on(provider):
    model = PROVIDERS[provider](model_id=MODELS[provider])
    return Agent(model, tools=[weather], callback_handler=None)


def run(agent):
    return [agent("PRIVATE")]


def events(agent):
    return agent.stream_async("PRIVATE")
