"""An erasure reaches the recorder's answers wherever the snapshot holds them."""

import pytest

from tests.snapshot.app import App
from tests.support.own_table import make_ours
from tests.support.rows import ago

USERS = [f"u{number}" for number in range(6)]


@pytest.fixture
def app(table, snapshot, clock):
    make_ours(table)  # So an erased user has no row left by which a sweep could find them.
    snapshot.make()
    return App(table, snapshot, clock)


def answer_for_each(app, message):
    for user in USERS:
        app.answer(user, f"chat-of-{user}", message)
        app.answer(user, f"headless-{user}", message)


def test_it_leaves_the_segment_and_the_recent_file_in_the_run_that_sweeps_its_user(
    app, table, snapshot, command
):
    answer_for_each(app, 1)
    app.wait(hours=2)
    snapshot.make()
    answer_for_each(app, "in-the-files-rows")
    for user in USERS:
        table.add_thumb("in-the-files-rows", user=user, session=f"chat-of-{user}", at=ago())
    app.settle()
    answer_for_each(app, 3)
    app.wait(minutes=10)
    app.refresh()
    assert app.spend() == (36, 9)
    for user in USERS[1:]:
        assert command("erase", "--user", user, "--apply").code == 0

    left = []
    for _ in snapshot.manifest()["sweptAt"]:
        snapshot.run_function()
        left.append(len({row["rater"] for row in snapshot.rows()}))
        (answers, _), thumbs = app.spend_and_thumbs()
        assert (answers, thumbs) == (6 * left[-1], (left[-1], 0))
    assert len(USERS) > left[0] > left[-1] == 1
    assert (app.kinds_in_file(), b"chat-of-u1" in app.decrypted()) == ([], False)


def test_an_answer_that_was_given_after_the_sweep_began_is_not_taken_for_erased(
    app, snapshot, wire
):
    answer_for_each(app, 1)
    app.wait(minutes=10)

    def answer_meanwhile(call):
        page = call.send()
        answer_for_each(app, 2)
        app.settle()
        return page

    wire.inject(answer_meanwhile, "Scan")
    snapshot.run_function()
    assert app.spend() == (24, 6)


def test_the_command_removes_even_a_user_whom_no_sweep_has_seen(app, snapshot, command):
    app.answer("new", "chat-of-new")
    app.wait(minutes=10)
    app.refresh()
    assert b"chat-of-new" in app.decrypted()
    command("erase", "--user=new", "--apply")
    snapshot.make()
    assert (b"chat-of-new" in app.decrypted(), snapshot.rows()) == (False, [])
