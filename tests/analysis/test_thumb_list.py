"""From a figure to the answers behind it."""

import os
from collections import Counter
from datetime import UTC, datetime, timedelta
from itertools import count
from math import ceil

import pytest

from response_feedback.analysis.browse.question import PageQuestion
from response_feedback.analysis.browse.sampling import draw
from response_feedback.analysis.browse.service import ThumbList
from response_feedback.errors import InvalidInput
from response_feedback.settings import Settings
from response_feedback.table.table import Table
from response_feedback.thumbs.thumb import MessageRef
from tests.support.client import Client, assert_each_is_refused
from tests.support.rows import ago, judged
from tests.support.stamper import run_stamper
from tests.support.wire import ALWAYS, denied


def pages(api, **query):
    found = [api.answers(**query).json]
    while "nextToken" in found[-1]:
        found.append(api.answers(**query, next_token=found[-1]["nextToken"]).json)
    return found


def listed(api, **query):
    return [thumb for page in pages(api, **query) for thumb in page["thumbs"]]


def indexes(api, **query):
    return [thumb["messageId"] for thumb in listed(api, **query)]


def test_a_thumb_comes_with_its_turn_and_scores_and_without_its_user(api, table):
    table.add_turn(1, 0.01, 0.02, turn="digestOnly", modelInfo={"modelId": "m"}, turnAgentId="a")
    table.add_thumb(3, -1, reason="wrong", **judged(Correctness=0.5))
    table.add_thumb(9, at=ago(hours=1))

    reply = api.answers()

    newer, older = reply.json["thumbs"]
    expected = {
        **{"sessionId": "s1", "messageId": 3, "value": -1, "reason": "wrong", "costUsd": 0.03},
        **{"model": "m", "agent": "a", "turnClass": "digestOnly", "calls": 2, "joined": True},
        **{"judged": True, "scores": {"Correctness": 0.5}},
    }
    assert {name: older[name] for name in expected} == expected
    assert (newer["joined"], newer["costUsd"], newer["judged"]) == (False, None, False)
    assert "user-1" not in reply.text
    assert "nextToken" not in reply.json


def test_every_count_in_the_report_is_the_length_of_its_list(host, table):
    os.environ["FEEDBACK_DIMENSIONS"] = "variant=variant"
    api, split = Client(), {"splitAt": f"{ago(days=2):%FT%T}"}
    us, eu = ({"modelId": f"{region}.acme.m-v1:0"} for region in ("us", "eu"))
    table.add_rated("a", up=2, down=1, reason="wrong", modelInfo=us, turn="full", variant="x")
    table.add_rated("b", down=2, modelInfo=eu, agentSwitched=True, at=ago(days=2, hours=5))
    run_stamper()
    table.add_rated("c", up=1, down=1, reason="length", turnAgentId="Smith, Jones ")
    table.add_thumb(7, -1)
    report = api.fleet(**split).json
    window = {"since": report["window"]["start"], "until": report["window"]["end"], **split}

    def size(**query):
        return len(listed(api, **window, **query))

    assert (size(), size(value="-1"), size(joined="false")) == (8, report["totals"]["down"], 1)
    assert {one: size(value="-1", reason=one) for one in report["reasons"]} == report["reasons"]
    for dimension, untracked in report["untracked"].items():
        assert size(dimension=dimension) == untracked
        for arm in report["arms"][dimension]:
            thumbs = listed(api, **window, dimension=dimension, key=arm["key"])
            assert sorted(one["value"] for one in thumbs) == [-1] * arm["down"] + [1] * arm["up"]
    assert [size(dimension="variant", key="x", value=way) for way in ("up", "down")] == [2, 1]
    assert (size(model="ACME.m-v1:0"), size(variant="x"), size(turnClass="full")) == (5, 3, 3)


