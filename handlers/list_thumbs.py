"""GET the rated answers behind a figure, for admins."""

from response_feedback.analysis.browse.models import ThumbPage
from response_feedback.analysis.browse.question import PageQuestion
from response_feedback.analysis.browse.service import ThumbList
from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.jobs import LIST_THUMBS
from response_feedback.model import Input, with_fields
from response_feedback.settings import Settings
from response_feedback.table.client import FOR_PAGES
from response_feedback.table.table import Table

settings = Settings.from_environment()
api = Api(settings)
thumbs = ThumbList(Table.from_settings(settings, FOR_PAGES))


@with_fields({"query": PageQuestion.deployed_with(settings)})
class AboutSomeThumbs(Input):
    query: PageQuestion


@api.route(LIST_THUMBS, AboutSomeThumbs, returns=ThumbPage)
def list_thumbs(request: Request, inputs: AboutSomeThumbs) -> ThumbPage:
    return thumbs.page(inputs.query)


lambda_handler = api.resolve
