"""Translate between HTTP and API Gateway's payload v2."""

import base64
import time
import uuid
from collections.abc import Mapping
from typing import Any

from werkzeug import Request, Response

from response_feedback.jobs import Access, Route

_SIGNED_BY_ANYONE = {"iam": {"userId": "local"}}  # There is no IAM here.


def to_event(request: Request, route: Route, path_parameters: Mapping[str, str]) -> dict[str, Any]:
    headers = {name.lower(): value for name, value in request.headers.items()}
    cookies = [pair.strip() for pair in headers.pop("cookie", "").split(";") if pair.strip()]
    body = request.get_data()
    is_binary = bool(body) and not request.is_json
    optional = {
        "cookies": cookies,
        "pathParameters": dict(path_parameters),
        "queryStringParameters": {name: ",".join(sent) for name, sent in request.args.lists()},
        "body": (base64.b64encode(body) if is_binary else body).decode(errors="replace"),
    }
    return {
        "version": "2.0",
        "routeKey": route.key,
        "rawPath": request.path,
        "rawQueryString": request.query_string.decode("latin-1"),
        "headers": headers,
        "requestContext": {
            "accountId": "000000000000",
            "apiId": "local",
            **({"authorizer": _SIGNED_BY_ANYONE} if route.access is Access.SIGNED else {}),
            "domainName": request.host,
            "http": {
                "method": request.method,
                "path": request.path,
                "protocol": "HTTP/1.1",
                "sourceIp": request.remote_addr,
                "userAgent": headers.get("user-agent", ""),
            },
            "requestId": str(uuid.uuid4()),
            "routeKey": route.key,
            "stage": "$default",
            "timeEpoch": int(time.time() * 1000),
        },
        "isBase64Encoded": is_binary,
        **{name: part for name, part in optional.items() if part},
    }


def to_response(result: Mapping[str, Any]) -> Response:
    body = base64.b64decode(result["body"]) if result["isBase64Encoded"] else result["body"]
    cookies = [("set-cookie", cookie) for cookie in result["cookies"]]
    return Response(body, result["statusCode"], [*result["headers"].items(), *cookies])
