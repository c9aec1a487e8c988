import socket

import pytest

TABLE_COMMANDS = [
    ["report"],
    ["export"],
    ["doctor"],
    ["backfill"],
    ["reconcile"],
    ["erase", "--user=u"],
]


def assert_one_line(result, cause):
    assert result.code != 0
    assert cause in result.err.splitlines()[-1]
    assert "Traceback" not in result.err


@pytest.mark.parametrize("arguments", TABLE_COMMANDS, ids=lambda arguments: arguments[0])
def test_every_command_fails_with_one_plain_line(command, monkeypatch, arguments):
    missing = "Problems found" if arguments == ["doctor"] else "ResourceNotFound"
    assert_one_line(command(*arguments, "--table=missing"), missing)
    assert_one_line(command(*arguments, "--profile=nobody"), "nobody")
    assert_one_line(command(*arguments, "--endpoint-url=nonsense"), "Invalid endpoint")
    monkeypatch.delenv("DYNAMODB_SESSIONS_METADATA_TABLE_NAME")
    assert_one_line(command(*arguments), "--table")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["report", "--from=01/02/2026"], "either of two days"),
        (["report", "--html", "no/such/folder.html"], "The folder no/such does not exist"),
        (["export", "--json", "--format=csv"], "not both"),
        (["erase", "--user", " "], "must not be empty"),
        (["erase", "--user=u", "--session="], "1 to 128"),
        (["reconcile", "--session=missing"], "Session not found"),
        (["doctor", "--url=chat.example.com"], "https://"),
        (["serve", "--port=70000"], "65535"),
    ],
)
def test_bad_input_names_its_cause(command, arguments, cause):
    assert_one_line(command(*arguments), cause)


def test_serve_names_a_bad_setting(command, monkeypatch):
    monkeypatch.setenv("HOST_API_URL", "http://chat.example.com")
    assert_one_line(command("serve"), "HOST_API_URL: must start with https://")


def test_serve_says_when_its_port_is_taken(command):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert_one_line(command("serve", "--port", taken.getsockname()[1]), "already in use")
