from start_up import recorder
from strands import Agent

agent = Agent("global.anthropic.claude-sonnet-4-5-20250929-v1:0", callback_handler=None)


def reply(question, user_id, session_id, message_id):
    with recorder.answer(user_id=user_id, session_id=session_id, message_id=message_id):
        return str(agent(question))


def stream_reply(question, user_id, session_id, message_id):
    with recorder.answer(user_id=user_id, session_id=session_id, message_id=message_id) as answer:
        return answer.stream(agent.stream_async(question))
