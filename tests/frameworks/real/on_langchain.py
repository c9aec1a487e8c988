from langchain.agents import create_agent
from langchain.agents.middleware import ModelFallbackMiddleware
from langchain.chat_models import init_chat_model
from langchain_core.tools import ToolException, tool

from tests.frameworks.cases import MODELS

PROVIDERS = tuple(MODELS)
_NAMES = {"responses": "openai", "bedrock": "bedrock_converse", "gemini": "google_genai"}


@tool
def weather(city: str) -> str:
    """Gives the weather."""
    if city == "Atlantis":
        raise ToolException("PRIVATE")
    return "PRIVATE"


weather.handle_tool_error = True


def model_of(provider):
    options = {"use_responses_api": True} if provider == "responses" else {}
    options |= {"stream_usage": True} if provider == "openai" else {}
    name = _NAMES.get(provider, provider)
    return init_chat_model(MODELS[provider], model_provider=name, **options)


def agent_on(provider, fallback=None):
    middleware = [ModelFallbackMiddleware(model_of(fallback))] if fallback else []
    return create_agent(model_of(provider), [weather], middleware=middleware)


def run(agent):
    """Gives what an app would pass to `add`."""
    return [one for one in agent.invoke({"messages": "PRIVATE"})["messages"] if one.type == "ai"]


def events(agent):
    return agent.astream({"messages": "PRIVATE"}, stream_mode="messages")
