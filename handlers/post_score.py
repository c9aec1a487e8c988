"""POST a score, from an app's server or a judge that cannot use the Python recorder."""

from pydantic import Json

from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.jobs import POST_SCORE
from response_feedback.model import Input
from response_feedback.recording.scoring import PostedScore, ScoreRows
from response_feedback.settings import Settings
from response_feedback.table.table import Table

settings = Settings.from_environment()
api = Api(settings)
rows = ScoreRows(Table.from_settings(settings))


class ScoreInBody(Input):
    body: Json[PostedScore]


@api.route(POST_SCORE, ScoreInBody)
def post_score(request: Request, inputs: ScoreInBody) -> None:
    write = rows.write_of(inputs.body)
    write()


lambda_handler = api.resolve
