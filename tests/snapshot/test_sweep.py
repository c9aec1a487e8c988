"""The sweep: what it reads, what it keeps, and how it shares the table."""

import itertools
import json
import os
from datetime import timedelta
from decimal import Decimal

import duckdb
import pytest
import time_machine

from response_feedback.errors import TableThrottled, TableUnavailable
from response_feedback.jobs import SWEEP_TABLE
from response_feedback.snapshot.bookmark import read_bookmark
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import SEGMENTS
from response_feedback.snapshot.store import store_at
from tests.support.project import ROOT
from tests.support.rows import ago
from tests.support.wire import ALWAYS, answer, costing, small_pages, throttled

SECRET = "PRIVATE WORDS"
USER = "someone@example.com"


def add_users(table, count=6, turns=2):
    for user, turn in itertools.product(range(count), range(turns)):
        who = {"user": f"{USER}{user}", "session": f"s{user}"}
        table.add_turn(4 * turn + 1, 0.1, 0.2, **who)
        table.add_thumb(4 * turn + 3, -1, retryMessageId=4 * turn + 4, **who)
        table.add_signal(4 * turn + 3, **who)


def for_pages(count):
    """Time for so many pages, and then none."""
    left = iter([780_000] * (count + 1))
    return lambda: next(left, 60_000)


def test_there_is_a_row_for_each_turn_and_for_each_thumb_that_has_none(table, snapshot, wire):
    table.add_turn(1, 0.1, 0.2, turn="full", modelInfo={"modelId": "m"})
    table.add_thumb(3, -1, reason="wrong")
    table.add_turn(5, 0.4)
    table.add_thumb(99)
    before = table.rows()
    wire.reset()

    snapshot.make()

    shown = "kind", "message_id", "cost_usd", "calls", "model", "turn_class", "thumb", "reason"
    assert [tuple(row[name] for name in shown) for row in snapshot.rows()] == [
        ("answer", 3, 0.3, 2, "m", "full", -1, "wrong"),
        ("answer", 5, 0.4, 1, None, None, None, None),
        ("thumb", 99, None, None, None, None, 1, None),
    ]
    assert (set(wire.operations()), table.rows()) == ({"DescribeTable", "Scan", "Query"}, before)


def test_every_file_has_the_format_version_and_the_documented_columns(snapshot):
    snapshot.make()
    files = str(snapshot.folder / "turns/*.parquet")
    versions = duckdb.execute(
        "SELECT decode(value) FROM parquet_kv_metadata(?) WHERE key = 'format_version'", [files]
    )
    assert (versions.fetchall(), snapshot.manifest()["formatVersion"]) == ([("1",)] * 3, 1)


def test_the_documented_query_runs(table, snapshot, monkeypatch):
    table.add_turn(1, 0.25, modelInfo={"modelId": "m"})
    snapshot.make()
    query = (ROOT / "docs/guides/cut-the-bill.md").read_text().split("```sql")[1].split("```")[0]
    monkeypatch.chdir(snapshot.folder)
    ((_, *figures),) = duckdb.sql(query).fetchall()
    assert figures[:3] == ["m", 1, 0.25]


def test_no_file_holds_a_user_id_or_text_even_part_way_through(table, snapshot, wire, logs):
    stray = dict.fromkeys(["title", "displayText", "citations", "reason", "status"], SECRET)
    nested = {"toolCalls": {SECRET: {"errors": 1}}, "compactionEvents": [{"summary": SECRET}]}
    for session in ("s1", SECRET):
        table.add_session(session, USER, **stray)
        table.add_turn(1, 0.1, 0.2, session=session, user=USER, outcome=SECRET, **stray, **nested)
        table.add_thumb(3, session=session, user=USER, **stray)
    wire.inject(small_pages, "Scan", times=ALWAYS)
    seen = [json.dumps(logs()).encode()]

    for _ in range(9):
        snapshot.run_function(for_pages(1))
        seen += [path.read_bytes() for path in snapshot.folder.rglob("*") if path.is_file()]
        store = store_at(str(snapshot.folder))
        if bookmark := read_bookmark(store, Key.kept_in(store)):
            seen.append(f"bookmark {vars(bookmark) | {'after': None}}".encode())

    everything = b"".join(seen).decode("latin-1") + str(snapshot.rows()) + json.dumps(logs())
    assert ("bookmark {" in everything, len(snapshot.rows())) == (True, 2)
    assert USER not in everything
    assert SECRET not in everything