@pytest.mark.parametrize("limit", [1, 3, 7])
def test_pages_hold_each_thumb_once_even_when_times_and_ids_tie(api, table, limit):
    second = ago(hours=3).replace(microsecond=0)
    for number, reason in enumerate(["wrong", "length", "other"]):
        table.add_thumb(1, -1, user=f"user-{number}", at=second, reason=reason)
    for index, spelt in ((3, "Z"), (5, ".500000+00:00"), (7, ".250Z")):
        at = f"{second:%FT%T}{spelt}"
        table.add_thumb(index, updatedAt=at, GSI1SK=at)
    table.add_thumb(9, at=second - timedelta(days=1))

    found = pages(api, limit=limit)

    thumbs = [thumb for page in found for thumb in page["thumbs"]]
    assert [thumb["messageId"] for thumb in thumbs] == [5, 7, 3, 1, 1, 1, 9]
    assert {thumb["reason"] for thumb in thumbs} == {None, "wrong", "length", "other"}
    assert len(found) == ceil(7 / limit)
    assert len({str(page["window"]) for page in found}) == 1


def test_a_click_or_a_withdrawal_between_pages_repeats_and_hides_nothing(api, table):
    rows = [table.add_thumb(index, at=ago(hours=index)) for index in (1, 2, 3, 4)]
    token = api.answers(limit=2).json["nextToken"]
    table.remove(rows[1])
    table.add_thumb(0, at=ago(seconds=1))
    rest = api.answers(limit=2, next_token=token).json["thumbs"]
    assert [thumb["messageId"] for thumb in rest] == [3, 4]


def test_a_page_reads_little_more_than_itself(api, table, wire, clock):
    clock.move_to(datetime(2026, 6, 24, 12, tzinfo=UTC))  # At New Year, each year is read apart.
    for index in range(30):
        table.add_thumb(index, -1, at=ago(hours=index + 1))
        table.add_thumb(index + 30, 1, at=ago(hours=index + 1.5))
    read, token = [], {}
    wire.on_landed = lambda call, answer: read.extend(answer["Items"])
    for _ in range(3):
        read.clear()
        token = {"next_token": api.answers(limit=5, **token).json["nextToken"]}
        assert 5 < len(read) <= 2 * 8  # Ups and downs are read apart.


def slow_page(query):
    """Each look at its stopwatch takes 10 s."""
    table = Table.from_settings(Settings.from_environment())
    return ThumbList(table, stopwatch=count(0, 10).__next__).page(
        PageQuestion.model_validate(query)
    )


def test_when_time_runs_out_the_token_leads_on_and_a_sample_is_refused(table):
    for index in range(6):
        table.add_thumb(index, -1, at=ago(hours=index + 1), reason="wrong" if index == 5 else None)
    found = [slow_page({"reason": "wrong"})]
    while token := found[-1].next_token:
        found.append(slow_page({"reason": "wrong", "next_token": token}))
    assert [len(page.thumbs) for page in found] == [0, 0, 1]
    with pytest.raises(InvalidInput, match="too many thumbs"):
        slow_page({"sample": "2"})


def test_cost_rows_that_cannot_be_read_are_an_outage_and_not_an_unjoined_thumb(api, table, wire):
    table.add_thumb()
    wire.inject(denied, "Query", "C#", times=ALWAYS)
    assert api.answers().status_code == 503


def test_filters_are_read_as_people_type_them(api, table):
    table.add_thumb(1, -1, reason="tool_failed", evaluation={"reason": "tool_failed"})
    table.add_thumb(3, -1, at=ago(days=1), **judged(Helpfulness=1))
    table.add_thumb(5, -1, at=ago(days=2))
    table.add_thumb(7, at=ago(days=3))
    assert indexes(api, Reason=" Tool failed") == [1]
    assert indexes(api, reason="unspecified") == [3, 5]
    assert indexes(api, value="Down", unjudged="TRUE") == [5]
    assert indexes(api, value=" 1") == [7]  # An unescaped "+1".
    assert indexes(api, unjudged="false", days="2") == [1, 3]


BAD_QUESTIONS = [
    ({"value": "0"}, "value: must be 1 or up"),
    ({"reason": "PRIVATE"}, "reason"),
    ({"limit": "1001"}, "limit"),
    ({"next_token": "PRIVATE"}, "next_token: must be the nextToken"),
    ({"seed": "1"}, "seed needs sample"),
    ({"key": "a"}, "key needs dimension"),
    ({"dimension": "period"}, "needs splitAt"),
    ({"since": "2026-01-01", "days": "3"}, "only one of those"),
    ({"since": "2026-02-01", "until": "2026-01-01"}, "since: must not be after until"),
    ({"since": "2020-01-01"}, "at most 365 days"),
    ({"user": "PRIVATE"}, "takes only"),
]


