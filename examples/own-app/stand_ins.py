"""Stand-ins for Anthropic's API and for an identity provider. Their answers are synthetic."""

import time
import uuid
from typing import Any

import jwt
from cryptography.hazmat.primitives.asymmetric import ec
from flask import Flask, request
from flask_cors import CORS

AUDIENCE = "chat"
_KEY = ec.generate_private_key(ec.SECP256R1())

app = Flask(__name__, static_folder=None)
CORS(app, origins=r"^http://127\.0\.0\.1:\d+$")


@app.post("/v1/messages")
def messages() -> dict[str, Any]:
    sent = request.get_json()
    text = f"A synthetic answer from {sent['model']}. It stands in for a real one."
    return {
        "id": f"msg_{uuid.uuid4().hex}",
        "type": "message",
        "role": "assistant",
        "model": sent["model"],
        "content": [{"type": "text", "text": text}],
        "stop_reason": "end_turn",
        "usage": {
            "input_tokens": 200 * len(sent["messages"]),
            "cache_read_input_tokens": 3000,  # As if there were a long system prompt.
            "output_tokens": 500,
        },
    }


@app.get("/.well-known/openid-configuration")
def discovery() -> dict[str, str]:
    return {"jwks_uri": f"{request.host_url}keys"}


@app.get("/keys")
def keys() -> dict[str, Any]:
    public = jwt.get_algorithm_by_name("ES256").to_jwk(_KEY.public_key(), as_dict=True)
    return {"keys": [public | {"kid": "only"}]}


@app.post("/tokens/<user>")
def token(user: str) -> str:
    """Anyone can sign in as anyone. The user called "admin" is an admin."""
    claims = {
        "iss": request.host_url.rstrip("/"),
        "aud": AUDIENCE,
        "sub": user,
        "groups": ["system_admin"] if user == "admin" else [],
        "exp": time.time() + 3600,
    }
    return jwt.encode(claims, _KEY, "ES256", headers={"kid": "only"})
