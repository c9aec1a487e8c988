"""GET the admin console."""

from functools import partial

from response_feedback.api.reply import Reply
from response_feedback.api.request import Request
from response_feedback.dispatch import Api
from response_feedback.jobs import GET_CONSOLE
from response_feedback.model import Input
from response_feedback.pages.console import (
    SETTINGS_TYPE,
    ConsoleSettings,
    console_page,
    refusal_page,
)
from response_feedback.settings import Settings

settings = Settings.from_environment()
api = Api(settings, partial(refusal_page, takes_tokens=bool(settings.jwt_issuer)))
csrf_cookie = settings.jwt_csrf_cookie_name if settings.jwt_issuer else None


@api.route(GET_CONSOLE, Input)
def get_console(request: Request, inputs: Input) -> Reply | ConsoleSettings:
    read_only = request.admin_kind == "readOnly"
    if request.headers.get("accept") == SETTINGS_TYPE:
        return ConsoleSettings(session_url=settings.session_url_template, read_only=read_only)
    return console_page(settings.session_url_template, csrf_cookie, read_only=read_only)


lambda_handler = api.resolve
