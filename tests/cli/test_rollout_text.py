"""What the commands say of a rollout, and the flags that change one."""

import re
import sys
from datetime import timedelta
from itertools import count

import pytest

from response_feedback.rollouts.store import Store
from response_feedback_cli.demo.host_rows import write_rows
from tests.support.marked_rows import marked_row
from tests.support.rows import ago
from tests.support.snapshots import our_table

FOLLOWED = "--dimension=model", "--control=old", "--candidate=new"
USD = {"large": 0.03, "small": 0.01}
_users = count()


@pytest.fixture
def store(table):
    return Store(our_table().beside(table.state.name))


@pytest.fixture
def rollout(command):
    def run(action, *flags):
        return command("rollout", action, *["trial"] * (action not in ("check", "list")), *flags)

    return run


@pytest.fixture
def answers(table, store):
    """So many on each side, each by a new user."""

    def add(n, *, failing=False, candidate="small"):
        run, rows = store.get("trial").run, []
        sides = {"control": ("large", "large"), "candidate": (candidate, "small")}
        for arm, (label, model) in sides.items():
            for user in (f"user-{next(_users)}" for _ in range(n)):
                mark = run.mark_for(user, ago(seconds=0), ("large", candidate))
                mark = mark if mark.arm == "untested" else mark._replace(arm=arm, label=label)
                usd = None if failing and arm == "candidate" else USD[model]
                rows.append(marked_row(user, user, ago(seconds=0), model, usd, [mark]))
        write_rows(table.resource, rows)

    return add


@pytest.fixture
def in_holdout(rollout, answers, store, clock):
    rollout("start", "--stages=50%")
    answers(6)
    rollout("check")
    clock.shift(timedelta(minutes=1))

    def kept(run):
        tested = run.with_tested(store.checked(run).check.tested)
        return tested.changed("kept", "noWorse", "step", ago(seconds=0))

    store.update(store.get("trial"), kept)
    clock.shift(timedelta(minutes=1))


def test_start_says_all_of_its_terms_as_they_were_typed(rollout):
    flags = "--holdout=5%", "--max-duration=2x", "--max-cost=off", "--max-days=30d"
    started = rollout("start", *flags).out
    for shown in (started, rollout("status", "--verbose").out):
        assert "duration up to 2x control's; no limit on cost" in shown
        assert "a holdout of 5% for 14 days" in shown
    assert rollout("status", "--json").json()["terms"]["maxDays"] == 30


@pytest.mark.parametrize(
    ("name", "takes"), [("report", True), ("decide", True), ("export", False), ("watch", False)]
)
def test_only_a_command_that_gives_a_verdict_offers_the_limits(command, name, takes):
    offered = command(name, "--help").out
    assert ("--max-cost" in offered, "--max-duration" in offered) == (takes, takes)


def test_a_breach_names_both_sides_and_is_kept_only_by_force(rollout, answers):
    rollout("start", "--stages=50%")
    answers(40, failing=True)
    checked = rollout("check").out
    assert checked.startswith("trial: small was rolled back.\n  100% of 40 answers failed")
    assert "everyone gets large" in checked
    assert re.search(r"status +small +large.*\nFailed +breached", rollout("status").out)
    assert re.search(r"trial +small was rolled back", rollout("list").out)

    refused = rollout("keep")
    assert (refused.code, "breached a guardrail" in refused.err) == (1, True)
    assert "small was kept by hand" in rollout("keep", "--force").out


def test_a_kept_name_starts_again_only_by_force_and_its_last_run_stays(rollout):
    rollout("start")
    rollout("keep")
    assert "--force" in rollout("start").err
    assert "This is run 2" in rollout("start", "--force").out
    verbose = rollout("status", "--verbose").out
    assert re.search(r"earlier run .*\n1 +kept .* by hand", verbose)

    earlier = rollout("status", "--run=1")
    assert (earlier.code, "In run 1, the candidate was kept" in earlier.out) == (0, True)
    assert "everyone gets" not in earlier.out
    assert "has no run 3" in rollout("status", "--run=3").err
    assert rollout("status", "--run=0").code == 2


def test_a_followed_rollout_only_should_be_rolled_back(rollout):
    rollout("start", *FOLLOWED)
    for shown in (rollout("rollback").out, rollout("status").out, rollout("list").out):
        assert "should be rolled back" in shown
        assert not re.search("(?<!should be )rolled ?back|is should", shown, re.IGNORECASE)


def test_a_lapse_shows_wherever_a_rollout_does(command, rollout, clock):
    rollout("start")
    clock.shift(timedelta(hours=3))
    for shown in (rollout("status").out, rollout("list").out, command("doctor").out):
        assert "The candidate cannot be judged" in shown
        assert "Trying" not in shown
    assert "Waiting for answers" in rollout("check").out


def test_nothing_says_that_everyone_has_moved_during_a_holdout(
    command, rollout, answers, in_holdout
):
    answers(4)
    shown = [rollout(action).out for action in ("check", "status", "list")]
    for one in (*shown, command("doctor").out):
        assert "10% of users stay on large until" in one
        assert "everyone" not in one.lower()
        assert not re.search("kept +100%", one)
    verbose = rollout("status", "--verbose").out
    assert re.search(r"Its holdout of 10%.*?\(n=4\).*Its trial.*\(n=6\)", verbose, re.DOTALL)


def test_harm_in_a_holdout_is_shown_in_place_of_the_trials_verdict(rollout, answers, in_holdout):
    answers(40, failing=True)
    for action in ("check", "status", "list"):
        shown = rollout(action).out
        assert "After it was kept, 100% of 40 answers failed" in shown
        assert not re.search(r'Keep "|Wait\.', shown)


def test_an_untested_candidate_is_warned_of_everywhere(command, rollout, answers, in_holdout):
    answers(5, candidate="tiny")
    shown = [rollout(action).out for action in ("check", "status", "list")]
    for one in (*shown, command("doctor").out):
        assert "The app has offered tiny as the candidate, but this run tested small" in one


def test_tables_fit_a_narrow_terminal_and_say_what_is_not_tracked(
    command, rollout, answers, monkeypatch
):
    rollout("start", "--stages=50%")
    answers(20)
    rollout("check")
    monkeypatch.setenv("COLUMNS", "60")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    report, status = command("report", "--verbose").out, rollout("status").out
    figures = [line for line in (report + status).splitlines() if "   " in line]
    assert max(map(len, figures)) <= 60
    assert "0.33x (" in status
    words = " ".join(report.split())
    assert re.search(r"Guardrails that are not tracked: [^.]*regenerated", words)
    assert not any("regenerated" in line for line in figures)


def test_a_finding_has_its_guardrails_and_its_limit_in_text_and_in_markdown(
    command, rollout, answers
):
    rollout("start", "--stages=50%")
    answers(20)
    answers(20, failing=True)
    flags = "--max-cost=1.2x", "--days=30d", "--verbose"
    for shown in (command("report", *flags).out, command("report", "--markdown", *flags).out):
        assert "Guardrails. Breached: failed." in shown
        assert re.search(r"Cost, up to 1.2x: 0.33 times \(.*\), n=20 against 40, too few", shown)
