"""What was written since the sweep comes from one small file and the time index, and counts once.

After its first sweep, a test here refreshes only that file, so that no segment can do its work.
"""

import duckdb
import pytest

from response_feedback.recorder import ModelCall, TableUnavailable
from response_feedback.snapshot.key import Key
from tests.support.responses import anthropic
from tests.support.rows import ago
from tests.support.snapshots import flip_a_bit
from tests.support.wire import ALWAYS, denied


def add_a_busy_day(app, snapshot, table):
    """Its answers end up in the segments, the file's rows, its last hour, and the index alone."""
    for stretch in range(4):
        for number in range(3):
            who = {"user": f"u{number}", "session": f"s{stretch}-{number}"}
            message = "msg_1" if number else 3
            outcome = "error" if number == stretch else None
            app.answer(*who.values(), message, model="ab"[number % 2], outcome=outcome)
            if number:
                table.add_thumb(message, number % 2 or -1, at=ago(), **who)
        app.answer("robot", f"headless-{stretch}", 1, usd=0.5)
        app.wait(minutes=10)
        if stretch == 0:
            snapshot.make()
        elif stretch == 1:
            app.settle()
        elif stretch == 2:
            app.refresh()
        app.wait(minutes=10)


def test_the_figures_are_the_same_without_the_file_without_a_snapshot_and_after_a_sweep(
    app, snapshot, table
):
    add_a_busy_day(app, snapshot, table)
    figures = app.figures()
    assert {"answer", "thumb"} == set(app.kinds_in_file())
    assert (figures["traffic"]["answers"], figures["traffic"]["totalUsd"]) == (16, 5)
    assert (figures["totals"]["up"], figures["totals"]["down"]) == (4, 4)

    app.file.unlink()
    assert app.figures() == figures
    assert app.figures(SNAPSHOT_URL="") == figures
    snapshot.make()
    assert app.figures() == figures
    app.wait(hours=2)
    snapshot.make()
    assert (app.kinds_in_file(), app.figures()) == ([], figures)


def test_a_backlog_of_many_hours_is_taken_in_whole(app):
    for hour in range(8):
        app.answer("user-1", "s1", hour)
        app.wait(hours=1)
    app.settle()
    assert (app.kinds_in_file(), app.spend()) == (["answer"] * 8, (8, 2))


@pytest.mark.parametrize("minutes", [50, 80], ids="open for {} minutes".format)
def test_an_answer_that_closes_late_counts_once_with_its_cost(app, table, minutes):
    with app.block() as block:
        while not table.rows("C#"):  # The block does not wait for the write of its start.
            pass
        app.wait(minutes=1)
        app.answer(part="helper", usd=0.125)
        app.wait(minutes=1)
        app.answer("another", "s2")
        app.wait(minutes=minutes)
        app.refresh()
        assert app.spend() == (2, 0.375)
        app.wait(minutes=20)
        block.add(anthropic(), cost_usd=0.5)

    assert app.spend() == (2, 0.875)
    app.settle()
    assert (app.kinds_in_file(), app.spend()) == (["answer"] * 2, (2, 0.875))


def test_an_answer_that_is_recorded_again_replaces_the_files(app):
    ids = {"user_id": "user-1", "session_id": "s1", "message_id": 3}
    app.recorder.record_answer(**ids, calls=[ModelCall("m", None, 0.25)])
    app.settle()
    assert app.kinds_in_file() == ["answer"]
    app.recorder.record_answer(**ids, calls=[ModelCall("m", None, 0.5)])
    assert app.spend() == (1, 0.5)
    app.settle()
    assert app.spend() == (1, 0.5)


@pytest.mark.parametrize("first_attempt", ["in the last hour", "in the file", "in a segment"])
def test_each_attempt_at_a_regenerated_answer_counts_once(app, snapshot, first_attempt):
    app.answer()
    app.wait(minutes=10)
    app.api.put(-1)
    app.wait(minutes=10)
    {"in the file": app.settle, "in a segment": snapshot.make}.get(first_attempt, app.refresh)()
    app.answer(usd=0.5, model="other")

    figures = app.figures()
    traffic = figures["traffic"]
    assert (traffic["answers"], traffic["totalUsd"], traffic["ratedShare"]["value"]) == (
        2,
        0.75,
        0.5,
    )
    app.settle()
    assert app.figures() == figures


def test_an_answer_that_was_swept_before_its_other_block_counts_once(app, snapshot):
    app.answer("helped-after", "s1", usd=0.25)
    app.answer("helped-before", "s2", part="helper", usd=1)
    snapshot.make()
    app.wait(seconds=5)
    app.answer("helped-after", "s1", part="helper", usd=0.5)
    app.answer("helped-before", "s2", usd=2)
    app.wait(minutes=10)

    assert app.spend() == (2, 3.75)
    app.settle()
    assert app.spend() == (2, 3.75)