def test_a_bad_question_names_its_cause_and_reads_nothing(api, wire):
    def ask(**query):
        return api.call("GET", "/admin/feedback/thumbs", user="admin", query_string=query)

    assert_each_is_refused(ask, BAD_QUESTIONS, wire)


def test_a_sample_repeats_with_its_seed_and_pages_like_any_list(api, table):
    for index in range(12):
        table.add_thumb(index, -1, user=f"user-{index}", at=ago(hours=index + 1))
    drawn = indexes(api, sample="5", seed="7")
    assert drawn == sorted(drawn) == indexes(api, sample="5", seed="7", limit="2")
    assert drawn != indexes(api, sample="5", seed="8")
    assert api.answers(sample="5").json["sample"] == {"size": 5, "drawnFrom": 12, "users": 5}


@pytest.mark.parametrize(
    ("given", "size", "taken"),
    [
        ([200, *[1] * 20], 20, [1] * 20),
        ([200, 10, 10], 9, [3, 3, 3]),
        ([200, 3, 1], 50, [3, 3, 1]),
        ([200], 50, [1]),
        ([], 5, []),
    ],
)
def test_no_user_dominates_a_sample(given, size, taken):
    messages = [MessageRef(f"u{user}", "s", at) for user, n in enumerate(given) for at in range(n)]
    by_user = Counter(message.user_id for message, _ in draw([(m, 0) for m in messages], size, "0"))
    assert sorted(by_user.values(), reverse=True) == taken


def test_judged_scores_stand_beside_the_arms_that_have_them(api, table):
    for index, model in ((1, "a"), (3, "a"), (5, "a"), (7, "b")):
        table.add_turn(index, 0.01, modelInfo={"modelId": model})
    table.add_thumb(1, -1, **judged(Correctness=0, Faithfulness=0.25))
    table.add_thumb(3, -1, **judged(Correctness=0.5))
    table.add_thumb(5, -1)
    table.add_thumb(7, -1)
    means = {"Correctness": {"n": 2, "mean": 0.25}, "Faithfulness": {"n": 1, "mean": 0.25}}
    assert [arm["evaluations"] for arm in api.fleet().json["arms"]["model"]] == [
        {"judged": 2, "byEvaluator": means},
        None,
    ]


def test_a_measure_picks_the_answers_that_it_counts(api, table):
    for index, errors in ((1, 0), (3, 2), (5, 1)):
        table.add_turn(index, 0.01, toolCalls={"search": {"calls": 2, "errors": errors}})
        table.add_thumb(index, 1 if index == 5 else -1, at=ago(minutes=index))
    table.add_turn(7, 0.01, emptyAnswer=True)
    table.add_thumb(7, -1)
    table.add_thumb(9, -1)

    assert indexes(api, measure="tool errors") == [3, 5]
    assert indexes(api, measure="toolErrors", value="down") == [3]
    assert indexes(api, measure="incomplete") == [7]
    assert api.answers(measure="Tool errors").json["measureWords"] == "had a tool error"
    assert [indexes(api, measure=one) for one in ("failed", "stopped", "failedCalls")] == [[]] * 3
    assert "measure: must be one of failed" in api.answers(measure="regenerated").json["detail"]


def test_a_kept_rollout_picks_the_answers_that_it_gave(api, table):
    marks = [{"a": "1.4.kept"}, {"a": "1.4.control"}, {"a": "1.4.kept", "b": "2.1.kept"}, {}]
    for index, rollouts in enumerate(marks):
        recorded = {"calls": 1, "rollouts": rollouts}
        table.add_turn(index, 0.01, modelInfo={"modelId": "m", "recorded": recorded})
        table.add_thumb(index, at=ago(minutes=index + 1))
    assert (indexes(api, keptRollout="A"), indexes(api, keptRollout="a + b")) == ([0, 2], [2])


def test_a_session_gives_its_own_thumbs_page_by_page(api, table):
    table.add_rated("other", up=2)
    for index in (1, 3, 5):
        table.add_thumb(index, at=ago(hours=index))
    assert indexes(api, sessionId=" s1 ", limit=2) == [1, 3, 5]
    assert api.answers(sessionId="s1#x").json["detail"].startswith("sessionId: must be 1 to 128")
