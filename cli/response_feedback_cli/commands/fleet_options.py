"""Where `report` and `decide` get their thumbs and traffic from."""

from argparse import ArgumentParser, Namespace

from response_feedback.analysis.fleet import UNLIMITED, Fleet
from response_feedback.errors import InvalidInput
from response_feedback.settings import Settings
from response_feedback.snapshot.reader import SnapshotReader
from response_feedback.snapshot.store import S3Store
from response_feedback_cli.commands.options import aws_client, not_blank, store_from, table_from
from response_feedback_cli.operations.athena import Athena
from response_feedback_cli.progress import Progress


def add_snapshot(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--snapshot",
        type=not_blank,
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


def fleet_from(arguments: Namespace, progress: Progress) -> Fleet:
    settings = Settings.from_environment()
    return Fleet(
        table_from(arguments),
        minimum_n=settings.feedback_arm_minimum_n,
        budget=UNLIMITED,
        progress=progress,
        snapshot=_reader(arguments.snapshot or settings.snapshot_url, arguments),
    )


def _reader(location: str | None, arguments: Namespace) -> SnapshotReader | None:
    store = store_from(location, arguments) if location else None
    if arguments.engine == "athena":
        if not isinstance(store, S3Store):
            raise InvalidInput("--engine athena needs --snapshot s3://BUCKET.")
        athena, glue, s3 = (aws_client(name, arguments) for name in ("athena", "glue", "s3"))
        return SnapshotReader(store, Athena(store, athena, glue, s3, arguments.workgroup).opened)
    if store is None:
        return None
    # Imported here, so that a report without a snapshot does not wait for DuckDB.
    from response_feedback.snapshot.duck import duckdb_engine

    return SnapshotReader(store, duckdb_engine)
