from agents import Agent, Runner
from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor
from opentelemetry.instrumentation.genai.openai_agents import OpenAIAgentsInstrumentor
from start_up import recorder

OpenAIAgentsInstrumentor().instrument(disable_openai_trace_export=True)
OpenAIInstrumentor().instrument()  # Only this one's spans have the usage.
agent = Agent("Helper", model="gpt-4.1")


def reply(question, user_id, session_id, message_id):
    with recorder.answer(user_id=user_id, session_id=session_id, message_id=message_id):
        return Runner.run_sync(agent, question).final_output