def test_a_rater_is_the_same_in_each_sweep_and_differs_under_another_key(table, snapshot):
    table.add_thumb()

    def rater():
        snapshot.make()
        return snapshot.rows()[0]["rater"]

    first, second = rater(), rater()
    (snapshot.folder / "private/key").unlink()
    assert first == second != rater()


def test_odd_rows_cost_no_segment(table, snapshot):
    table.add_cost(Decimal("1e37"), cost=0.1)
    table.add_cost(-3, cost=0.1, session="s2", GSI_SK="C#0001-01-01T00:00:00+14:00")
    facts = {"answeredAt": ago(days=1).isoformat(), "calls": Decimal("1e37"), "version": 2}
    table.add_thumb(session="s3", turnFacts=facts)
    table.add_thumb(session="s4", updatedAt="soon")
    table.add({"PK": "USER#user-1", "SK": "C#"})
    table.add({"PK": "USER#user-1", "SK": "SETTINGS"})
    table.add({"PK": "PROJECT#1", "SK": "C#2026", "cost": 5})
    snapshot.make()
    report = snapshot.report()
    assert (report["traffic"]["answers"], report["totals"]["thumbs"]) == (1, 1)


def test_a_segment_is_continued_over_runs_and_replaced_only_when_whole(table, snapshot, wire):
    add_users(table)
    snapshot.make()
    whole = snapshot.rows()
    wire.inject(small_pages, "Scan", times=ALWAYS)
    swept = rows_read = runs = 0

    while swept < 3:
        result = snapshot.run_function(for_pages(3))
        swept, rows_read, runs = swept + result["segments"], rows_read + result["rows"], runs + 1
        assert snapshot.rows() == whole

    assert (runs > 6, rows_read) == (True, len(table.rows()))
    assert [path.name for path in (snapshot.folder / "work").iterdir()] == ["recent"]


def test_finished_users_leave_memory_in_parts(table, snapshot, wire, monkeypatch):
    add_users(table)
    snapshot.make()
    whole, parts = snapshot.rows(), set()
    monkeypatch.setattr("response_feedback.snapshot.segment.ROWS_IN_A_PART", 2)
    wire.inject(small_pages, "Scan", times=ALWAYS)
    wire.on_landed = lambda *_: parts.update(snapshot.folder.glob("work/*.part"))

    snapshot.make()

    assert (len(parts) > 1, snapshot.rows()) == (True, whole)


@pytest.mark.parametrize("lost", [None, "work/bookmark"])
def test_an_interrupted_command_goes_on_from_where_it_was(table, snapshot, wire, command, lost):
    add_users(table)

    def interrupt(call):
        raise KeyboardInterrupt

    wire.inject(small_pages, "Scan", times=13)
    wire.inject(interrupt, "Scan")
    assert command("snapshot", "--to", snapshot.folder).code == 130
    assert snapshot.report()["snapshot"]["status"] == "partial"
    if lost:
        (snapshot.folder / lost).write_bytes(b"nonsense")

    rest = snapshot.make()["rowsRead"]

    assert rest > 48 - 26 if lost else rest == 48 - 26
    assert snapshot.report()["traffic"]["answers"] == 12
    assert snapshot.make()["rowsRead"] == 48


