"""A snapshot that cannot be used is named, and the report falls back on live thumbs."""

import json
import os
import shutil

import duckdb
import pytest
import time_machine

from response_feedback.analysis.fleet import Budget, Fleet
from response_feedback.analysis.question import Question
from response_feedback.settings import Settings
from response_feedback.snapshot.duck import duckdb_engine
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.parquet import with_checksum
from response_feedback.snapshot.reader import SnapshotReader
from response_feedback.snapshot.store import store_at
from response_feedback.table.table import Table
from tests.support.client import Client
from tests.support.reports import arms, thumb_figures
from tests.support.rows import ago

MANIFEST, SEGMENT = "feedback-snapshot.json", "turns/segment-01.parquet"


@pytest.fixture
def rated(table):
    for number in range(6):
        who = {"user": f"u{number}", "at": ago(days=4, minutes=number)}
        table.add_cost(1, cost=0.1, modelInfo={"modelId": "m"}, **who)
        table.add_thumb(1, -1, **who)
    table.add_thumb(1, 1, at=ago(seconds=5))


def edit(name, change):
    return lambda folder: (folder / name).write_bytes(change((folder / name).read_bytes()))


def in_manifest(**changes):
    return edit(MANIFEST, lambda data: json.dumps(json.loads(data) | changes).encode())


def flip_a_bit(data):
    return data[:30] + bytes([data[30] ^ 1]) + data[31:]


HARMS = {
    "no folder": (shutil.rmtree, "missing"),
    "a lost segment": (lambda folder: (folder / SEGMENT).unlink(), "partial"),
    "a cut file": (edit(SEGMENT, lambda data: data[:-20]), "damaged"),
    "an empty file": (edit(SEGMENT, lambda data: b""), "damaged"),
    "a flipped bit": (edit(SEGMENT, flip_a_bit), "damaged"),
    "another segment's file": (
        lambda folder: shutil.copy(folder / "turns/segment-00.parquet", folder / SEGMENT),
        "damaged",
    ),
    "a cut manifest": (edit(MANIFEST, lambda data: data[:40]), "damaged"),
    "a lost key": (lambda folder: (folder / "private/key").unlink(), "damaged"),
    "another key": (edit("private/key", flip_a_bit), "damaged"),
}
NOT_OURS_TO_REPLACE = {
    "format version 2": in_manifest(formatVersion=2, sweptAt=None),
    "another table": in_manifest(table="staging"),
}


def assert_falls_back(snapshot, status):
    report = snapshot.report()
    assert (report["snapshot"]["status"], report["traffic"]) == (status, None)
    assert report["snapshot"]["detail"]
    assert (report["totals"]["thumbs"], arms(report)["m"]["traffic"]) == (7, None)
    assert thumb_figures(report) == thumb_figures(Client(SNAPSHOT_URL="").fleet().json)
    return report


@pytest.mark.parametrize("harm", HARMS)
def test_it_is_named_and_the_next_sweep_mends_it(rated, snapshot, harm):
    do_harm, status = HARMS[harm]
    snapshot.make()
    do_harm(snapshot.folder)

    assert_falls_back(snapshot, status)

    snapshot.make()
    assert snapshot.report()["traffic"]["answers"] == 6


@pytest.mark.parametrize("cause", NOT_OURS_TO_REPLACE)
def test_a_newer_snapshot_or_another_tables_is_neither_read_nor_replaced(
    rated, snapshot, command, cause
):
    snapshot.make()
    NOT_OURS_TO_REPLACE[cause](snapshot.folder)
    before = snapshot.manifest()

    assert cause in assert_falls_back(snapshot, "unavailable")["snapshot"]["detail"]
    refused = command("snapshot", "--to", snapshot.folder)
    assert (refused.code, cause in refused.err, snapshot.manifest()) == (1, True, before)


def test_a_stale_one_gives_traffic_only_for_a_window_that_it_covers(rated, snapshot, command):
    with time_machine.travel(ago(hours=37)):
        snapshot.make()

    assert "37 hours ago" in assert_falls_back(snapshot, "stale")["snapshot"]["detail"]
    assert "Snapshot stale" in command("report").out
    earlier = snapshot.report(to=str(ago(days=3).date()))
    assert (earlier["snapshot"]["status"], earlier["traffic"]["answers"]) == ("stale", 6)


def test_a_bucket_that_does_not_answer_leaves_the_live_thumbs(rated, snapshot):
    os.environ["SNAPSHOT_URL"] = "s3://no-such-bucket"  # The emulator here is only DynamoDB.
    assert_falls_back(snapshot, "unavailable")


def test_one_that_takes_too_long_is_given_up(rated, snapshot):
    snapshot.make()
    fleet = Fleet(
        Table.from_settings(Settings.from_environment()),
        minimum_n=2,
        budget=Budget(reading=600, joining=600, reading_snapshot=0),
        snapshot=SnapshotReader(store_at(str(snapshot.folder)), duckdb_engine),
    )

    report = fleet.report(Question.model_validate({}))

    assert (report.snapshot.status, report.traffic, report.totals.thumbs) == (
        "unavailable",
        None,
        7,
    )
    assert "too long" in report.snapshot.detail


def test_files_that_lack_a_newer_column_still_open(rated, snapshot):
    snapshot.make()
    store = store_at(str(snapshot.folder))
    for name in store.names_in("turns"):
        path = str(snapshot.folder / name).replace("'", "''")
        duckdb.sql(
            f"COPY (SELECT * EXCLUDE (app_version) FROM '{path}') TO '{path}' "
            f"(KV_METADATA {{checksum: 'keyed-crc32:{'0' * 64}'}})"
        )
        store.write(name, with_checksum(name, store.read(name), Key.kept_in(store)))

    assert snapshot.report()["traffic"]["untracked"]["appVersion"] == 6


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("snapshot --to https://example.com/x", "a folder, or s3://"),
        ("snapshot --to s3:/bucket", "a folder, or s3://"),
        ("snapshot --to /dev/null/x", "Not a directory"),
        ("snapshot --to x --read-units 0", "from 1 to"),
        ("report --engine athena", "needs --snapshot s3://"),
    ],
)
def test_a_bad_option_names_its_cause(snapshot, command, line, cause):
    refused = command(*line.split())
    assert (refused.code != 0, refused.err.count("\n")) == (True, 1)
    assert cause in refused.err
