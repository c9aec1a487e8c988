"""What the report says of every answer."""

from datetime import UTC, datetime, timedelta
from math import nextafter

import time_machine

from response_feedback.analysis.savings import exact_usd
from tests.support.client import Client
from tests.support.down_rate import DownRate
from tests.support.reports import arms
from tests.support.rows import ago

BIG, SMALL = {"modelInfo": {"modelId": "big"}}, {"modelInfo": {"modelId": "small"}}


def values(traffic, *names):
    found = (traffic[name] for name in names)
    return tuple((one["value"], one["n"]) if isinstance(one, dict) else one for one in found)


def test_each_arm_has_its_answers_cost_shares_and_rework(table, snapshot):
    table.add_turn(1, 0.01, 0.02, **SMALL)
    table.add_thumb(3, -1, retryMessageId=4)
    table.add_turn(5, 0.30, 0.40, **BIG)
    table.add_signal(7, "copy")
    table.add_turn(9, 0.05, **SMALL)
    table.add_signal(9, "continue")
    for index in (1, 3):
        table.add_turn(index, 0.04, **SMALL, user="user-2", session="s2")
    snapshot.make()

    report = snapshot.report()

    names = "answers", "users", "costUsd", "meanCostUsd", "retries", "reworkUsd"
    shares = "ratedShare", "copyRate", "continueRate", "retryRate"
    small, big = (arms(report)[key]["traffic"] for key in ("small", "big"))
    assert values(report["traffic"], *names) == (5, 2, 0.86, 0.172, 1, 0.73)
    assert values(small, *names) == (4, 2, 0.16, 0.04, 1, 0.73)
    assert values(small, *shares) == ((0.25, 4), (0, 4), (0.25, 4), (0.25, 4))
    assert values(big, *names, "copyRate") == (1, 1, 0.7, 0.7, 0, 0, (1, 1))
    assert report["totals"] == {"up": 0, "down": 1, "thumbs": 1}
    assert report["snapshot"] == {"status": "ok", "detail": None, "asOf": report["traffic"]["asOf"]}


def test_an_arm_with_no_thumbs_is_listed_and_is_never_the_reference(table, snapshot):
    table.add_turn(1, 0.5, **BIG)
    table.add_turn(3, 0.1, **SMALL, turnAgentId="only-unrated")
    table.add_turn(5, 0.1, **SMALL)
    table.add_thumb(1)
    snapshot.make()

    report = snapshot.report()

    assert [(a["key"], a["n"], a["downRate"]) for a in report["arms"]["model"]] == [
        ("big", 1, None),
        ("small", 0, None),
    ]
    assert (list(arms(report, "agent")), report["traffic"]["untracked"]["agent"]) == (
        ["only-unrated"],
        2,
    )
    assert (report["references"]["model"], "agent" in report["references"]) == ("big", False)
    assert report["knownArms"]["model"] == ["big", "small"]


def test_a_share_has_the_same_interval_as_thumbs_would(table, snapshot):
    tallies = {"a": (3, 0), "b": (0, 4), "c": (1, 1), "d": (2, 0), "e": (3, 0)}
    for user, (plain, copied) in tallies.items():
        for number in range(plain + copied):
            table.add_turn(number, 0.1, user=user)
            if number < copied:
                table.add_signal(number, user=user)
    snapshot.make()

    value, low, high = (round(bound, 4) for bound in DownRate(tallies).interval())
    expected = {"value": value, "low": low, "high": high, "n": 14}
    assert snapshot.report()["traffic"]["copyRate"] == expected


def test_a_mean_does_not_depend_on_the_order_in_which_an_engine_added():
    sums = 0.000005, nextafter(0.000005, 0), nextafter(0.000005, 1)
    assert len({round(exact_usd(usd) / 2, 6) for usd in sums}) == 1


def test_what_an_app_never_sends_is_not_tracked(table, snapshot):
    table.add_cost(1)
    table.add_cost(3, at=ago(days=50))
    table.add_signal(3, "continue", at=ago(days=50))
    table.add_signal(1, "copy")
    snapshot.make()

    traffic = snapshot.report()["traffic"]

    unknown = "continueRate", "retryRate", "reworkUsd", "costUsd", "meanCostUsd", "totalUsd"
    assert values(traffic, *unknown) == (None,) * len(unknown)
    assert values(traffic, "answers", "ratedShare", "copyRate") == (1, (0, 1), (1, 1))


def test_every_known_dollar_is_in_the_total_once_and_calls_with_no_true_date_are_apart(
    table, snapshot
):
    table.add_turn(1, 1.0, 2.0)
    table.add_turn(5, 0.4, None)
    table.add_cost("voice:3", cost=0.03)
    table.add_cost(None, callKind="title", cost=0.005)
    table.add_cost(None, callKind="title")
    table.add_cost(1, cost=0.0006, GSI_PK=None, GSI_SK=None)
    table.add_cost(1, cost=70.0, session="s2", GSI_SK="C#some day")
    table.add_cost(1, cost=800.0, session="s3", ttl=1)
    table.add_turn(1, 0.25, 0.25, session="s4", at=datetime.fromtimestamp(0, UTC), ttl=None)
    table.add_cost(1, cost=0.125, session="s5", at=ago(days=-365))
    snapshot.make()

    traffic = snapshot.report()["traffic"]

    assert values(traffic, "answers", "costN", "costUsd", "totalUsd") == (2, 1, 3, 3.4356)
    assert traffic["apart"] == {
        "sideCalls": 4,
        "sideCallsUsd": 0.0356,
        "unpricedSideCalls": 1,
        "unpricedAnswers": 1,
        "unpricedAnswersUsd": 0.4,
        "undatedCalls": 4,
        "undatedCallsUsd": 70.625,
    }


