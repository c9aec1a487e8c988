"""The generated pages are kept short, and still leave nothing out."""

import re

from response_feedback.jobs import ROUTES, SIGNED_ROUTES
from response_feedback_cli.main import build_parser
from scripts.commands import leaf_commands
from tests.support.project import ROOT

COMMANDS = (ROOT / "docs/reference/commands.md").read_text()


def test_every_command_and_flag_is_listed():
    headings = re.findall(r"^\*\*(.+):\*\* \w", COMMANDS, re.MULTILINE)
    commands = dict(leaf_commands(build_parser()))
    assert ", ".join(headings).split(", ") == list(commands)

    flags = {flag for one in commands.values() for flag in one._option_string_actions}
    assert set(re.findall(r"`(--[a-z-]+)`", COMMANDS)) == flags - {"-h", "--help"}


def test_every_route_is_listed_once():
    page = (ROOT / "docs/reference/routes.md").read_text()
    listed = re.findall(r"^- `(.+?)`", page, re.MULTILINE)
    assert sorted(listed) == sorted(one.key for one in (*ROUTES, *SIGNED_ROUTES))


def test_no_help_text_speaks_of_a_host_that_most_apps_lack():
    for name, parser in leaf_commands(build_parser()):
        assert not re.search(r"\b(the|a|stand-in)\s+host\b", parser.format_help()), name
