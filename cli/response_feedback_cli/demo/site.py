"""The demo's one origin, which plays the host's CloudFront."""

import re
from collections.abc import Iterable
from functools import partial
from urllib.parse import quote
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from flask import Flask, Response, redirect, request, send_from_directory
from werkzeug import Response as WerkzeugResponse
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from response_feedback.jobs import GET_CONSOLE
from response_feedback.pages.scripts import web_folder
from response_feedback.thumbs.thumb import SESSION_ID_PATTERN
from response_feedback_cli.demo.conversations import Conversations
from response_feedback_cli.demo.stand_in_host import APP_ROLES

TRIAL_USER = "user-1"
CONSOLE = f"/try/api{GET_CONSOLE.path}"


def site(gateway: Flask, host: Flask, conversations: Conversations) -> WSGIApplication:
    our_routes = gateway.url_map.bind("")

    def api(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        ours = our_routes.allowed_methods(environ["PATH_INFO"])
        return (gateway if ours else host)(environ, start_response)

    def trial_api(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        """For trying the elements in another app: always signed in, and any session exists."""
        path = environ["PATH_INFO"]
        if match := re.match(f"/sessions/({SESSION_ID_PATTERN})/", path):
            conversations.start(TRIAL_USER, match[1], "Started by another app")
        is_for_admins = path.startswith(("/admin/", "/feedback/agents/"))
        return api_as("admin" if is_for_admins else TRIAL_USER, environ, start_response)

    def api_as(
        user_id: str, environ: WSGIEnvironment, start_response: StartResponse
    ) -> Iterable[bytes]:
        environ.pop("HTTP_COOKIE", None)
        environ["HTTP_AUTHORIZATION"] = f"BFF {user_id}"
        return api(environ, start_response)

    mounts: dict[str, WSGIApplication] = {"/api": api, "/try/api": trial_api, "/host-api": host}
    mounts |= {f"/as/{user_id}/api": partial(api_as, user_id) for user_id in APP_ROLES}
    return DispatcherMiddleware(_pages(), mounts)


def _pages() -> Flask:
    app = Flask(__name__, static_folder=None)

    @app.get("/src/<path:name>")
    def element(name: str) -> Response:
        return send_from_directory(web_folder("src"), name)

    @app.get("/admin.html")
    def console() -> WerkzeugResponse:
        session_id = quote(request.args.get("session", ""), safe="")
        return redirect(f"{CONSOLE}#/session?id={session_id}" if session_id else CONSOLE)

    @app.get("/")
    @app.get("/<name>")
    def page(name: str = "index.html") -> Response:
        return send_from_directory(web_folder("pages"), name)

    return app