@pytest.mark.parametrize("minutes", [5, 70], ids="after {} minutes".format)
def test_a_late_helper_adds_its_cost_and_no_answer(app, snapshot, minutes):
    app.answer()
    app.wait(minutes=1)
    app.answer("another", "s2")
    app.wait(minutes=minutes)
    app.refresh()
    app.answer(part="judge", usd=0.5)
    app.wait(minutes=10)

    assert app.spend() == (2, 1)
    assert app.spend(with_snapshot=False)[0] == 2
    app.settle()
    assert app.spend() == (2, 1)
    snapshot.make()
    assert app.spend() == (2, 1)


@pytest.fixture
def rated(app):
    """A down of user-1's that only the file has."""
    app.answer()
    app.api.put(-1, reason="wrong")
    app.settle()
    assert app.kinds_in_file() == ["answer", "thumb"]


def test_a_thumb_that_is_flipped_later_counts_once_as_it_is_now(app, rated):
    app.api.put(1)
    assert app.thumbs() == (1, 0)
    app.settle()
    assert (app.kinds_in_file(), app.thumbs()) == (["answer", "thumb"], (1, 0))


def test_a_thumb_that_is_withdrawn_within_an_hour_never_enters_the_file(app):
    app.answer()
    app.api.put(-1)
    app.wait(minutes=50)
    app.refresh()
    app.api.delete()
    assert app.thumbs() == (0, 0)
    app.settle()
    assert app.kinds_in_file() == ["answer"]


def test_a_withdrawn_thumb_leaves_in_the_run_that_sweeps_its_user(app, table, snapshot):
    users, thumbs = [f"u{number}" for number in range(9)], []
    for user in users:
        app.answer(user, user)
        thumbs.append(table.add_thumb(3, -1, user=user, session=user, at=ago()))
    app.settle()
    assert app.kinds_in_file().count("thumb") == len(users)
    for thumb in thumbs:
        table.remove(thumb)  # This is all that a withdrawal leaves to be seen.

    left = []
    for _ in snapshot.manifest()["sweptAt"]:
        assert snapshot.run_function()["segments"] == 1
        left.append(len(users) - len(snapshot.rows()))
        assert (app.kinds_in_file().count("thumb"), app.thumbs()) == (left[-1], (0, left[-1]))
    assert len(users) > left[0] > left[-1] == 0


def test_the_file_holds_no_user_id_and_no_text(app, table):
    def add(message):
        app.answer("SECRET-user", "chat", message)
        app.answer("SECRET-user", "api-converse-SECRET-user", message)
        table.add_thumb(message, user="SECRET-user", session="chat", at=ago(), comment="SECRET")
        for row in table.rows("C#"):
            table.add(row | {"displayText": "SECRET"})

    add(1)
    app.settle()
    add(2)
    app.refresh()

    assert app.kinds_in_file() == ["answer", "answer", "thumb"]
    rows = duckdb.read_parquet(str(app.file.parents[2] / "recent.parquet")).fetchall()
    in_the_clear = app.decrypted().partition(b"\n")[0].decode()
    for held in (str(rows), in_the_clear):
        assert ("chat" in held, "SECRET" in held) == (True, False)
    assert b"chat" not in app.file.read_bytes()


HARMS = {
    "a flipped bit": lambda file, app: flip_a_bit(file),
    "cut short": lambda file, app: file[:-40],
    "empty": lambda file, app: b"",
    "another snapshot's": lambda file, app: Key(b"other").cipher("recent").encrypt(app.decrypted()),
}


def test_a_file_that_is_not_whole_and_ours_is_ignored_and_replaced(app, table, rated, subtests):
    table.remove(*table.rows("F#"))  # Now only a reader of the file could count it.
    whole = app.file.read_bytes()
    assert app.thumbs() == (0, 1)

    for name, harm in HARMS.items():
        with subtests.test(name):
            app.file.write_bytes(whole)
            app.file.write_bytes(harm(whole, app))
            assert app.spend_and_thumbs() == ((1, 0.25), (0, 0))
            app.refresh()
            assert app.kinds_in_file() == ["answer"]


def test_an_older_file_that_is_put_back_loses_nothing(app, snapshot, rated):
    older = app.file.read_bytes()
    for message in (5, 7):
        app.answer("user-1", "s1", message)
        app.wait(hours=2)
        snapshot.make()
    app.file.write_bytes(older)
    assert app.spend_and_thumbs() == ((3, 0.75), (0, 1))


def test_a_refresh_that_fails_loses_nothing(app, wire, rated):
    app.answer("user-1", "s1", 5)
    wire.inject(denied, "Query", times=ALWAYS)
    with pytest.raises(TableUnavailable, match="AccessDenied"):
        app.settle()
    wire.reset()
    assert app.spend() == (2, 0.5)
    app.refresh()
    assert app.kinds_in_file() == ["answer", "answer", "thumb"]


def test_a_reader_and_a_refresh_ask_the_table_only_for_new_answers(app, wire):
    for message in range(12):
        app.answer("user-1", "s1", message)
        app.wait(minutes=10)
    app.refresh()
    app.answer("user-1", "s1", 99)
    read = []
    wire.on_landed = lambda call, answer: read.extend(answer.get("Items", ()))

    assert (app.spend(), len(read)) == ((13, 3.25), 1)
    app.refresh()
    assert len(read) == 2
    app.file.unlink()
    assert (app.spend(), len(read)) == ((13, 3.25), 2 + 13)
