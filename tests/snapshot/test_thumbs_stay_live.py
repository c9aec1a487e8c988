"""Older thumbs come from the snapshot and recent ones from the index, and each counts once."""

import json
import random
from datetime import timedelta, timezone

import pytest
import time_machine

from response_feedback.analysis import dimensions
from response_feedback.analysis.dimensions import Grouping
from response_feedback.analysis.load import relation
from response_feedback.answers.facts import AsDimension
from response_feedback.answers.turn_facts import TURN_CLASSES, Turn
from response_feedback.thumbs.thumb import REASONS
from response_feedback_cli.demo.fleet_data import stamp
from tests.support.client import Client
from tests.support.reports import thumb_figures
from tests.support.rows import ago

QUESTIONS = [
    {"days": 365, "splitAt": str(ago(days=12).date())},
    {"model": "STRASSE", "baseline": "switched agent", "timeZone": "Pacific/Auckland"},
    {"from": str(ago(days=20).date()), "to": str(ago(days=8).date()), "timeZone": "America/Boise"},
]
SPELLINGS = [
    lambda at: at.isoformat(),
    lambda at: at.astimezone(timezone(timedelta(hours=-7))).isoformat(),
    lambda at: at.astimezone(timezone(timedelta(hours=13))).isoformat(),
    lambda at: str(round(at.timestamp() * 1000)),
    lambda at: f"{at:%Y-%m-%d %H:%M:%S}",
    lambda at: "0001-01-01T00:00:00+14:00",
]


def add_untidy_fleet(table, rng):
    """Shared session ids, two thumbs on a turn, only a stamp or nothing, and times of any kind."""
    messages = []
    for number in range(14):
        who = {"user": f"u{number % 9}", "session": f"s{number % 11}"}
        at = ago(days=rng.choice([0, 1, 7, 8, 20, 200]), hours=rng.uniform(4, 24))
        for index in (1, 5, 9):
            at += timedelta(minutes=3)
            model = rng.choice(["Straße", "strasse", "us.Straße", "it's"])
            turn_class = rng.choice([*TURN_CLASSES, None])
            (spelt,) = rng.choices(SPELLINGS, weights=[3, 3, 3, 3, 2, 1])
            extra = {
                "reason": rng.choice([None, *REASONS]),
                "updatedAt": spelt(at),
                "GSI1SK": spelt(at),
            }
            if rng.random() < 0.8:
                costs = [rng.choice([None, *[rng.random() / 9] * 5]) for _ in range(2)]
                facts = {"modelInfo": {"modelId": model}, "turn": turn_class}
                table.add_turn(index, *costs, at=at, agentSwitched=index == 5, **facts, **who)
            elif rng.random() < 0.6:
                extra["turnFacts"] = stamp(Turn(at, 0.1, turn_class, model, "x", None, False, 2))
            for message in rng.sample([index, index + 2], rng.choice([0, 1, 1, 1, 2])):
                table.add_thumb(message, rng.choice([1, -1]), at=at, **extra, **who)
                messages.append({"message": message, **who})
    return messages


def assert_same_as_live(question):
    swept, live = Client().fleet(**question).json, Client(SNAPSHOT_URL="").fleet(**question).json
    assert swept["snapshot"]["status"] == "ok"
    assert thumb_figures(swept) == thumb_figures(live)
    assert live["totals"]["thumbs"] > 0


@pytest.mark.parametrize(("seed", "question"), list(enumerate(QUESTIONS)))
def test_the_thumb_figures_are_the_same_after_a_sweep_and_after_later_clicks(
    table, snapshot, seed, question
):
    rng = random.Random(seed)
    messages = add_untidy_fleet(table, rng)
    with time_machine.travel(ago(hours=3)):
        snapshot.make()
    assert_same_as_live(question)

    for message in rng.sample(messages, 12):
        table.add_thumb(thumb=rng.choice([1, -1]), **message)
    table.add_thumb(session="brand-new")
    for message in messages[::4]:
        table.add_thumb(**message | {"message": 77})
    assert_same_as_live(question)


