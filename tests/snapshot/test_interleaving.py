"""Whatever overlaps with a sweep, a reader gets a whole snapshot or is told that it is damaged."""

import os

import pytest

from response_feedback.errors import SnapshotDamaged, SnapshotUnavailable
from response_feedback.snapshot.reading import SnapshotFiles
from response_feedback.snapshot.store import store_at
from response_feedback.snapshot.sweep import Sweep
from response_feedback.table.pacing import ReadBudget
from tests.support.snapshots import (
    MANIFEST,
    SEGMENT,
    add_rated_answers,
    before_writing,
    edit,
    flip_a_bit,
    our_table,
    outcome,
    verified_answers,
)
from tests.support.wire import ALWAYS, Crash, small_pages


def a_sweep(snapshot):
    return Sweep(our_table(), store_at(str(snapshot.folder)), ReadBudget(1e6), counters_on=False)


def die():
    raise Crash


@pytest.fixture(autouse=True)
def _rated(table):
    add_rated_answers(table)


def test_two_first_sweeps_that_each_make_a_key_leave_it_damaged(snapshot, monkeypatch):
    others = []
    before_writing(monkeypatch, "private/key", lambda: others.append(a_sweep(snapshot)))
    a_sweep(snapshot).refresh_all()
    others[0].refresh_all()

    assert outcome(snapshot) == ("damaged", None)
    snapshot.run_function()
    assert verified_answers(snapshot) == 6


def test_a_file_that_another_sweep_replaced_is_not_taken_for_this_ones(
    table, snapshot, monkeypatch
):
    def another_sweep():
        add_rated_answers(table, range(6, 18))
        other.refresh_all()

    snapshot.make()
    other = a_sweep(snapshot)
    before_writing(monkeypatch, "turns/segment-02", another_sweep)
    a_sweep(snapshot).refresh_all()

    assert outcome(snapshot) == ("damaged", None)
    snapshot.make()
    assert verified_answers(snapshot) == 18


def test_a_sweep_whose_parts_another_has_taken_publishes_no_short_file(snapshot, wire, monkeypatch):
    monkeypatch.setattr("response_feedback.snapshot.segment.ROWS_IN_A_PART", 1)

    def another_sweep_once_there_is_a_part(call):
        if any(snapshot.folder.glob("work/*.part")):
            wire.reset()
            a_sweep(snapshot).refresh_all()
        return small_pages(call)

    wire.inject(another_sweep_once_there_is_a_part, "Scan", times=ALWAYS)
    with pytest.raises(SnapshotUnavailable, match="one sweep at a time"):
        a_sweep(snapshot).refresh_all()

    assert verified_answers(snapshot) == 6


def test_sweeps_that_die_between_their_writes_leave_it_whole(table, snapshot, monkeypatch):
    snapshot.make()
    add_rated_answers(table, range(6, 12))
    before_writing(monkeypatch, MANIFEST, die, skipping=1)  # The file is written.
    with pytest.raises(Crash):
        a_sweep(snapshot).refresh_due()
    assert outcome(snapshot)[0] == "ok"

    add_rated_answers(table, range(12, 18))
    before_writing(monkeypatch, "turns/", die)  # The file is still the first crash's.
    with pytest.raises(Crash):
        a_sweep(snapshot).refresh_due()
    assert outcome(snapshot)[0] == "ok"


def test_a_command_that_goes_on_also_mends_what_it_had_swept(snapshot, monkeypatch):
    before_writing(monkeypatch, "turns/segment-02", die)
    with pytest.raises(Crash):
        a_sweep(snapshot).refresh_all()
    edit(SEGMENT, flip_a_bit)(snapshot.folder)

    snapshot.make()

    assert verified_answers(snapshot) == 6


def test_a_sweep_after_a_reader_has_found_the_snapshot_does_no_damage(table, snapshot):
    snapshot.make()
    files = SnapshotFiles(store_at(str(snapshot.folder)))
    found = files.find(our_table())
    add_rated_answers(table, range(6, 12))
    snapshot.make()

    files.check_in_place(found)
    with files.copied(found) as paths:
        assert paths[1].read_bytes() == (snapshot.folder / SEGMENT).read_bytes()


@pytest.mark.parametrize("lacking", ["recent rows", "the key", "an own dimension"])
def test_a_reader_refuses_files_that_hold_less_than_the_snapshot_it_found(table, snapshot, lacking):
    os.environ["FEEDBACK_DIMENSIONS"] = "variant=variant"
    snapshot.make()
    earlier = {path: path.read_bytes() for path in snapshot.folder.rglob("*.*")}
    add_rated_answers(table, range(6, 12))
    snapshot.make()
    files = SnapshotFiles(store_at(str(snapshot.folder)))
    found = files.find(our_table())

    if lacking == "recent rows":
        for path, data in earlier.items():
            path.write_bytes(data)
    elif lacking == "the key":
        (snapshot.folder / "private/key").unlink()
        snapshot.make()
    else:
        add_rated_answers(table, [12])
        del os.environ["FEEDBACK_DIMENSIONS"]
        snapshot.make()

    with pytest.raises(SnapshotDamaged), files.copied(found):
        pass
