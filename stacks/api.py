"""The HTTP API: the route table, throttles, access logs and CORS."""

import json
from collections.abc import Mapping, Sequence
from typing import cast

from aws_cdk import Duration, Stack, Token
from aws_cdk import aws_apigatewayv2 as apigw
from aws_cdk import aws_lambda as lambda_
from aws_cdk.aws_apigatewayv2_authorizers import HttpIamAuthorizer
from aws_cdk.aws_apigatewayv2_integrations import HttpLambdaIntegration
from constructs import Construct

from response_feedback.api.headers import CORS_REPLY_HEADERS, CORS_REQUEST_HEADERS
from response_feedback.jobs import POST_SCORE, ROUTES, SIGNED_ROUTES, Access, Throttle

from .function import log_group
from .nag import acknowledge
from .settings import USUAL_ANSWERS_PER_SECOND

REPORTS_PER_SECOND = 2
BURST_SECONDS = 2

# The route's template, not the path: a path or a query string is the caller's text.
_ACCESS_LOG = {
    "request_id": "$context.requestId",
    "time": "$context.requestTime",
    "route": "$context.routeKey",
    "status": "$context.status",
    "latency_ms": "$context.responseLatency",
    "bytes": "$context.responseLength",
    "gateway_error": "$context.error.responseType",
}


class FeedbackApi(Construct):
    def __init__(
        self,
        scope: Construct,
        name: str,
        *,
        functions: Mapping[str, lambda_.IFunction],
        allowed_origins: Sequence[str],
        requests_per_second: int,
        message_requests_per_second: int,
        answer_requests_per_second: int = USUAL_ANSWERS_PER_SECOND,
    ) -> None:
        super().__init__(scope, name)
        self.http_api = apigw.HttpApi(
            self,
            "ResponseFeedback",
            cors_preflight=_cors(allowed_origins) if allowed_origins else None,
        )
        assert self.http_api.default_stage
        stage = cast(apigw.CfnStage, self.http_api.default_stage.node.default_child)
        # A stage keeps the throttle of a route that is removed, and then refuses every update. So
        # no setting removes a route. One with no function goes to another, which answers 404.
        routes, stand_in = [*ROUTES, *SIGNED_ROUTES], functions[POST_SCORE.function]
        self.signed_routes: list[apigw.HttpRoute] = []
        for route in routes:
            is_signed = route.access is Access.SIGNED
            (added,) = self.http_api.add_routes(
                path=route.path,
                methods=[apigw.HttpMethod[route.method]],
                integration=HttpLambdaIntegration(
                    "Function", functions.get(route.function, stand_in)
                ),
                authorizer=HttpIamAuthorizer() if is_signed else None,
            )
            stage.node.add_dependency(added)  # A route's throttle cannot precede the route.
            if not is_signed:
                acknowledge(
                    added,
                    "APIG4",
                    "Each function checks the caller. An authorizer cannot cache a cookie-or-header"
                    " sign-in, and would turn the 401 that the SPA needs into a 403.",
                )
            elif route.function in functions:
                self.signed_routes.append(added)

        # Outside /aws/vendedlogs/, each group adds to a regional policy that a busy account fills.
        called = f"/aws/vendedlogs/{Stack.of(self).stack_name}/access-{self.node.addr[-8:]}"
        stage.access_log_settings = apigw.CfnStage.AccessLogSettingsProperty(
            destination_arn=log_group(self, "AccessLogs", called=called).log_group_arn,
            format=json.dumps(_ACCESS_LOG),
        )
        stage.default_route_settings = apigw.CfnStage.RouteSettingsProperty(
            throttling_rate_limit=requests_per_second,
            throttling_burst_limit=_burst(requests_per_second),
        )
        rates = {
            Throttle.CONVERSATION_LOAD: message_requests_per_second,
            Throttle.EVERY_ANSWER: answer_requests_per_second,
            Throttle.REPORT: REPORTS_PER_SECOND,
        }
        stage.route_settings = {
            route.key: {
                "ThrottlingRateLimit": rates[route.throttle],
                "ThrottlingBurstLimit": _burst(rates[route.throttle]),
            }
            for route in routes
            if route.throttle is not Throttle.USUAL
        }


def _burst(per_second: int) -> int:
    """CloudFormation cannot multiply a token."""
    return per_second if Token.is_unresolved(per_second) else per_second * BURST_SECONDS


def _cors(origins: Sequence[str]) -> apigw.CorsPreflightOptions:
    return apigw.CorsPreflightOptions(
        allow_origins=list(origins),
        allow_credentials=True,
        allow_methods=[
            apigw.CorsHttpMethod[method] for method in sorted({route.method for route in ROUTES})
        ],
        allow_headers=list(CORS_REQUEST_HEADERS),
        expose_headers=list(CORS_REPLY_HEADERS),
        max_age=Duration.hours(1),
    )
