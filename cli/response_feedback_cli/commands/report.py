"""Compare down rates and cost across all sessions. Needs only read access to the table."""

import os
from argparse import ArgumentParser, Namespace

from response_feedback.errors import InvalidInput
from response_feedback.services.fleet import UNLIMITED, Fleet
from response_feedback.settings import Settings
from response_feedback.snapshot.reader import SnapshotReader
from response_feedback.snapshot.store import S3Store
from response_feedback_cli.commands.options import (
    add_question,
    add_table,
    aws_client,
    not_blank,
    question_from,
    store_from,
    table_from,
)
from response_feedback_cli.operations.athena import Athena
from response_feedback_cli.output import writing
from response_feedback_cli.progress import showing_progress
from response_feedback_cli.report_html import standalone_page
from response_feedback_cli.report_text import print_report


def configure(parser: ArgumentParser) -> None:
    add_table(parser)
    add_question(parser)
    parser.add_argument(
        "--snapshot",
        type=not_blank,
        default=os.environ.get("SNAPSHOT_URL", "").strip() or None,
        metavar="DIR|s3://…",
        help="add every answer's traffic from this snapshot (default: $SNAPSHOT_URL)",
    )
    parser.add_argument(
        "--engine",
        type=lambda text: text.strip().lower(),
        choices=("duckdb", "athena"),
        default="duckdb",
        help="what reads the snapshot (default: duckdb)",
    )
    parser.add_argument(
        "--workgroup", type=not_blank, default="primary", help="Athena's (default: primary)"
    )
    parser.add_argument(
        "--html",
        nargs="?",
        const="-",
        metavar="FILE",
        help="write one self-contained page, to FILE or standard output",
    )


def run(arguments: Namespace) -> None:
    if arguments.json and arguments.html == "-":
        raise InvalidInput("With --json, give --html a file name.")
    question, minimum_n = (
        question_from(arguments),
        Settings.from_environment().feedback_arm_minimum_n,
    )
    with showing_progress() as progress:
        fleet = Fleet(
            table_from(arguments),
            minimum_n=minimum_n,
            budget=UNLIMITED,
            progress=progress,
            snapshot=_snapshot_from(arguments),
        )
        report = fleet.report(question)
    if arguments.html:
        with writing(arguments.html) as output:
            output.write(standalone_page(report.model_dump_json()))
    if arguments.json:
        print(report.model_dump_json(indent=2))
    elif not arguments.html:
        print_report(report)


def _snapshot_from(arguments: Namespace) -> SnapshotReader | None:
    store = store_from(arguments.snapshot, arguments) if arguments.snapshot else None
    if arguments.engine == "athena":
        if not isinstance(store, S3Store):
            raise InvalidInput("--engine athena needs --snapshot s3://BUCKET.")
        clients = aws_client("athena", arguments), aws_client("glue", arguments)
        return SnapshotReader(store, Athena(store, *clients, arguments.workgroup).opened)
    if store is None:
        return None
    # Imported here, so that a report without a snapshot does not wait for DuckDB.
    from response_feedback.snapshot.duck import duckdb_engine

    return SnapshotReader(store, duckdb_engine)