@pytest.mark.parametrize("since", ["the segment was swept", "a dimension was added"])
def test_a_bookmark_that_is_out_of_date_is_discarded(table, snapshot, wire, since):
    add_users(table)
    snapshot.make()
    wire.inject(small_pages, "Scan", times=1)
    snapshot.run_function(for_pages(1))
    bookmark = (snapshot.folder / "work/bookmark").read_bytes()
    if since == "a dimension was added":
        os.environ["FEEDBACK_DIMENSIONS"] = "variant=variant"
        wire.inject(small_pages, "Scan", times=1)
        snapshot.run_function(for_pages(1))
    else:
        snapshot.make()
    (snapshot.folder / "work/bookmark").write_bytes(bookmark)
    wire.reset()

    snapshot.run_function()

    assert "ExclusiveStartKey" not in wire.made("Scan")[0]


def test_the_first_run_fills_it_and_later_runs_take_one_segment_each_in_turn(snapshot, wire):
    def segments_swept():
        wire.reset()
        snapshot.run_function()
        return [scan["Segment"] for scan in wire.made("Scan")]

    assert [segments_swept() for _ in range(5)] == [[0, 1, 2], [0], [1], [2], [0]]
    with time_machine.travel(ago(hours=-25)):
        assert segments_swept() == [1, 2, 0]
    assert SEGMENTS * SWEEP_TABLE.every == timedelta(days=1)


def test_it_keeps_to_its_budget_and_says_what_it_spent(snapshot, wire, pauses, command):
    wire.inject(costing(100), "Scan", times=ALWAYS)

    done = command("snapshot", "--to", snapshot.folder, "--read-units", 20)

    assert sum(pauses) == pytest.approx(2 * 100 / 20, abs=0.1)
    assert {scan["Limit"] for scan in wire.made("Scan")} == {80}
    assert ("300.0 read units" in done.out, "read units: 300" in done.err) == (True, True)


def test_the_function_does_not_wait_for_its_budget_past_its_time(snapshot, wire, pauses):
    os.environ["SWEEP_READ_UNITS_PER_SECOND"] = "1"
    wire.inject(costing(128), "Scan", times=ALWAYS)
    assert snapshot.run_function(lambda: 200_000)["segments"] == 1
    assert sum(pauses) < 1


def test_it_backs_off_when_throttled_and_keeps_what_it_has_read(table, snapshot, wire, pauses):
    add_users(table)
    wire.inject(small_pages, "Scan", times=2)
    wire.inject(throttled, "Scan", times=ALWAYS)
    with pytest.raises(TableThrottled):
        snapshot.run_function()
    assert [pause for pause in pauses if pause >= 1] == [1, 2, 4, 8, 16]

    wire.reset()
    assert snapshot.run_function() == {"segments": 3, "rows": 48 - 4}


def test_a_scan_that_scatters_a_users_rows_is_refused(snapshot, wire):
    items = [{"PK": {"S": f"USER#{user}"}, "SK": {"S": "S#1"}} for user in "aba"]
    wire.inject(lambda call: answer(200, {"Items": items}), "Scan")
    with pytest.raises(TableUnavailable, match="together"):
        snapshot.run_function()


def test_each_run_reports_the_snapshots_age_even_if_it_fails(snapshot, wire, capfd):
    with time_machine.travel(ago(hours=40, minutes=5)):
        snapshot.make()
    os.environ.pop("POWERTOOLS_METRICS_DISABLED", None)
    wire.inject(throttled, "Scan", times=ALWAYS)
    with pytest.raises(TableThrottled):
        snapshot.run_function()
    assert '"SnapshotAgeHours":[40.0]' in capfd.readouterr().out


@pytest.mark.parametrize(("counters", "drifted"), [("true", ["high", "none"]), ("false", [])])
def test_it_logs_and_counts_sessions_whose_counters_have_drifted(
    table, snapshot, logs, capfd, counters, drifted
):
    os.environ["COST_DIAGNOSTICS_ENABLED"] = counters
    for session, ups in {"right": 1, "high": 2, "none": None, "busy": 0}.items():
        table.add_session(session, thumbsUp=ups)
        table.add_thumb(session=session, at=ago(seconds=0 if session == "busy" else 600))
    table.add_session("unrated")

    snapshot.run_function()

    assert sorted(name for line in logs() for name in line.get("ids", ())) == drifted
    assert ('"DriftedSessions":[2.0]' in capfd.readouterr().out) == bool(drifted)
