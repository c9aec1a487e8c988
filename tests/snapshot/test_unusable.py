"""A snapshot that cannot be used is named, and the report falls back on the time index."""

import json
import os
import shutil

import boto3
import duckdb
import pytest
import time_machine
from botocore.stub import Stubber

from response_feedback.analysis.fleet import Fleet
from response_feedback.analysis.load.budget import IN_A_REQUEST
from response_feedback.analysis.load.sources import source_at
from response_feedback.analysis.question import Question
from response_feedback.errors import SnapshotDamaged, SnapshotUnavailable
from response_feedback.snapshot.manifest_file import read_manifest
from response_feedback.snapshot.publishing import publish_segment
from response_feedback.snapshot.reading import SnapshotFiles
from response_feedback.snapshot.store import store_at
from tests.support.client import Client
from tests.support.reports import arms, thumb_figures
from tests.support.rows import ago
from tests.support.snapshots import (
    MANIFEST,
    SEGMENT,
    add_rated_answers,
    edit,
    flip_a_bit,
    in_manifest,
    our_table,
    outcome,
    verified_answers,
)


@pytest.fixture
def rated(table):
    add_rated_answers(table)
    table.add_thumb(1, 1, at=ago(seconds=5))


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
EDITS = {
    "sweptAt": in_manifest(sweptAt=dict.fromkeys("012", ago(hours=1).isoformat())),
    "segments": in_manifest(segments=2),
    "ownPaths": in_manifest(ownPaths=["variant"]),
    "checksums": in_manifest(checksums={}),
    "a null signature": in_manifest(signature=None),
    "no signature": in_manifest(without=["signature"]),
    "made to look old": in_manifest(without=["signature", "checksums", "pending"]),
}
NOT_OURS_TO_REPLACE = {
    "format version 2": in_manifest(formatVersion=2, sweptAt=None),
    "another table": in_manifest(table="staging"),
}


@pytest.fixture
def live(rated, host):
    """The thumbs' figures with no snapshot."""
    return thumb_figures(Client(SNAPSHOT_URL="", FEEDBACK_ARM_MINIMUM_N="2").fleet().json)


def assert_falls_back(snapshot, status, live):
    report = snapshot.report()
    assert (report["snapshot"]["status"], report["traffic"]) == (status, None)
    assert report["snapshot"]["detail"]
    assert (report["totals"]["thumbs"], arms(report)["m"]["traffic"]) == (7, None)
    assert thumb_figures(report) == live
    return report


def test_it_is_named_and_the_next_sweep_mends_it(live, snapshot, subtests):
    snapshot.make()
    for name, (harm, status) in HARMS.items():
        with subtests.test(name):
            harm(snapshot.folder)
            assert_falls_back(snapshot, status, live)

            snapshot.make()
            assert verified_answers(snapshot) == 6
    assert outcome(snapshot) == ("ok", 6)


def test_a_manifest_edited_by_hand_is_damaged_until_the_functions_next_run(
    rated, snapshot, monkeypatch, subtests
):
    monkeypatch.setattr("response_feedback.snapshot.unsigned.SEGMENTS", 3)
    snapshot.make()
    for name, change in EDITS.items():
        with subtests.test(name):
            change(snapshot.folder)
            with pytest.raises(SnapshotDamaged):  # Before any file is fetched, so also for Athena.
                SnapshotFiles(store_at(str(snapshot.folder))).find(our_table())

            snapshot.run_function()
            assert verified_answers(snapshot) == 6

    EDITS["sweptAt"](snapshot.folder)
    assert outcome(snapshot) == ("damaged", None)


def test_a_manifest_that_is_only_laid_out_anew_is_whole(rated, snapshot):
    snapshot.make()
    (snapshot.folder / MANIFEST).write_text(
        json.dumps(snapshot.manifest(), indent=4, sort_keys=True)
    )
    assert verified_answers(snapshot) == 6


def add_a_stray_file(folder):
    shutil.copy(folder / SEGMENT, folder / "turns/copy.parquet")


@pytest.mark.parametrize("harm", [add_a_stray_file, edit(SEGMENT, lambda data: data[:-20])])
def test_athena_is_refused_a_stray_or_cut_file_until_the_functions_next_run(rated, snapshot, harm):
    files = SnapshotFiles(store_at(str(snapshot.folder)))
    snapshot.make()
    harm(snapshot.folder)

    with pytest.raises(SnapshotDamaged):
        files.check_in_place(files.find(our_table()))

    snapshot.run_function()
    files.check_in_place(files.find(our_table()))


def test_the_key_that_s3s_console_makes_for_a_folder_is_no_stray_file():
    client = boto3.client("s3")
    listed = [{"Key": "ours/turns/", "Size": 0}, {"Key": f"ours/{SEGMENT}", "Size": 7}]
    with Stubber(client) as bucket:
        bucket.add_response("list_objects_v2", {"Contents": listed})
        assert store_at("s3://bucket/ours", lambda: client).sizes_in("turns") == {SEGMENT: 7}


