"""What each release stored, from the archives in tests/compatibility/frozen/.

Each archive was made by running that release on synthetic data, so never write one anew. It holds
the rows of both tables, any snapshot, and the replies that the release gave at NOW.
"""

import json
import os
import tarfile
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import NamedTuple
from unittest import mock

import time_machine

from response_feedback_cli.demo.quick_reports import put_straight_in
from response_feedback_cli.local.dynamodb import create_state_table, create_table, variables_for
from tests.support.project import ROOT
from tests.support.rows import HostTable

FOLDER = ROOT / "tests/compatibility/frozen"
INTERFACES = json.loads((FOLDER / "interfaces.json").read_text())
NOW = datetime(2026, 6, 24, 12, tzinfo=UTC)


class Frozen(NamedTuple):
    table: HostTable
    replies: dict
    clock: time_machine.Traveller


@contextmanager
def restored(name, folder, **environment):
    """Put an archive on the emulator, point the settings at it, and stop the clock at NOW."""
    with tarfile.open(FOLDER / f"{name}.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    stored = json.loads((folder / "tables.json").read_text())
    # A snapshot's manifest names its table.
    table = HostTable(create_table(stored["tableName"]), create_state_table("frozen-state"))
    put_straight_in(table.resource.name, stored["rows"])
    put_straight_in(table.state.name, stored["stateRows"])
    environment |= {
        **variables_for(table.resource.name, table.state.name),
        "FEEDBACK_DIMENSIONS": "variant=experiment.variant",
        "SNAPSHOT_URL": str(folder / "snapshot") if (folder / "snapshot").exists() else "",
    }
    try:
        with (
            mock.patch.dict(os.environ, environment),
            time_machine.travel(NOW, tick=False) as clock,
        ):
            yield Frozen(table, json.loads((folder / "replies.json").read_text()), clock)
    finally:
        table.resource.delete()
        table.state.delete()
