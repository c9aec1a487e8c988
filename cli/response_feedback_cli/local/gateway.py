"""The real handlers behind a stand-in for the HTTP API."""

from flask import Flask, Response, jsonify, request
from flask_cors import CORS
from werkzeug import Response as WerkzeugResponse
from werkzeug.exceptions import HTTPException

from response_feedback.api.headers import CORS_REPLY_HEADERS, CORS_REQUEST_HEADERS
from response_feedback.jobs import ROUTES, SIGNED_ROUTES
from response_feedback.settings import Settings
from response_feedback_cli.local.events import to_event, to_response
from response_feedback_cli.local.functions import load_function

LARGEST_REQUEST_BYTES = 10 * 1024 * 1024


def gateway(*, allow_recording: bool = False) -> Flask:
    """Requests run in threads. They stay apart because handlers keep no per-request state."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_REQUEST_BYTES
    app.url_map.merge_slashes = False
    routes = (*ROUTES, *SIGNED_ROUTES) if allow_recording else ROUTES
    functions = {name: load_function(name) for name in {route.function for route in routes}}
    by_key = {route.key: route for route in routes}

    def invoke(**path_parameters: str) -> WerkzeugResponse:
        route = by_key[str(request.endpoint)]
        event = to_event(request, route, path_parameters)
        return to_response(functions[route.function].lambda_handler(event, None))

    for route in routes:
        rule = route.path.replace("{", "<").replace("}", ">")
        app.add_url_rule(rule, route.key, invoke, methods=[route.method])

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[Response, int]:
        # API Gateway's own errors have this shape, and it has no 405.
        if error.code == 413:
            return jsonify(message="Request Entity Too Large"), 413
        return jsonify(message="Not Found"), 404

    if origins := Settings.from_environment().allowed_origins:
        CORS(
            app,
            origins=list(origins),
            supports_credentials=True,
            allow_headers=list(CORS_REQUEST_HEADERS),
            expose_headers=list(CORS_REPLY_HEADERS),
        )
    return app
