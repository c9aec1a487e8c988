from langchain.agents import create_agent
from opentelemetry.instrumentation.genai.langchain import LangChainInstrumentor
from start_up import recorder

LangChainInstrumentor().instrument()
agent = create_agent("anthropic:claude-sonnet-4-5")


def reply(question, user_id, session_id, message_id):
    with recorder.answer(user_id=user_id, session_id=session_id, message_id=message_id):
        return agent.invoke({"messages": question})["messages"][-1].text