def test_a_stray_file_is_not_counted_and_the_sweep_sets_it_aside(rated, snapshot):
    snapshot.make()
    add_a_stray_file(snapshot.folder)
    stray = (snapshot.folder / SEGMENT).read_bytes()
    assert outcome(snapshot) == ("ok", 6)

    snapshot.make()
    assert (snapshot.folder / "work/turns-copy.parquet").read_bytes() == stray


@pytest.mark.parametrize("cause", NOT_OURS_TO_REPLACE)
def test_a_newer_snapshot_or_another_tables_is_neither_read_nor_replaced(
    live, snapshot, command, cause
):
    snapshot.make()
    NOT_OURS_TO_REPLACE[cause](snapshot.folder)
    before = snapshot.manifest()

    assert cause in assert_falls_back(snapshot, "unavailable", live)["snapshot"]["detail"]
    refused = command("snapshot", "--to", snapshot.folder)
    assert (refused.code, cause in refused.err, snapshot.manifest()) == (1, True, before)


def test_a_stale_one_gives_its_answers_and_says_that_later_ones_were_not_read(
    rated, snapshot, command
):
    with time_machine.travel(ago(hours=37)):
        snapshot.make()

    report = snapshot.report()
    assert (report["snapshot"]["status"], report["totals"]["thumbs"]) == ("stale", 7)
    assert "37 hours ago" in report["snapshot"]["detail"]
    assert (report["traffic"]["answers"], report["traffic"]["asOf"]) == (
        6,
        report["snapshot"]["asOf"],
    )
    assert "could not be read" in report["completeness"]["answers"]["unread"]
    assert "Snapshot stale" in command("report").out
    earlier = snapshot.report(to=str(ago(days=3).date()))
    assert (earlier["snapshot"]["status"], earlier["traffic"]["answers"]) == ("stale", 6)
    assert earlier["completeness"]["answers"]["unread"] is None


def test_a_bucket_that_does_not_answer_leaves_the_live_thumbs(live, snapshot):
    os.environ["SNAPSHOT_URL"] = "s3://no-such-bucket"  # The emulator here is only DynamoDB.
    assert_falls_back(snapshot, "unavailable", live)


def test_one_that_takes_too_long_is_given_up(live, snapshot, monkeypatch):
    snapshot.make()
    monkeypatch.setattr("response_feedback.snapshot.copies.seconds_left", lambda **_: 0)
    assert "too long" in assert_falls_back(snapshot, "unavailable", live)["snapshot"]["detail"]


def test_once_it_is_given_up_there_is_still_time_for_the_live_thumbs(rated, snapshot, monkeypatch):
    snapshot.make()
    seconds = [0]

    def copy_until_it_is_too_late(*_):
        seconds[0] = IN_A_REQUEST.reading_snapshot
        raise SnapshotUnavailable("It took too long.")

    monkeypatch.setattr(SnapshotFiles, "copied", copy_until_it_is_too_late)
    source = source_at(str(snapshot.folder))
    fleet = Fleet(our_table(), minimum_n=2, snapshot=source, stopwatch=lambda: seconds[0])
    report = fleet.report(Question.model_validate({}))
    assert (report.snapshot.status, report.totals.thumbs) == ("unavailable", 7)


def test_files_that_lack_a_newer_column_still_open(rated, snapshot, tmp_path):
    snapshot.make()
    store, narrow = store_at(str(snapshot.folder)), tmp_path / "narrow.parquet"
    key, manifest = read_manifest(store, our_table().name, ago())
    for segment, name in enumerate(manifest.files()):
        rows = duckdb.read_parquet(str(snapshot.folder / name))
        rows.select("* EXCLUDE (app_version)").write_parquet(str(narrow))
        publish_segment(store, key, manifest, segment, narrow.read_bytes(), ago())

    assert snapshot.report()["traffic"]["untracked"]["appVersion"] == 6


BAD_OPTIONS = [
    ("snapshot --to https://example.com/x", "a folder, or s3://"),
    ("snapshot --to s3:/bucket", "a folder, or s3://"),
    ("snapshot --to /dev/null/x", "Not a directory"),
    ("snapshot --to x --read-units 0", "from 1 to"),
    ("report --engine athena", "needs --snapshot s3://"),
]


def test_a_bad_option_names_its_cause(snapshot, command, subtests):
    for line, cause in BAD_OPTIONS:
        with subtests.test(f"{line!r:.60}"):
            refused = command(*line.split())
            assert (refused.code != 0, refused.err.count("\n")) == (True, 1)
            assert cause in refused.err
