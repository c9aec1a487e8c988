"""Sign in with an OIDC or Cognito token, for apps other than the host."""

import re
from collections.abc import Collection
from functools import cached_property
from typing import Any

import jwt
import urllib3

from response_feedback.api.request import AdminKind, Credential, Request
from response_feedback.background import in_background
from response_feedback.deadline import seconds_left
from response_feedback.errors import Forbidden, NotSignedIn, Unavailable
from response_feedback.identity.sign_in import check_csrf
from response_feedback.observability import logger
from response_feedback.settings import Settings, secure_url

# Public-key algorithms only: with HS256, anyone could sign with the published key.
RSA_ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512")
ALGORITHMS = (*RSA_ALGORITHMS, "ES256", "ES384", "ES512", "EdDSA")
GROUP_CLAIMS = ("cognito:groups", "groups", "roles")
FETCH_SECONDS = 4
KEY_SECONDS = 3 * FETCH_SECONDS  # Discovery, the keys, and the keys again for an unknown id.
CLOCK_SKEW_SECONDS = 5
# An unknown key id fetches the keys again, but no more often than this.
REFETCH_SECONDS = 5

# Some issuers' firewalls refuse Python's own.
_HEADERS = {"User-Agent": "response-feedback"}
_COGNITO_POOL = re.compile(r"https://(?:issuer-)?cognito-idp\.([a-z0-9-]+\.amazonaws\.com/[\w-]+)")
_REJECTED = "Session token rejected."
_NO_KEYS = "The issuer's signing keys could not be read. Check JWT_ISSUER and JWT_JWKS_URL."


class _PublishedKeys(jwt.PyJWKClient):
    """PyJWT takes an RSA key that names no algorithm for RS256, although it suits them all."""

    without_algorithm: Collection[object] = ()

    def fetch_data(self) -> Any:
        published = super().fetch_data()
        keys = [key for key in _listed(published.get("keys")) if isinstance(key, dict)]
        self.without_algorithm = [key.get("kid") for key in keys if not key.get("alg")]
        return published


class JwtSignIn:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def credential(self, request: Request) -> Credential:
        return request.credential(self._settings.jwt_cookie_name, "Bearer")

    def user_id(self, request: Request) -> str:
        credential = self.credential(request)
        claims = self._verified(credential.secret)
        # Double submit: only the app's own pages can read the cookie to copy it into a header.
        check_csrf(request, credential, request.cookie(self._settings.jwt_csrf_cookie_name))
        return str(_claim(claims, self._settings.jwt_user_claim))

    def require_admin(self, request: Request) -> AdminKind:
        claims = self._verified(self.credential(request).secret)
        named = self._settings.jwt_groups_claim
        names = [named] if named else GROUP_CLAIMS
        groups = [group for name in names for group in _listed(_claim(claims, name))]
        if self._settings.jwt_admin_group not in groups:
            raise Forbidden
        return "full"  # A token has only one kind of admin.

    def require_author(self, request: Request, agent_id: str) -> None:
        """A token does not say who wrote an agent."""
        self.require_admin(request)

    def _verified(self, token: str) -> dict[str, Any]:
        try:
            key = self._signing_key_in_time(jwt.get_unverified_header(token).get("kid"))
            is_any_rsa = key.key_type == "RSA" and key.key_id in self._keys.without_algorithm
            claims = jwt.decode(
                token,
                key.key if is_any_rsa else key,
                algorithms=RSA_ALGORITHMS if is_any_rsa else ALGORITHMS,
                issuer=_spellings(str(self._settings.jwt_issuer)),
                leeway=CLOCK_SKEW_SECONDS,
                options={"require": ["exp", "iss"], "verify_aud": False},
            )
        except jwt.PyJWTError:
            raise NotSignedIn(_REJECTED) from None
        # Cognito's access tokens name their audience in client_id.
        cognito_access = claims.get("token_use") == "access"
        audiences = _listed(claims.get("aud")) + _listed(cognito_access and claims.get("client_id"))
        if not any(one in self._settings.jwt_audience for one in audiences):
            raise NotSignedIn(_REJECTED)
        user = _claim(claims, self._settings.jwt_user_claim)
        if user == "" or type(user) not in (str, int):
            logger.warning("A valid token names no user", claim=self._settings.jwt_user_claim)
            raise NotSignedIn(_REJECTED)
        return claims

    def _signing_key_in_time(self, key_id: str | None) -> jwt.PyJWK:
        finding = in_background(self._signing_key, key_id)
        try:
            return finding.result(timeout=seconds_left(at_most=KEY_SECONDS))
        except TimeoutError:
            raise Unavailable(_NO_KEYS) from None

    def _signing_key(self, key_id: str | None) -> jwt.PyJWK:
        try:
            self._keys.get_signing_keys()
        except (jwt.PyJWTError, ValueError, OSError):
            raise Unavailable(_NO_KEYS) from None
        # With the keys in hand, any failure but a fetch means that the token names none of them.
        try:
            return self._keys.get_signing_key(key_id or "")
        except (jwt.PyJWKClientConnectionError, jwt.PyJWKSetError, ValueError, OSError):
            raise Unavailable(_NO_KEYS) from None

    @cached_property
    def _keys(self) -> _PublishedKeys:
        url = self._settings.jwt_jwks_url or self._discover_keys_url()
        return _PublishedKeys(
            url, headers=_HEADERS, timeout=FETCH_SECONDS, cooldown_duration=REFETCH_SECONDS
        )

    def _discover_keys_url(self) -> str:
        url = f"{str(self._settings.jwt_issuer).rstrip('/')}/.well-known/openid-configuration"
        try:
            found = urllib3.request(
                "GET", url, headers=_HEADERS, timeout=FETCH_SECONDS, retries=False
            )
            return secure_url(found.json()["jwks_uri"])
        except (urllib3.exceptions.HTTPError, ValueError, KeyError, TypeError):
            raise Unavailable(_NO_KEYS) from None


def _spellings(issuer: str) -> list[str]:
    """A Cognito pool has two, and its tokens can carry either."""
    if pool := _COGNITO_POOL.fullmatch(issuer):
        return [f"https://{start}cognito-idp.{pool[1]}" for start in ("", "issuer-")]
    return [issuer]


def _claim(claims: object, name: str) -> object:
    """A literal name, or else a dotted path. A step can hold dots itself, as a URL does."""
    if not isinstance(claims, dict):
        return None
    if name in claims:
        return claims[name]
    steps = (step for step in claims if name.startswith(f"{step}."))
    found = (_claim(claims[step], name.removeprefix(f"{step}.")) for step in steps)
    return next((value for value in found if value is not None), None)


def _listed(claim: object) -> list[object]:
    return claim if isinstance(claim, list) else [claim]
