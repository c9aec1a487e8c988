"""Check your setup, and say what to fix. Only reads."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from datetime import UTC, datetime

from pydantic import TypeAdapter, ValidationError

from response_feedback.api.inputs import explain
from response_feedback.errors import FeedbackError
from response_feedback.model import Output
from response_feedback.settings import BaseUrl
from response_feedback_cli.commands.options import (
    add_state_table,
    add_table,
    client_from,
    not_blank,
    store_from,
    table_from,
)
from response_feedback_cli.operations.check_prices import check_prices
from response_feedback_cli.operations.check_routes import check_host, check_site
from response_feedback_cli.operations.check_rows import check_rows
from response_feedback_cli.operations.check_snapshot import check_snapshot
from response_feedback_cli.operations.check_state import check_state
from response_feedback_cli.operations.check_table import check_table
from response_feedback_cli.operations.findings import Finding, note
from response_feedback_cli.output import show
from response_feedback_cli.progress import showing_progress


class Diagnosis(Output):
    problems: int
    findings: list[Finding]


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    add_state_table(parser)
    parser.add_argument(
        "--snapshot",
        type=not_blank,
        default=os.environ.get("SNAPSHOT_URL", "").strip() or None,
        metavar="DIR|s3://…",
        help="the snapshot's folder or bucket (default: $SNAPSHOT_URL)",
    )
    parser.add_argument(
        "--host-api-url",
        type=_url,
        default=os.environ.get("HOST_API_URL") or None,
        metavar="URL",
        help="the API of agentcore-public-stack (default: $HOST_API_URL)",
    )
    parser.add_argument("--url", type=_url, help="your site, such as https://chat.example.com")


def run(arguments: Namespace) -> None:
    findings = []
    with showing_progress() as progress:
        for finding in _checks(arguments):
            findings.append(finding)
            progress("checks made")
    problems = sum(finding.level == "problem" for finding in findings)
    show(
        Diagnosis(problems=problems, findings=findings),
        map(_line, findings),
        as_json=arguments.json,
    )
    if problems:
        raise FeedbackError(f"Problems found: {problems}.")


def _checks(arguments: Namespace) -> Iterator[Finding]:
    of_table = list(check_table(client_from(arguments), arguments.table))
    yield from of_table
    if not any(one.level == "problem" and one.subject != "TTL" for one in of_table):
        yield from check_rows(table_from(arguments))
    store = store_from(arguments.snapshot, arguments) if arguments.snapshot else None
    yield check_snapshot(store, table_from(arguments))
    yield check_prices(datetime.now(UTC).date())
    yield from check_state(table_from(arguments).beside(arguments.state_table))
    if arguments.host_api_url:
        yield from check_host(arguments.host_api_url)
    else:
        yield note("host", "not checked", "Give --host-api-url, unless users sign in with tokens.")
    if arguments.url:
        yield from check_site(arguments.url)


def _line(finding: Finding) -> str:
    todo = f"\n{'':9}{finding.todo}" if finding.todo else ""
    return f"{finding.level:9}{finding.subject}: {finding.found}{todo}"


def _url(text: str) -> str:
    try:
        url: str = TypeAdapter(BaseUrl).validate_python(text.strip())
    except ValidationError as error:
        raise ArgumentTypeError(explain(error)) from None
    return url
