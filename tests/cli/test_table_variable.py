"""Which table a command, or a recorder, works on."""

import os

import pytest

from response_feedback.recorder import InvalidInput, Recorder

OURS, HOSTS = "FEEDBACK_TABLE", "DYNAMODB_SESSIONS_METADATA_TABLE_NAME"
ERASE = ("erase", "--user=user-1", "--apply")


@pytest.fixture(autouse=True)
def _one_thumb_and_no_variable(table):
    table.add_thumb()
    for variable in (OURS, HOSTS):
        os.environ.pop(variable, None)


@pytest.mark.parametrize("variables", [[OURS], [HOSTS], [OURS, HOSTS]], ids=" and ".join)
def test_either_variable_names_the_table(command, table, variables):
    os.environ.update({OURS: " ", HOSTS: ""}, **dict.fromkeys(variables, f"{table.resource.name} "))
    Recorder().record_answer(user_id="user-1", session_id="s1", message_id=3, calls=[])
    assert f"In {table.resource.name}, rows erased: 2." in command(*ERASE).out


@pytest.mark.parametrize("arguments", [ERASE, ["watch"], ["serve", "--create-table"]], ids=str)
def test_two_that_differ_stop_a_command_before_any_call(command, table, wire, arguments):
    os.environ.update({OURS: table.resource.name, HOSTS: "another"})
    refused = command(*arguments)
    assert f"{OURS} is {table.resource.name}, but {HOSTS} is another." in refused.err
    assert (refused.code != 0, wire.calls) == (True, [])


def test_two_that_differ_stop_a_recorder_that_is_given_no_table(table):
    os.environ.update({OURS: "one", HOSTS: "another"})
    with pytest.raises(InvalidInput, match=f"{OURS} is one, but {HOSTS} is another"):
        Recorder()
    Recorder(table.resource.name).delete_session(user_id="user-1", session_id="s1")
    assert table.session()["deleted"]


def test_the_flag_outranks_both(command, table):
    os.environ.update({OURS: "one", HOSTS: "another"})
    for arguments in (["report"], ["rollout", "list"], ERASE):
        assert command(*arguments, "--table", table.resource.name).code == 0
    assert table.rows() == []


@pytest.mark.parametrize("arguments", [ERASE, ["watch"]], ids=str)
def test_with_none_it_says_what_to_set(command, arguments):
    refused = command(*arguments)
    assert (refused.code, f"--table: give it, or set {OURS}" in refused.err) == (2, True)
