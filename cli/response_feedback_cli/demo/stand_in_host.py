"""The part of the host's API that we and the demo's chat page call."""

import base64
from typing import Any, NoReturn

from flask import Flask, Response, abort, jsonify, make_response, request
from werkzeug.exceptions import HTTPException

from response_feedback.host import SESSION_COOKIE
from response_feedback_cli.demo.conversations import Conversations
from response_feedback_cli.demo.scripts import CANNED_ANSWER

CSRF_COOKIE = "__Host-bff_csrf"
# A user's id is also their credential.
APP_ROLES = {
    "user-1": ["default"],
    "user-2": ["default"],
    "admin": ["system_admin"],
    "reader": ["default"],
}
ADMIN_SCOPES = {"reader": ["admin.costs"]}  # This admin may only read.
AGENT_OWNERS = {"research": "user-1", "writing": "user-2"}


def csrf_token(user_id: str) -> str:
    return f"csrf-{user_id}"


def stand_in_host(conversations: Conversations) -> Flask:
    app = Flask(__name__, static_folder=None)

    @app.errorhandler(HTTPException)
    def refuse(error: HTTPException) -> tuple[Response, int]:
        return jsonify(detail=error.name), error.code or 500

    @app.after_request
    def keep_out_of_caches(response: Response) -> Response:
        response.cache_control.no_store = True
        return response

    @app.post("/auth/sign-in/<user_id>")
    def sign_in(user_id: str) -> Response:
        response = jsonify(user_id=user_id) if user_id in APP_ROLES else abort(404)
        response.set_cookie(SESSION_COOKIE, user_id, secure=True, httponly=True, samesite="Lax")
        response.set_cookie(CSRF_COOKIE, csrf_token(user_id), secure=True, samesite="Lax")
        return response

    @app.get("/auth/session")
    def session() -> dict[str, Any]:
        return {"user_id": _caller(), "roles": [], "csrf_token": csrf_token(_caller())}

    @app.get("/users/me/permissions")
    def permissions() -> dict[str, Any]:
        return {"appRoles": APP_ROLES[_caller()], "adminScopes": ADMIN_SCOPES.get(_caller(), [])}

    @app.get("/agents/<agent_id>")
    def agent(agent_id: str) -> dict[str, Any]:
        is_owner = _caller() == (AGENT_OWNERS.get(agent_id) or abort(404))
        return {"agentId": agent_id, "userPermission": "owner" if is_owner else "viewer"}

    @app.get("/sessions")
    def sessions() -> dict[str, Any]:
        mine = conversations.of(_caller())
        return {"sessions": [{"sessionId": one.session_id, "title": one.title} for one in mine]}

    @app.get("/sessions/<session_id>/messages")
    def messages(session_id: str) -> dict[str, Any]:
        conversation = conversations.find(_caller(), session_id)
        everything = conversation.messages if conversation else []
        start = request.args.get("next_token", 0, type=lambda token: int(base64.b64decode(token)))
        end = start + request.args.get("limit", len(everything), type=int)
        more = {"nextToken": base64.b64encode(b"%d" % end).decode()}
        return {"messages": everything[start:end], **(more if end < len(everything) else {})}

    @app.post("/sessions/<session_id>/turns")
    def chat(session_id: str) -> dict[str, Any]:
        conversation = conversations.find(_caller(), session_id) or abort(404)
        question = request.get_json()["text"]
        return {"messages": conversations.add_turn(conversation, question, CANNED_ANSWER, "none")}

    return app


def _caller() -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    cookie = request.cookies.get(SESSION_COOKIE)
    user_id = cookie or (token if scheme == "BFF" else "")
    if user_id not in APP_ROLES:
        _refuse(401, "No active session.")
    is_write = request.method != "GET"
    if cookie and is_write and request.headers.get("x-csrf-token") != csrf_token(user_id):
        _refuse(403, "CSRF token missing or invalid.")
    return user_id


def _refuse(status: int, detail: str) -> NoReturn:
    abort(make_response(jsonify(detail=detail), status))
