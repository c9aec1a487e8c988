"""A small chat server. All that it does for feedback is `recorder`, and the block in `reply`."""

import os
import uuid
from collections import defaultdict
from typing import Any

import anthropic
import jwt
from flask import Flask, Response, abort, request, send_from_directory

from response_feedback.recorder import Recorder

MODELS = LARGE, SMALL = "claude-sonnet-4-6", "claude-haiku-4-5"
ISSUER, AUDIENCE = os.environ["JWT_ISSUER"], os.environ["JWT_AUDIENCE"]

app = Flask(__name__, static_folder=None)
client = anthropic.Anthropic(max_retries=0)
keys = jwt.PyJWKClient(f"{ISSUER}/keys")
recorder = Recorder()  # It reads FEEDBACK_TABLE and FEEDBACK_STATE_TABLE.
# By user and chat. The text stays here, in the app's own store.
chats: dict[tuple[str, uuid.UUID], list[dict[str, Any]]] = defaultdict(list)


@app.post("/chats/<uuid:chat_id>/messages")
def reply(chat_id: uuid.UUID) -> list[dict[str, Any]]:
    user, sent = signed_in_user(), request.get_json()
    if sent.get("model") not in MODELS or not isinstance(sent.get("text"), str):
        abort(422)
    chat = chats[user, chat_id]
    question = {"id": uuid.uuid4(), "role": "user", "text": sent["text"]}
    messages: list[Any] = [{"role": m["role"], "content": m["text"]} for m in [*chat, question]]
    reply_id = uuid.uuid4()

    with recorder.answer(user_id=user, session_id=chat_id, message_id=reply_id) as answer:
        model = sent["model"]
        # Someone who picks the small model would get it on both sides, and would hide its harm.
        if model == LARGE:
            model = answer.choose("cheaper-model", control=LARGE, candidate=SMALL)
        response = client.messages.create(model=model, messages=messages, max_tokens=1024)
        answer.add(response)

    text = "".join(block.text for block in response.content if block.type == "text")
    chat += [question, {"id": reply_id, "role": "assistant", "text": text}]
    return chat[-2:]


@app.get("/chats/<uuid:chat_id>/messages")
def history(chat_id: uuid.UUID) -> list[dict[str, Any]]:
    return chats.get((signed_in_user(), chat_id), [])


@app.get("/settings")
def settings() -> dict[str, object]:
    return {"issuer": ISSUER, "feedbackApi": os.environ["FEEDBACK_API_URL"], "models": MODELS}


@app.get("/")
@app.get("/<name>")
def page(name: str = "index.html") -> Response:
    return send_from_directory("page", name)


def signed_in_user() -> str:
    token = request.headers.get("Authorization", "").removeprefix("Bearer ")
    try:
        key = keys.get_signing_key_from_jwt(token)
        return str(jwt.decode(token, key, ["ES256"], audience=AUDIENCE, issuer=ISSUER)["sub"])
    except jwt.PyJWTError:
        abort(401)
