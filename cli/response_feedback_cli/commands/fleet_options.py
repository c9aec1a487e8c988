"""Where `report`, `decide` and `watch` get their thumbs and traffic from."""

from argparse import ArgumentParser, Namespace

from response_feedback.analysis.fleet import Fleet
from response_feedback.analysis.load.budget import UNLIMITED
from response_feedback.analysis.load.sources import SnapshotSource
from response_feedback.errors import InvalidInput
from response_feedback.settings import Settings
from response_feedback.snapshot.reading import SnapshotFiles
from response_feedback.snapshot.store import S3Store
from response_feedback_cli.commands.options import aws_client, not_blank, store_from, table_from
from response_feedback_cli.operations.athena import Athena
from response_feedback_cli.progress import Progress


def add_snapshot_location(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--snapshot",
        type=not_blank,
        metavar="DIR|s3://…",
        help="the snapshot's folder or bucket (default: $SNAPSHOT_URL)",
    )


def add_snapshot(parser: ArgumentParser) -> None:
    add_snapshot_location(parser)
    parser.add_argument(
        "--engine",
        type=lambda text: text.strip().lower(),
        choices=("duckdb", "athena"),
        default="duckdb",
        help="what reads the snapshot: duckdb (default) or athena",
    )
    parser.add_argument(
        "--workgroup",
        type=not_blank,
        default="primary",
        help="Athena's workgroup (default: primary)",
    )


def fleet_from(arguments: Namespace, progress: Progress) -> Fleet:
    settings = Settings.from_environment()
    return Fleet(
        table_from(arguments),
        minimum_n=settings.feedback_arm_minimum_n,
        budget=UNLIMITED,
        progress=progress,
        snapshot=snapshot_from(
            arguments.snapshot or settings.snapshot_url, arguments, arguments.engine
        ),
    )


def snapshot_from(
    location: str | None, arguments: Namespace, engine: str = "duckdb"
) -> SnapshotSource | None:
    store = store_from(location, arguments) if location else None
    if engine == "athena":
        if not isinstance(store, S3Store):
            raise InvalidInput("--engine athena needs --snapshot s3://BUCKET.")
        athena, glue, s3 = (aws_client(name, arguments) for name in ("athena", "glue", "s3"))
        extract = Athena(store, athena, glue, s3, arguments.workgroup).extract
        return SnapshotSource(SnapshotFiles(store), extract)
    return SnapshotSource(SnapshotFiles(store)) if store else None
