"""An OpenID issuer on loopback, and a client of a deployment that trusts it."""

import os
import time
from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from flask import Flask, abort, request

from response_feedback_cli.local.gateway import gateway
from response_feedback_cli.local.server import serving
from tests.support.client import Client, without_url_building

KEYS = {
    "old": ("RS256", rsa.generate_private_key(65537, 2048)),
    "new": ("ES256", ec.generate_private_key(ec.SECP256R1())),
}


@contextmanager
def local_issuer():
    state, app = SimpleNamespace(published=["old"], broken=None, fetches=0), Flask(__name__)

    @app.get("/.well-known/openid-configuration")
    def discovery():
        return state.broken or {"jwks_uri": f"{state.url}/keys"}

    @app.before_request
    def firewall():
        if request.user_agent.string.lower().startswith("python-urllib"):
            abort(403)

    @app.get("/keys")
    def keys():
        state.fetches += 1
        return state.broken or {"keys": [public(name) for name in state.published]}

    state.key_says = {}

    def public(name):
        algorithm, key = KEYS[name]
        return (
            jwt.get_algorithm_by_name(algorithm).to_jwk(key.public_key(), True)
            | {"kid": name}
            | state.key_says
        )

    def token(key="old", *, signed_with=None, **changes):
        claims = {
            "iss": state.url,
            "aud": "chat",
            "sub": "user-1",
            "exp": time.time() + 60,
        } | changes
        algorithm, secret = signed_with or KEYS[key]
        claims = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode(claims, secret, algorithm, headers={"kid": key})

    state.token = token
    with serving(app) as state.url:
        yield state


def bearer(token):
    return {"user": None, "headers": {"authorization": f"Bearer {token}"}}


class TokenClient(Client):
    """Each user signs in with a token, and it serves POST /answers."""

    def __init__(self, issuer, **environment):
        self._issuer = issuer
        tokens = {"HOST_API_URL": "", "JWT_ISSUER": issuer.url, "JWT_AUDIENCE": "chat"}
        with mock.patch.dict(os.environ, tokens | environment), without_url_building():
            self.app = gateway(allow_recording=True)

    def call(self, method, path, *, user="user-1", **options):
        groups = ["system_admin"] if user == "admin" else []
        signed_in = bearer(self._issuer.token(sub=user, groups=groups)) if user else {"user": None}
        return super().call(method, path, **options | signed_in)

    def post_answer(self, **given):
        body = {"userId": "user-1", "sessionId": "s1", "messageId": 3, "calls": []} | given
        return self.call("POST", "/answers", user=None, json=body)

    def post_score(self, **given):
        ids = {"userId": "user-1", "sessionId": "s1", "messageId": 3}
        body = ids | {"name": "helpful", "value": True} | given
        return self.call("POST", "/scores", user=None, json=body)
