"""Pick the way of signing in that the settings name."""

from typing import NoReturn

from response_feedback.api.request import Request
from response_feedback.errors import Unavailable
from response_feedback.host import Host
from response_feedback.identity.host_sign_in import HostSignIn
from response_feedback.identity.sign_in import SignIn
from response_feedback.settings import Settings


class NoSignIn:
    def credential(self, request: Request) -> NoReturn:
        raise Unavailable("Nobody can sign in: set HOST_API_URL, or JWT_ISSUER and JWT_AUDIENCE.")

    user_id = require_admin = credential

    def require_author(self, request: Request, agent_id: str) -> NoReturn:
        self.credential(request)


def choose_sign_in(settings: Settings, host: Host | None) -> SignIn:
    if host:
        return HostSignIn(host)
    if settings.jwt_issuer:
        # Imported here: the layer holds the JWT library only when it is built for this mode.
        from response_feedback.identity.jwt_sign_in import JwtSignIn

        return JwtSignIn(settings)
    return NoSignIn()
