from agents import Agent, OpenAIChatCompletionsModel, OpenAIResponsesModel, Runner, function_tool
from openai import AsyncOpenAI

from tests.frameworks.cases import MODELS

PROVIDERS = {"openai": OpenAIChatCompletionsModel, "responses": OpenAIResponsesModel}


@function_tool
def weather(city: str) -> str:
    if city == "Atlantis":
        raise LookupError("PRIVATE")
    return "PRIVATE"


def agent_on(provider):
    model = PROVIDERS[provider](MODELS[provider], AsyncOpenAI())
    return Agent("Helper", model=model, tools=[weather])


def run(agent):
    return [Runner.run_sync(agent, "PRIVATE")]


def events(agent):
    return Runner.run_streamed(agent, "PRIVATE").stream_events()
