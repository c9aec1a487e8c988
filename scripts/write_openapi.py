"""Generate docs/openapi.json from the route table and the handlers' own models."""

import json
import os
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any, cast

from pydantic import BaseModel
from pydantic.json_schema import JsonSchemaMode, models_json_schema

from response_feedback.analysis.browse.files import CSV_TYPE, JSONL_TYPE
from response_feedback.dispatch import Endpoint
from response_feedback.errors import LaterClick
from response_feedback.host import SESSION_COOKIE
from response_feedback.jobs import (
    CHANGE_ROLLOUT,
    CLOSE_INCIDENT,
    DELETE_THUMB,
    GET_ARM,
    GET_CONSOLE,
    GET_ROLLOUT,
    LIST_THUMBS,
    NOT_BESIDE_THE_HOST,
    PUT_THUMB,
    ROUTES,
    SIGNED_ROUTES,
    Access,
    Route,
)
from response_feedback.model import Output
from response_feedback_cli.local.functions import load_function

DOCUMENT = Path(__file__).parent.parent / "docs" / "openapi.json"
SCHEMAS = "#/components/schemas/"
_NOT_SIGNED = "Not signed, or IAM does not allow it."
_NOT_ALLOWED = "This server is local, and does not allow recording."
_NOT_SERVED = "This deployment has a host, or is local and does not allow recording."
_BAD_INPUT = "Bad input. The detail names the field."
_CONFLICT = "Its state does not allow that, or it changed meanwhile."
_CLICKED_AT = {
    "name": "X-Clicked-At",
    "in": "header",
    "description": "When the user clicked, in milliseconds since 1970. The latest click wins.",
    "schema": {"type": "integer", "minimum": 0},
}


class Error(Output):
    detail: str | list[Any]
    request_id: str | None = None


def openapi() -> dict[str, Any]:
    routes = (*ROUTES, *SIGNED_ROUTES)
    endpoints = [load_function(route.function).api.endpoints[route.key] for route in routes]
    models: list[tuple[type[BaseModel], JsonSchemaMode]] = [(Error, "serialization")]
    models += [(one.returns, "serialization") for one in endpoints if one.returns]
    models += [(body, "validation") for one in endpoints if (body := _part(one, "body"))]
    paths: dict[str, dict[str, Any]] = {}
    for one in endpoints:
        paths.setdefault(one.route.path, {})[one.route.method.lower()] = _operation(one)
    return {
        "openapi": "3.1.0",
        "info": {"title": "response-feedback", "version": version("response-feedback")},
        "security": [{"cookie": []}, {"hostHeader": []}, {"token": []}],
        "paths": paths,
        "components": {
            "schemas": models_json_schema(models, ref_template=SCHEMAS + "{model}")[1]["$defs"],
            "securitySchemes": {
                "cookie": {
                    "type": "apiKey",
                    "in": "cookie",
                    "name": SESSION_COOKIE,
                    "description": "A write must also send X-CSRF-Token.",
                },
                "hostHeader": {"type": "http", "scheme": "BFF"},
                "token": {"type": "http", "scheme": "bearer", "bearerFormat": "JWT"},
                "iam": {
                    "type": "apiKey",
                    "in": "header",
                    "name": "Authorization",
                    "description": "Signature Version 4, for the service execute-api.",
                },
            },
        },
    }


