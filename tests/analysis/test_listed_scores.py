"""A listed thumb comes with the scores of the attempt that it rates."""

import csv
import io
import json
from itertools import chain, repeat

from response_feedback.analysis.browse.question import PageQuestion
from response_feedback.analysis.browse.service import ThumbList
from response_feedback.recorder import Recorder
from tests.support.responses import anthropic
from tests.support.rows import ago
from tests.support.scores import give_score
from tests.support.snapshots import our_table
from tests.support.stamper import run_stamper
from tests.support.wire import ALWAYS, denied


def score(name, value, message=1, user="user-1", session="s1", **more):
    give_score(our_table(), name, value, user=user, session=session, message=message, **more)


def listed(api, **query):
    return [(one["messageId"], one["answerScores"]) for one in api.answers(**query).json["thumbs"]]


def test_none_is_empty_and_scores_that_cannot_be_placed_are_null(api, table):
    for index in (1, 3):
        table.add_cost(index, at=ago(days=3, minutes=-index))
    for index in (1, 3, 5, 7):
        table.add_thumb(index, at=ago(hours=index))
    score("helpful@v1", 1, at=ago(hours=1))
    score("helpful@v2", 0.25)
    score("resolved", 0)
    score("helpful", 1, message=5)
    score("others", 1, message=3, user="user-2")
    score("others", 1, message=3, session="s10")
    expected = [(1, {"helpful@v2": 0.25, "resolved": 0}), (3, {}), (5, None), (7, {})]
    assert listed(api) == expected
    run_stamper()
    assert listed(api) == expected


def test_a_hosts_turn_can_be_rated_at_one_message_and_scored_at_another(api, table):
    table.add_turn(1, 0.1, 0.2)
    table.add_thumb(1, -1)
    score("helpful", 0, message=3)
    assert listed(api) == [(1, {"helpful": 0})]


def test_each_attempts_thumb_has_that_attempts_scores_in_every_format(token_api, table, command):
    api = token_api
    recorder = Recorder(table.resource.name, strict=True)
    for model, value in (("first", -1), ("unrated", None), ("last", 1)):
        with recorder.answer(user_id="user-1", session_id="s1", message_id="m-1") as block:
            block.add(anthropic(), model_id=model, cost_usd=1)
        score(model, 0.5, message="m-1")
        if value:
            api.put(value, message="m-1")
    expected = [{"last": 0.5}, {"first": 0.5}]

    assert [scores for _, scores in listed(api)] == expected
    assert listed(api, value="down") == [("m-1", expected[1])]
    lines = command("export", "--json").out.splitlines()
    assert [json.loads(line)["answerScores"] for line in lines] == expected
    header, *rows = csv.reader(io.StringIO(command("export").out))
    assert (header[-1], [json.loads(row[-1]) for row in rows]) == ("answerScores", expected)


def test_only_the_conversations_that_are_shown_are_read_and_each_once(api, table, wire):
    for number in range(8):
        table.add_thumb(number, session=f"s{number // 2}", at=ago(hours=number + 1))
    api.answers(limit=3)
    read = sorted(call.row for call in wire.calls if call.row.startswith("ANSWER_SCORE#"))
    assert read == ["ANSWER_SCORE#s0#", "ANSWER_SCORE#s1#"]


def test_scores_that_cannot_be_read_never_look_like_none(api, table, wire, command):
    table.add_thumb()
    late = ThumbList(our_table(), stopwatch=chain([0], repeat(22)).__next__)
    (thumb,) = late.page(PageQuestion()).thumbs
    assert thumb.model_dump()["answerScores"] is None

    wire.inject(denied, "Query", "ANSWER_SCORE#", times=ALWAYS)
    assert (api.answers().status_code, command("export").code) == (503, 1)
