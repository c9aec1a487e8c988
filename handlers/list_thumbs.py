"""GET the rated answers behind a figure, for admins."""

from io import StringIO

from response_feedback.analysis.browse.files import CSV_TYPE, JSONL_TYPE, write_csv, write_jsonl
from response_feedback.analysis.browse.models import ListedThumb, ThumbPage
from response_feedback.analysis.browse.question import PageQuestion
from response_feedback.analysis.browse.service import ThumbList
from response_feedback.api.reply import Reply
from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.errors import InvalidInput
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
def list_thumbs(request: Request, inputs: AboutSomeThumbs) -> ThumbPage | Reply:
    question, wanted = inputs.query, request.headers.get("accept")
    if wanted not in (CSV_TYPE, JSONL_TYPE):
        return thumbs.page(question)
    if not question.sample or question.limit or question.next_token:
        raise InvalidInput("sample: a file holds one whole sample, so give its size and no limit")
    drawn, file = thumbs.page(question).thumbs, StringIO()
    if wanted == CSV_TYPE:
        write_csv(drawn, file, question.own, ListedThumb)
    else:
        write_jsonl(drawn, file)
    return Reply(200, file.getvalue().encode(), f"{wanted}; charset=utf-8")


lambda_handler = api.resolve
