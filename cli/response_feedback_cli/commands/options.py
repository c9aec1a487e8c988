"""Options that several commands share."""

import os
import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Collection
from functools import partial
from typing import Any, Literal, TypeVar, get_args, get_origin

import boto3
from botocore.client import BaseClient
from botocore.config import Config

from response_feedback.analysis.question import Asked, Question, Scope
from response_feedback.api.inputs import SessionPath
from response_feedback.errors import FeedbackError, InvalidInput
from response_feedback.messages.topic import Send, sender
from response_feedback.settings import (
    STATE_TABLE_VARIABLE,
    TABLE_VARIABLE,
    Settings,
    table_in_environment,
)
from response_feedback.snapshot.store import Store, store_at
from response_feedback.table.client import prepared
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import SESSION_ID_RULE

AskedT = TypeVar("AskedT", bound=Asked)

NO_TABLE = f"give it, or set {TABLE_VARIABLE}"
# argparse converts a default only if the flag is absent, so the flag outranks any variable.
_FROM_ENVIRONMENT = "(from the environment)"
_PATIENT = Config(
    connect_timeout=5, read_timeout=30, retries={"mode": "standard", "total_max_attempts": 5}
)


def add_port(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--port", type=_port, default=8000, help="on 127.0.0.1; 0 picks one (default: 8000)"
    )


def add_table(parser: ArgumentParser, *, is_required: bool = True) -> None:
    parser.add_argument(
        "--table",
        type=partial(_table_name, is_required=is_required),
        default=_FROM_ENVIRONMENT,
        help=f"your app's table (default: ${TABLE_VARIABLE})",
    )
    for setting in ("--region", "--profile", "--endpoint-url"):
        parser.add_argument(setting, type=not_blank, help="as for the AWS CLI")
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_state_table(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--state-table",
        metavar="TABLE",
        type=not_blank,
        default=os.environ.get(STATE_TABLE_VARIABLE, "").strip() or None,
        help=f"the rollouts' and incidents' table (default: ${STATE_TABLE_VARIABLE})",
    )


def add_topic(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--topic-arn",
        metavar="ARN",
        type=not_blank,
        help="send messages to this topic at once (default: $FEEDBACK_TOPIC_ARN)",
    )


def add_verbose(parser: ArgumentParser) -> None:
    parser.add_argument("--verbose", action="store_true", help="print more detail")


def add_apply(parser: ArgumentParser) -> None:
    parser.add_argument("--apply", action="store_true", help="write, instead of only previewing")


def add_session(parser: ArgumentParser) -> None:
    parser.add_argument("--session", type=_session_id, metavar="ID", help="only this session")


def add_question(
    parser: ArgumentParser, leave_out: Collection[str] = (), kind: type[Asked] = Question
) -> None:
    """A route's query parameters, as flags."""
    kind = kind.deployed_with(_deployment())
    for alias, name in kind.parameters().items():
        if name not in leave_out:
            field = kind.model_fields[name]
            parser.add_argument(
                _flag(alias),
                dest=alias,
                required=field.is_required(),
                help=(field.description or "").replace("%", "%%"),
                **_how_it_is_given(field.annotation),
            )
    for name, path in kind.own.items() if issubclass(kind, Scope) else ():
        parser.add_argument(_flag(name), dest=name, help=f"Only this value of {path}.")


def _how_it_is_given(kind: object) -> dict[str, Any]:
    if kind is bool:  # Off unless given, so it takes no value.
        return {"action": "store_const", "const": "true"}
    if kind == bool | None:
        return {"nargs": "?", "const": "true", "metavar": "true|false"}
    return {"metavar": "|".join(get_args(kind))} if get_origin(kind) is Literal else {}


def _flag(parameter: str) -> str:
    return "--" + re.sub("(?<=[a-z0-9])(?=[A-Z])|_", "-", parameter).lower()


def asked_in(arguments: Namespace, kind: type[AskedT]) -> AskedT:
    kind = kind.deployed_with(_deployment())
    return kind.model_validate(given_in(arguments, kind))


def given_in(arguments: Namespace, kind: type[Asked]) -> dict[str, str]:
    given = {name: getattr(arguments, name, None) for name in kind.names()}
    return {name: text for name, text in given.items() if text}


def _deployment() -> Settings:
    return Settings.from_environment("feedback_dimensions", "feedback_time_zone")


def settings_from(arguments: Namespace, *, needs_state: bool = False) -> Settings:
    flags: dict[str, Any] = {
        STATE_TABLE_VARIABLE: getattr(arguments, "state_table", None),
        "FEEDBACK_TOPIC_ARN": getattr(arguments, "topic_arn", None),
        "SNAPSHOT_URL": arguments.snapshot,
    }
    settings = Settings.from_environment(**{name: one for name, one in flags.items() if one})
    if needs_state and not settings.feedback_state_table:
        raise FeedbackError(f"Give --state-table, or set {STATE_TABLE_VARIABLE}.")
    return settings


def sender_from(arguments: Namespace, settings: Settings) -> Send | None:
    return sender(settings, lambda service, region: aws_client(service, arguments, region))


def own_dimensions() -> dict[str, str]:
    return Settings.from_environment("feedback_dimensions").feedback_dimensions


def aws_client(service: Any, arguments: Namespace, region: str | None = None) -> BaseClient:
    session = boto3.Session(profile_name=arguments.profile, region_name=region or arguments.region)
    try:
        client: BaseClient = session.client(
            service, endpoint_url=arguments.endpoint_url, config=_PATIENT
        )
    except ValueError as error:
        raise InvalidInput(str(error)) from None
    return client


def client_from(arguments: Namespace) -> BaseClient:
    return prepared(aws_client("dynamodb", arguments))


def store_from(location: str, arguments: Namespace) -> Store:
    return store_at(location, lambda: aws_client("s3", arguments))


def table_from(arguments: Namespace) -> Table:
    return Table(client_from(arguments), arguments.table, own_paths=own_dimensions().values())


def not_blank(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("must not be empty")
    return text.strip()


def user_id(text: str) -> str:
    """Also as it stands in a row's key."""
    return not_blank(text.strip().removeprefix("USER#"))


def _table_name(text: str, *, is_required: bool) -> str | None:
    if text != _FROM_ENVIRONMENT:
        return not_blank(text)
    try:
        name = table_in_environment()
    except InvalidInput as error:
        raise ArgumentTypeError(error.detail) from None
    if is_required and not name:
        raise ArgumentTypeError(NO_TABLE)
    return name


def _session_id(text: str) -> str:
    try:
        return SessionPath.model_validate({"sessionId": text.strip()}).session_id
    except ValueError:
        raise ArgumentTypeError(SESSION_ID_RULE) from None


def _port(text: str) -> int:
    if not text.strip().isdecimal() or int(text) > 65535:
        raise ArgumentTypeError("must be a number from 0 to 65535")
    return int(text)
