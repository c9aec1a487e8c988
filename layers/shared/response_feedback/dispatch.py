"""Run the handler for an event's route, behind the checks that the route declares.

API Gateway has already matched the route, so this needs no router. It also keeps nothing
about the current event, which lets the local gateway call it from many threads. Powertools'
resolver would add to each cold start, and quotes unknown fields in its errors.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeVar, assert_never

from pydantic import BaseModel

from response_feedback.api.headers import MARKER_HEADER
from response_feedback.api.inputs import InputT, parse
from response_feedback.api.reply import Reply
from response_feedback.api.request import Request
from response_feedback.deadline import deadline
from response_feedback.errors import (
    FeedbackError,
    Forbidden,
    NoSuchRoute,
    NotSignedIn,
    OurOwnRequest,
    SwitchedOff,
    Unavailable,
)
from response_feedback.host import Host
from response_feedback.identity.choose import choose_sign_in
from response_feedback.jobs import CALLS_END_AFTER, NOT_BESIDE_THE_HOST, Access, Route
from response_feedback.model import Input
from response_feedback.observability import log_crash, logger
from response_feedback.settings import Settings
from response_feedback.thumbs.thumb import WITH_TEXT_IDS

ResultT = TypeVar("ResultT")
Handler = Callable[[Request, InputT], ResultT]


class Endpoint(NamedTuple):
    route: Route
    accepts: type[Input]
    returns: type[BaseModel] | None
    handler: Handler[Any, object]


class Api:
    def __init__(
        self,
        settings: Settings,
        refusal: Callable[[FeedbackError, Request], Reply] = Reply.of_error,
    ) -> None:
        self._refusal = refusal
        self._enabled = settings.response_feedback_enabled
        self.host = Host(settings.host_api_url) if settings.host_api_url else None
        self.sign_in = choose_sign_in(settings, self.host)
        self.endpoints: dict[str, Endpoint] = {}

    def route(
        self, route: Route, accepts: type[InputT], returns: type[BaseModel] | None = None
    ) -> Callable[[Handler[InputT, ResultT]], Handler[InputT, ResultT]]:
        def register(handler: Handler[InputT, ResultT]) -> Handler[InputT, ResultT]:
            self.endpoints[route.key] = Endpoint(route, accepts, returns, handler)
            return handler

        return register

    def resolve(self, event: Mapping[str, Any], _context: object) -> dict[str, Any]:
        request = Request(event)
        logger.thread_safe_append_keys(request_id=request.id, route=request.route_key)
        try:
            with deadline(CALLS_END_AFTER.total_seconds()):
                return Reply.of(self._handle(request)).for_gateway(request)
        except FeedbackError as error:
            log = logger.error if error.status >= 500 else logger.info
            log("Refused", status=error.status, detail=error.detail)
            return self._refusal(error, request).for_gateway(request)
        except Exception as error:  # noqa: BLE001 - Lambda would log the error's text.
            log_crash(error)
            return self._refusal(FeedbackError(), request).for_gateway(request)

    def _handle(self, request: Request) -> object:
        if MARKER_HEADER in request.headers:
            raise OurOwnRequest
        if request.route_key not in self.endpoints:
            raise NoSuchRoute
        route, accepts, _, handler = self.endpoints[request.route_key]

        # Checks that need no call come first, so the kill switch works during an outage.
        if route.access is Access.SIGNED:
            self._admit(route, request)
        else:
            self.sign_in.credential(request)
        context = None if self.host else WITH_TEXT_IDS
        inputs = parse(accepts, request, context, route.largest_body_kb * 1024)
        if route.obeys_kill_switch and not self._enabled:
            raise SwitchedOff
        if not (route.access is Access.HOST and self.host and route.method == "GET"):
            self._admit(route, request)
            return handler(request, inputs)

        # Only the host's answer can admit some callers, and this handler asks for it. So it
        # runs first, but neither its result nor what it found wrong leaves unchecked.
        try:
            result = handler(request, inputs)
        except (NotSignedIn, Forbidden, Unavailable):
            raise
        except FeedbackError:
            self._admit(route, request)
            raise
        self._admit(route, request)
        return result

    def _admit(self, route: Route, request: Request) -> None:
        if request.admitted:
            return
        match route.access:
            case Access.ADMIN:
                request.admin_kind = self.sign_in.require_admin(request)
            case Access.FULL_ADMIN:
                if self.sign_in.require_admin(request) != "full":
                    raise Forbidden
                request.user_id = self.sign_in.user_id(request)
            case Access.HOST if route.path.startswith("/admin/"):
                self.sign_in.require_admin(request)
            case Access.USER | Access.HOST:
                request.user_id = self.sign_in.user_id(request)
            case Access.AUTHOR:
                self.sign_in.require_author(request, request.path["agentId"])
                request.user_id = self.sign_in.user_id(request)
            case Access.SIGNED:
                if self.host and route in NOT_BESIDE_THE_HOST:
                    raise NoSuchRoute
                if not request.is_signed:
                    raise Forbidden
            case _:
                assert_never(route.access)  # A new kind admits nobody until it has a case here.
        request.admitted = True