def test_an_arm_has_the_same_name_with_and_without_the_snapshot(table, snapshot):
    table.add_rated("a", up=2, modelInfo={"modelId": "Straße"}, at=ago(days=3))
    table.add_rated("b", up=1, modelInfo={"modelId": "strasse"}, at=ago(days=3))
    for session in "cdefg":
        table.add_cost(session=session, modelInfo={"modelId": "strasse"}, at=ago(days=3))
    snapshot.make()
    for client in (Client(), Client(SNAPSHOT_URL="")):
        assert [arm["key"] for arm in client.fleet().json["arms"]["model"]] == ["Straße"]


def test_a_filter_folds_letter_case_in_the_same_way_for_thumbs_and_for_traffic(table, snapshot):
    table.add_rated("a", up=1, turnAgentId="Straße", at=ago(days=3))
    table.add_rated("c", up=1, turnAgentId="Straße ", at=ago(days=3))
    table.add_rated("b", up=1, turnAgentId="other", at=ago(days=3))
    snapshot.make()
    report = snapshot.report(agent="STRASSE")
    assert (report["totals"]["thumbs"], report["traffic"]["answers"]) == (2, 2)
    assert len(Client().answers(agent="STRASSE").json["thumbs"]) == 2


def test_a_new_dimension_of_a_stored_fact_works_on_an_old_snapshot(table, snapshot, monkeypatch):
    table.add_rated("a", up=2, tokenUsage={"outputTokens": 900}, at=ago(days=3))
    table.add_rated("b", down=1, at=ago(days=3))
    snapshot.make()
    length = AsDimension("length", lambda tokens: tokens and ("long" if tokens > 500 else "short"))
    monkeypatch.setattr(
        dimensions, "_OF_FACTS", [*dimensions._OF_FACTS, Grouping(length, "output_tokens")]
    )
    monkeypatch.setattr(relation, "GROUPED_FACTS", (*relation.GROUPED_FACTS, "output_tokens"))

    report = snapshot.report()

    (arm,) = report["arms"]["length"]
    assert (arm["key"], arm["n"], arm["traffic"]["answers"]) == ("long", 2, 2)
    assert report["untracked"]["length"] == 1


def test_a_fact_that_an_old_stamp_lacks_is_not_tracked(table, snapshot):
    table.add_thumb(at=ago(days=3), turnFacts={"answeredAt": ago(days=3).isoformat(), "model": "a"})
    live = snapshot.report()
    snapshot.make()
    for report in (live, snapshot.report()):
        assert (report["arms"]["agentSwitch"], report["untracked"]["agentSwitch"]) == ([], 1)


def test_only_thumbs_since_the_oldest_segment_are_read_from_the_index(table, snapshot, wire):
    table.add_thumb(1, at=ago(days=300))
    table.add_thumb(3, at=ago(hours=14))  # A clock behind UTC accounts for 12.
    snapshot.make()
    read = []
    wire.on_landed = lambda call, answer: read.extend(answer["Items"])

    assert snapshot.report(days=365)["totals"]["thumbs"] == 2
    assert read == []


def test_a_thumb_that_landed_just_behind_the_scan_is_not_lost(table, snapshot):
    snapshot.make()
    table.add_thumb(at=ago(seconds=40))
    assert snapshot.report()["totals"]["thumbs"] == 1


def test_a_thumb_given_and_withdrawn_around_a_sweep_is_gone_at_once(table, snapshot, session):
    Client().put(-1)
    snapshot.make()
    Client().delete()
    assert (len(snapshot.rows()), snapshot.report()["totals"]["thumbs"]) == (1, 0)


def test_an_erased_thumb_is_gone_within_one_sweep_and_erase_says_so(table, snapshot, command):
    table.add_cost(3)
    table.add_thumb(3, -1, reason="wrong")
    table.add_signal(3)
    snapshot.make()
    assert len(snapshot.rows("thumb = -1 AND copied")) == 1

    assert "until its next sweep" in command("erase", "--user=user-1", "--apply").out
    for _ in snapshot.manifest()["sweptAt"]:
        snapshot.run_function()

    (row,) = snapshot.rows()
    assert (row["thumb"], row["reason"], row["rated_at"], row["copied"]) == (*[None] * 3, False)


def test_no_export_or_report_holds_the_key_or_a_rater(table, snapshot, command):
    table.add_thumb()
    snapshot.make()
    key, (row,) = (snapshot.folder / "private/key").read_bytes(), snapshot.rows()
    shown = command("export").out + command("report", "--html").out + json.dumps(snapshot.report())
    assert key.hex() not in shown
    assert str(row["rater"]) not in shown