def _operation(endpoint: Endpoint) -> dict[str, Any]:
    route, returns = endpoint.route, endpoint.returns
    success = {"200": _reply("Done.", returns)} if returns else {"204": {"description": "Done."}}
    operation: dict[str, Any] = {
        "operationId": endpoint.handler.__name__,
        "summary": route.summary,
        "parameters": [*_parameters(endpoint, "path"), *_parameters(endpoint, "query")],
        "responses": success | {code: _reply(when, Error) for code, when in _errors(route).items()},
    }
    if route in (PUT_THUMB, DELETE_THUMB):
        operation["parameters"].append(_CLICKED_AT)
    if route is LIST_THUMBS:
        files = {kind: {"schema": {"type": "string"}} for kind in (CSV_TYPE, JSONL_TYPE)}
        operation["responses"]["200"]["content"] |= files
        operation["description"] = "With `sample`, `Accept` can ask for a file."
    if route is GET_CONSOLE:
        del operation["responses"]["204"]
        page = {
            "description": "The page.",
            "content": {"text/html": {"schema": {"type": "string"}}},
        }
        operation["responses"] = {"200": page} | operation["responses"]
    if route.access is Access.HOST:
        operation["description"] = (
            "The schema is the reply with no host. Where the host serves this route, its keys "
            "and its errors arrive as it sent them, and we add only the feedback."
        )
        operation["responses"]["307"] = {"description": "Too large for Lambda: ask the host."}
    if route.access is Access.SIGNED:
        operation["security"] = [{"iam": []}]
    if route in NOT_BESIDE_THE_HOST:
        operation["description"] = "Only with token sign-in."
    if body := _part(endpoint, "body"):
        operation["requestBody"] = {
            "required": route is not CHANGE_ROLLOUT,
            "content": _content(body),
        }
    return operation


def _errors(route: Route) -> dict[str, str]:
    if route is GET_ARM:
        return {"403": _NOT_SIGNED, "404": _NOT_SERVED, "422": _BAD_INPUT}
    if route.access is Access.SIGNED:
        return {
            "403": _NOT_SIGNED,
            "404": _NOT_SERVED if route in NOT_BESIDE_THE_HOST else _NOT_ALLOWED,
            "413": f"The body is over {route.largest_body_kb} KB.",
            "422": _BAD_INPUT,
            "503": "The table is unavailable. Send the same request again.",
        }
    missing = "The session is missing, deleted or someone else's."
    if route.obeys_kill_switch:
        missing += ' Or, with the detail "Not found", feedback is switched off.'
    return {
        "401": "Not signed in.",
        "403": "A bad CSRF token, or not an admin, or not the agent's author.",
        **({"404": missing} if "{sessionId}" in route.path else {}),
        **({"404": "No rollout has that name."} if route in (GET_ROLLOUT, CHANGE_ROLLOUT) else {}),
        **({"404": "No incident has that number."} if route is CLOSE_INCIDENT else {}),
        **({"409": LaterClick.detail} if route in (PUT_THUMB, DELETE_THUMB) else {}),
        **({"409": _CONFLICT} if route.access is Access.FULL_ADMIN else {}),
        "413": "The body is over 4 KB, or the reply would be over 6 MB.",
        "422": _BAD_INPUT,
        "503": "The table or the sign-in service is unavailable.",
    }


def _parameters(endpoint: Endpoint, place: str) -> Iterator[dict[str, Any]]:
    model = _part(endpoint, place)
    whole = model.model_json_schema() if model else {}
    for name, schema in whole.get("properties", {}).items():
        # A parameter is absent rather than null.
        kinds = [one for one in schema.pop("anyOf", [{}]) if one.get("type") != "null"]
        kind = {"anyOf": kinds} if len(kinds) > 1 else kinds[0]
        kept = {key: value for key, value in schema.items() if value is not None}
        required = name in whole.get("required", ())
        yield {"name": name, "in": place, "required": required, "schema": kept | kind}


def _part(endpoint: Endpoint, name: str) -> type[BaseModel] | None:
    field = endpoint.accepts.model_fields.get(name)
    return cast(type[BaseModel], field.annotation) if field else None


def _reply(description: str, model: type[BaseModel]) -> dict[str, Any]:
    return {"description": description, "content": _content(model)}


def _content(model: type[BaseModel]) -> dict[str, Any]:
    return {"application/json": {"schema": {"$ref": SCHEMAS + model.__name__}}}


if __name__ == "__main__":
    # Loading a handler makes a client. It is never called, but it needs these to exist.
    os.environ.update(
        AWS_DEFAULT_REGION="us-east-1", AWS_ACCESS_KEY_ID="unused", AWS_SECRET_ACCESS_KEY="unused"
    )
    DOCUMENT.write_text(json.dumps(openapi(), indent=2) + "\n")
