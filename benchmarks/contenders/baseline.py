"""The baseline: a session's routes as one FastAPI app behind Mangum, with one boto3 resource.

It shares our pure rules, projections and identity cache policy, so that the comparison is of
plumbing. It loads no analysis, emits no logs or metrics and handles only well-formed rows, all in
its favour.
"""

import hmac
import os
import time
from typing import Annotated, Any

import urllib3
from fastapi import Depends, FastAPI, HTTPException, Path, Request
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import JSONResponse
from mangum import Mangum
from pydantic import ConfigDict

from benchmarks.contenders.baseline_table import BaselineTable
from response_feedback.conversation.messages import SessionThumbs
from response_feedback.conversation.overlay import overlay_thumbs
from response_feedback.profile.summary import Profile, own_profile, session_feedback
from response_feedback.thumbs.thumb import (
    SESSION_ID_PATTERN,
    MessageRef,
    SignalChoice,
    Thumb,
    ThumbChoice,
)


# FastAPI expects body models that are built at import.
class ThumbBody(ThumbChoice):
    model_config = ConfigDict(defer_build=False)


class SignalBody(SignalChoice):
    model_config = ConfigDict(defer_build=False)


app = FastAPI()
app.add_middleware(GZipMiddleware, minimum_size=4096, compresslevel=1)
table = BaselineTable(os.environ["FEEDBACK_TABLE"])
connections = urllib3.PoolManager(retries=False, timeout=5)
recent_callers: dict[str, tuple[float, dict[str, str]]] = {}

SessionId = Annotated[str, Path(alias="sessionId", pattern=f"^{SESSION_ID_PATTERN}$")]
MessageId = Annotated[int, Path(alias="messageId", ge=0, le=999_999_999)]


def ask_host(request: Request, path: str) -> Any:
    headers = {"cookie": request.headers.get("cookie", ""), "accept-encoding": "gzip"}
    answer = connections.request("GET", os.environ["HOST_API_URL"] + path, headers=headers)
    if answer.status != 200:
        raise HTTPException(answer.status, answer.json()["detail"])
    return answer.json()


def caller(request: Request) -> str:
    cookie = request.cookies.get("__Host-bff_session", "")
    if time.time() - recent_callers.get(cookie, (0, {}))[0] >= 60:
        recent_callers[cookie] = time.time(), ask_host(request, "/auth/session")
    session, sent = recent_callers[cookie][1], request.headers.get("x-csrf-token", "")
    if request.method != "GET" and not hmac.compare_digest(sent, session["csrf_token"]):
        raise HTTPException(403, "CSRF token missing or invalid.")
    return session["user_id"]


def admin(request: Request) -> None:
    if "system_admin" not in ask_host(request, "/users/me/permissions")["appRoles"]:
        raise HTTPException(403, "Access denied.")


def owner(request: Request, session_id: SessionId) -> str:
    user_id = caller(request)
    if not table.owns(user_id, session_id):
        raise HTTPException(404, "Session not found.")
    return user_id


Owner = Annotated[str, Depends(owner)]


@app.put("/sessions/{sessionId}/messages/{messageId}/feedback")
def put_thumb(user: Owner, session_id: SessionId, index: MessageId, body: ThumbBody) -> Thumb:
    return table.put_thumb(MessageRef(user, session_id, index), body)


@app.delete("/sessions/{sessionId}/messages/{messageId}/feedback", status_code=204)
def delete_thumb(user: Owner, session_id: SessionId, index: MessageId) -> None:
    table.delete_thumb(MessageRef(user, session_id, index))


@app.post("/sessions/{sessionId}/messages/{messageId}/signals", status_code=204)
def post_signal(user: Owner, session_id: SessionId, index: MessageId, body: SignalBody) -> None:
    table.add_signal(MessageRef(user, session_id, index), body.kind)


@app.get("/sessions/{sessionId}/feedback")
def get_thumbs(user: Owner, session_id: SessionId) -> SessionThumbs:
    return SessionThumbs(feedback=table.own_thumbs(user, session_id))


@app.get("/sessions/{sessionId}/messages")
def get_messages(request: Request, session_id: SessionId) -> JSONResponse:
    answer = ask_host(request, f"/sessions/{session_id}/messages?{request.url.query}")
    overlay_thumbs(answer, table.own_thumbs(caller(request), session_id))
    return JSONResponse(answer)


@app.get("/admin/costs/sessions/{sessionId}/profile", dependencies=[Depends(admin)])
def get_profile(session_id: SessionId) -> Profile:
    sessions, calls = table.sessions(session_id), table.calls(session_id)
    if not sessions:
        raise HTTPException(404, "Session not found.")
    feedback = session_feedback(session_id, sessions, calls, table.feedback(session_id))
    return own_profile(sessions[0], len(calls), *feedback)


lambda_handler = Mangum(app, lifespan="off")
