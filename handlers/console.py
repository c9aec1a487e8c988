"""GET the admin console."""

from response_feedback.api.reply import Reply
from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.jobs import GET_CONSOLE
from response_feedback.model import Input
from response_feedback.pages.console import console_page, refusal_page
from response_feedback.settings import Settings

settings = Settings.from_environment()
api = Api(settings, refusal_page)


@api.route(GET_CONSOLE, Input)
def get_console(request: Request, inputs: Input) -> Reply:
    return console_page(settings.session_url_template)


lambda_handler = api.resolve
