"""One table, swept once into a snapshot that both DuckDB and Trino read.

`make test` runs the commands on ministack, which checks the calls but answers them with DuckDB.
So run these, on Trino, after changing a query that Athena gets.
"""

import os
from unittest import mock

import pytest

from response_feedback.snapshot.columns import COLUMNS, TABLE
from response_feedback_cli.local.dynamodb import create_table
from response_feedback_cli.main import main
from tests.athena.history import DIMENSIONS, add_changes, add_history
from tests.athena.trino import started_in
from tests.support.athena import standing_in
from tests.support.rows import HostTable

SNAPSHOT = "s3://snapshots/feedback"


@pytest.fixture(scope="session")
def swept(emulator, tmp_path_factory):
    """The options that point a command at them."""
    table, files = HostTable(create_table("history")), tmp_path_factory.mktemp(TABLE)
    add_history(table)
    settings = {"FEEDBACK_DIMENSIONS": DIMENSIONS, "FEEDBACK_ARM_MINIMUM_N": "2"}
    with (
        mock.patch.dict(os.environ, settings),
        mock.patch("response_feedback.snapshot.sweep.SEGMENTS", 3),  # Trino is slow to open 96.
        started_in(tmp_path_factory.mktemp("trino")) as trino,
        standing_in(trino.answer, SNAPSHOT) as aws,
    ):
        aws.fix_the_key()
        assert main(["snapshot", "--table=history", f"--to={SNAPSHOT}", "--read-units=9999"]) == 0
        aws.download_segments(files)
        trino.declare(TABLE, COLUMNS, files)
        add_changes(table)
        yield "--table=history", f"--snapshot={SNAPSHOT}"