def test_a_session_that_nobody_can_rate_is_spend_but_in_no_share(table, snapshot):
    table.add_turn(1, 0.1)
    table.add_thumb(1)
    for session in ("api-converse-1", "headless-1", "not an id"):
        table.add_turn(1, 0.2, session=session)
    snapshot.make()

    traffic = snapshot.report()["traffic"]

    assert values(traffic, "answers", "costUsd", "ratedShare") == (4, 0.7, (1, 1))
    assert {row["session_id"] for row in snapshot.rows()} == {"s1", None}


def test_rework_is_what_the_profile_says_with_each_turn_counted_once(table, snapshot, session):
    for index, cost, model in ((1, 0.1, SMALL), (3, 0.2, BIG), (5, 0.4, BIG), (9, 0.8, BIG)):
        table.add_turn(index, cost, **model)
    for index in (1, 3, 7):  # The last has no cost row.
        table.add_thumb(index, -1, retryMessageId=index + 1)
    snapshot.make()

    report = snapshot.report()

    assert values(report["traffic"], "retries", "reworkUsd", "reworkIncomplete") == (3, 1.5, True)
    assert Client().profile().json["feedback"]["reworkUsd"] == 1.5
    assert {key: arm["traffic"]["reworkUsd"] for key, arm in arms(report).items()} == {
        "small": 0.1,
        "big": 0.6,
    }


def test_a_signal_joins_the_answer_that_was_on_the_screen(table, snapshot):
    table.add_turn(1, 0.1, at=ago(days=20), **BIG)
    table.add_signal(1, at=ago(days=19))
    table.add_turn(1, 0.1, **SMALL)
    snapshot.make()

    assert [row["model"] for row in snapshot.rows("copied")] == ["big"]


def test_filters_and_the_split_apply_to_traffic(table, snapshot):
    odd = "it's a \\ \"model\" \0 ' OR true --"
    table.add_turn(1, 0.1, at=ago(days=9), modelInfo={"modelId": odd})
    table.add_turn(3, 0.2, modelInfo={"modelId": odd})
    table.add_turn(5, 0.4, **BIG)
    table.add_cost("voice:1", cost=0.8, **BIG)
    snapshot.make()

    report = snapshot.report(model=odd.upper(), splitAt=str(ago(days=3).date()))

    assert (report["traffic"]["totalUsd"], list(arms(report))) == (0.3, [odd])
    periods = arms(report, "period")
    assert [periods[key]["traffic"]["costUsd"] for key in ("before", "after")] == [0.1, 0.2]


def test_traffic_stops_where_the_oldest_segment_does(table, snapshot):
    """Later answers are in some segments and not in others."""
    table.add_turn(1, 0.1, at=ago(hours=9))
    with time_machine.travel(ago(hours=8)):
        snapshot.make()
    for number in range(12):
        table.add_turn(1, 0.1, user=f"later-{number}")
    snapshot.run_function()

    traffic = snapshot.report()["traffic"]

    assert 1 < len(snapshot.rows()) < 13
    assert (traffic["answers"], traffic["asOf"] < ago(hours=7).isoformat()) == (1, True)


def test_a_window_that_begins_after_the_sweep_has_no_traffic_rather_than_none_at_all(
    table, snapshot
):
    with time_machine.travel(ago(days=1) - timedelta(hours=1)):
        snapshot.make()
    assert snapshot.report(days=1)["traffic"] is None


def test_without_a_snapshot_traffic_is_null(api, table):
    table.add_cost(3, **BIG)
    table.add_thumb(3)
    report = api.fleet().json
    assert (report["traffic"], report["snapshot"], arms(report)["big"]["traffic"]) == (None,) * 3


def test_the_command_prints_traffic_and_says_what_is_unknown(table, snapshot, command):
    table.add_turn(1, 1.5, **BIG)
    table.add_turn(3, 0.25, None, **BIG)
    snapshot.make()

    lines = [" ".join(line.split()) for line in command("report", "--verbose").out.splitlines()]

    assert (
        "big 2 at least $1.50 $1.50 not tracked not tracked 2 0.0% not tracked not tracked" in lines
    )
    assert "All known spend: $1.75." in lines


def test_a_model_that_nobody_rated_is_on_offer_whatever_the_filter(table, snapshot):
    table.add_rated("a", up=1, modelInfo={"modelId": "rated"})
    table.add_cost(modelInfo={"modelId": "us.unrated"})
    snapshot.make()
    assert snapshot.report(model="rated")["knownArms"]["model"] == ["rated", "unrated"]
