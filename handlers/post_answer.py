"""POST an answer, from an app's server that cannot use the Python recorder."""

from pydantic import Json

from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.jobs import POST_ANSWER
from response_feedback.model import Input
from response_feedback.recording.posted import PostedAnswer, PostedAnswers, RecordedAnswer
from response_feedback.settings import Settings
from response_feedback.table.table import Table

settings = Settings.from_environment()
api = Api(settings)
answers = PostedAnswers(Table.from_settings(settings))


class AnswerInBody(Input):
    body: Json[PostedAnswer]


@api.route(POST_ANSWER, AnswerInBody, returns=RecordedAnswer)
def post_answer(request: Request, inputs: AnswerInBody) -> RecordedAnswer:
    return answers.record(inputs.body)


lambda_handler = api.resolve
