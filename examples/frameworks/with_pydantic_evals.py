from pydantic_ai import Agent, InstrumentationSettings
from pydantic_evals.evaluators import LLMJudge
from pydantic_evals.online import OnlineEvalConfig, OnlineEvaluator
from pydantic_evals.online_capability import OnlineEvaluation
from start_up import recorder

Agent.instrument_all(InstrumentationSettings(include_content=False))
agent = Agent("anthropic:claude-sonnet-4-5")
judge = OnlineEvaluator(
    evaluator=LLMJudge("It answers the question.", "openai-chat:gpt-4.1", include_input=True),
    max_concurrency=100,  # Any more answers than this at once get no score.
)


def scoring(answer):
    def send(results, failures, context):
        for result in results:  # Its `reason` is text, and stays here.
            answer.score("helpful", result.value, version="v1")

    return OnlineEvaluation(evaluators=[judge], config=OnlineEvalConfig(default_sink=send))


async def reply(question, user_id, session_id, message_id):
    ids = {"user_id": user_id, "session_id": session_id, "message_id": message_id}
    async with recorder.answer(**ids) as answer:
        return (await agent.run(question, capabilities=[scoring(answer)])).output
