from pydantic_ai import Agent, InstrumentationSettings
from start_up import recorder

Agent.instrument_all(InstrumentationSettings(include_content=False))
agent = Agent("openai-responses:gpt-4.1")


def reply(question, user_id, session_id, message_id):
    with recorder.answer(user_id=user_id, session_id=session_id, message_id=message_id):
        return agent.run_sync(question).output
