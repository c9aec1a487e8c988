"""A snapshot that the second release swept, with that release's own code."""

import os

from benchmarks.scale.figures import less_corrected
from tests.compatibility.comparing import ask, within
from tests.support.client import Client
from tests.support.rows import ago
from tests.support.stamper import run_scheduled

USERS = 8


def add_answers(table):
    for number in range(USERS):
        who = {"user": f"rater-{number}", "session": f"s{number}", "at": ago(days=number + 1)}
        facts = {"modelInfo": {"modelId": "ab"[number % 2]}, "experiment": {"variant": number % 3}}
        table.add_session(who["session"], who["user"])
        table.add_turn(1, 0.1, 0.2, turn="full", **facts, **who)
        table.add_turn(5, 0.4, **facts, **who | {"at": ago(days=number + 1, minutes=-5)})
        table.add_thumb(3, -1 if number % 3 else 1, retryMessageId=4, **who)
        table.add_signal(3, **who)


def figures(report):
    assert report["snapshot"]["status"] == "ok", report["snapshot"]
    traffic = report["traffic"] | {"asOf": None}  # Each sweep moves it.
    return less_corrected(report) | {"window": None, "snapshot": None, "traffic": traffic}


def test_it_gives_the_same_report_today_and_todays_sweep_carries_on_in_it(
    second, host, table, command, tmp_path
):
    os.environ.update(
        SNAPSHOT_URL=str(tmp_path),
        FEEDBACK_DIMENSIONS="variant=experiment.variant",
        FEEDBACK_ARM_MINIMUM_N="2",
    )
    add_answers(table)
    then = figures(ask(second, "use_release.py", "sweep"))
    assert (then["traffic"]["answers"], len(then["arms"]["variant"])) == (2 * USERS, 3)
    assert list((tmp_path / "work").iterdir()), "The release left no segment unfinished."

    assert within(figures(Client().fleet().json), then) == then
    # The segment that was left unfinished, and not a fresh start.
    assert run_scheduled("sweep_table")["segments"] == 1
    assert within(figures(Client().fleet().json), then) == then

    table.add_turn(1, 0.3, user="newcomer", session="new")
    assert command("snapshot", "--to", tmp_path).code == 0
    assert figures(Client().fleet().json)["traffic"]["answers"] == 2 * USERS + 1
