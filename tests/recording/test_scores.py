"""A score reaches its own attempt, holds up no answer, and is never dropped in silence."""

import asyncio
import os
import sys
import threading
import time
from decimal import Decimal
from functools import partial

import numpy as np
import pytest
import time_machine

from response_feedback.recorder import InvalidInput, Recorder
from response_feedback.recording.writing import writer
from response_feedback.recording.writing.shutdown import drain
from response_feedback.table.scores import Scores
from response_feedback.thumbs.thumb import MessageRef
from tests.recording.conftest import MESSAGE
from tests.support.project import run
from tests.support.rows import ago
from tests.support.snapshots import our_table
from tests.support.wire import ALWAYS, denied, throttled

ROW = "ANSWER_SCORE#"


@pytest.fixture
def score(recorder):
    return partial(recorder.score, **MESSAGE, name="helpful", value=True)


def stored():
    """The oldest comes first."""
    drain()
    scores = Scores(our_table()).of(MessageRef(*MESSAGE.values()))
    return [(one.id.text, one.value) for one in sorted(scores, key=lambda one: one.given_at)]


def means_by_model(api):
    drain()
    return {
        arm["key"]: {one["measure"]: one["rate"]["value"] for one in scores if one["rate"]}
        for arm in api.fleet().json["arms"]["model"]
        if (scores := arm["traffic"]["scores"])
    }


def test_a_late_score_stays_with_its_attempt_and_leaves_its_row_alone(block, score, table, api):
    with block(model_id="first") as first:
        first.score("inside", 0.25)
        with block(part="title") as helper:
            pass
    with block(model_id="second") as second:
        second.score("helpful", True)
    drain()
    before = table.rows("C#")
    judge = threading.Thread(target=first.score, args=["helpful", False])
    judge.start()
    judge.join()
    helper.score("titled", 1)
    score(name="resolved", value=0.5)
    assert means_by_model(api) == {
        "first": {"score:inside": 0.25, "score:helpful": 0, "score:titled": 1},
        "second": {"score:helpful": 1, "score:resolved": 0.5},
    }
    assert table.rows("C#") == before


def test_a_helper_that_runs_after_its_answer_scores_the_attempt_that_it_follows(block, api):
    with block(model_id="first"):
        pass
    with block(part="title") as helper:
        helper.score("titled", 1)
    assert means_by_model(api) == {"first": {"score:titled": 1}}


def test_beside_the_host_it_makes_one_update_and_touches_no_other_row(score, session, table, wire):
    score(name=" Helpful ", version="V2", session_id=" s1", message_id="3")
    assert (wire.operations(), table.rows("S#"), len(table.rows())) == (
        ["UpdateItem"],
        [session],
        2,
    )
    assert stored() == [("helpful@v2", 1)]


def test_the_numbers_that_judges_give_are_all_read(score):
    values = [np.bool_(True), np.float32(0.5), np.int64(0), Decimal("0.8"), False, np.array(0.25)]
    for number, value in enumerate(values):
        score(name=f"n{number}", value=value)
    assert [value for _, value in stored()] == [1, 0.5, 0, 0.8, 0, 0.25]


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        *(
            ({"value": value}, "value: must be true or false, or a number from 0 to 1")
            for value in (float("nan"), Decimal("sNaN"), None, "Ann", "0.8", 5, np.array([1, 0]))
        ),
        ({"name": "Ann was misled"}, "name: must be 1 to 64 letters"),
        ({"version": "Ann was misled"}, "version: must be 1 to 64 letters"),
        ({"user_id": "Ann Smith"}, "user_id: "),
        ({"session_id": "api-converse-Ann"}, "session_id: nobody can rate"),
    ],
)
def test_bad_input_is_logged_and_counted_and_never_repeated(score, wire, warnings, wrong, cause):
    score(**wrong)
    (line,) = warnings()
    assert line.startswith(f"A score is not recorded ({cause}")
    assert (line.endswith("Lost so far: 1."), "Ann" in line, wire.calls) == (True, False, [])


def test_a_preview_gets_no_row_and_no_warning(block, score, wire, warnings):
    with block(session_id="preview-1") as answer:
        answer.score("helpful", True)
    score(session_id="preview-1")
    drain()
    assert (wire.made("UpdateItem"), warnings()) == ([], [])


def test_the_twenty_first_name_is_the_one_that_is_refused(block, warnings, recorded):
    with block() as answer:
        for number in range(21):
            answer.score(f"n{number}", True)
        answer.score("n0", False)
    assert dict(stored()) == {f"n{number}": bool(number) for number in range(20)}
    assert ["already has 20 scores" in line for line in warnings()] == [True]
    assert recorded("outcome") == "completed"


def test_a_strict_recorder_raises(table):
    score = partial(Recorder(table.resource.name, strict=True).score, **MESSAGE, value=1)
    with pytest.raises(InvalidInput, match="value: must be"):
        score(name="helpful", value=5)
    for number in range(20):
        score(name=f"n{number}")
    with pytest.raises(InvalidInput, match="already has 20"):
        score(name="helpful")


def test_the_later_score_wins_on_a_frozen_clock_though_the_earlier_lands_last(block, wire, api):
    wire.inject(throttled, "UpdateItem", ROW, times=3)
    with time_machine.travel(ago(seconds=1), tick=False), block(model_id="m") as answer:
        answer.score("helpful", True)
        answer.score("helpful", False)
    assert means_by_model(api) == {"m": {"score:helpful": 0}}


@pytest.fixture
def scores_hang(wire):
    over = threading.Event()
    wire.inject(lambda _: over.wait(20) and None, "UpdateItem", ROW, times=ALWAYS)
    yield over
    over.set()
    drain()


def test_no_answer_waits_for_a_score_or_behind_one(block, score, scores_hang, table, monkeypatch):
    for limit in ("OPENING_SECONDS", "CLOSING_SECONDS"):
        monkeypatch.setattr(writer, limit, 30)
    with block() as answer:
        for number in range(2 * writer.MOST_THREADS):
            score(message_id=number)
        answer.score("inside", True)
    answer.score("after", True)
    assert ([row["outcome"] for row in table.rows("C#")], table.rows(ROW)) == (["completed"], [])


@pytest.mark.parametrize("when", ["inside", "after", "elsewhere"])
def test_on_lambda_it_has_landed_before_the_process_can_freeze(block, score, wire, table, when):
    os.environ["AWS_LAMBDA_FUNCTION_NAME"] = "chat"
    wire.inject(lambda _: time.sleep(0.3), "UpdateItem", ROW)

    async def handler():
        async with block() as answer:
            if when == "inside":
                answer.score("helpful", True)
        if when != "inside":
            answer.score("helpful", True) if when == "after" else score()
        return len(table.rows(ROW)), table.rows("C#")[0]["turnDurationMs"]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writer, "CLOSING_SECONDS", 10)
        patch.setattr(writer, "OPENING_SECONDS", 0)
        landed, took_ms = asyncio.run(handler())
    assert (landed, took_ms < 300) == (1, True)


async def batch(score, size):
    for number in range(size):
        score(message_id=number)


def test_a_batch_that_outruns_the_queue_waits_out_a_stall(score, scores_hang, table, monkeypatch):
    monkeypatch.setattr(writer, "MOST_WAITING", 8)
    monkeypatch.setattr(writer, "OPENING_SECONDS", 0.01)
    threading.Timer(0.3, scores_hang.set).start()
    asyncio.run(batch(score, 40))
    drain()
    assert len(table.rows(ROW)) == 40


def test_what_a_dead_table_costs_is_counted(score, scores_hang, table, monkeypatch, warnings):
    monkeypatch.setattr(writer, "MOST_WAITING", 8)
    monkeypatch.setattr(writer, "BATCH_SECONDS", 0.05)
    asyncio.run(batch(score, 40))
    scores_hang.set()
    drain()
    assert warnings()[-1].endswith(f"Lost so far: {40 - len(table.rows(ROW))}.")


def test_a_refusal_and_a_shutdown_are_counted(score, wire, monkeypatch, warnings, request):
    wire.inject(denied)
    score()
    drain()
    request.getfixturevalue("scores_hang")
    monkeypatch.setattr(writer, "SHUTDOWN_SECONDS", 0.05)
    asyncio.run(batch(score, 2))
    drain()
    assert [line.split(" (")[0] for line in warnings()] == [
        "A score is not recorded",
        "2 scores are not recorded",
    ]


BATCH = """
import asyncio, multiprocessing, sys
from response_feedback.recorder import Recorder

recorder = Recorder(sys.argv[1])

def score(numbers):
    for number in numbers:
        recorder.score(user_id="u", session_id="s", message_id=number, name="helpful", value=1)

async def in_a_loop():
    score(range(5, 30))

worker = multiprocessing.get_context("fork").Process(target=score, args=[range(5)])
worker.start()
worker.join()
asyncio.run(in_a_loop())
"""


def test_a_batch_and_its_worker_lose_nothing_when_they_exit(table):
    run(sys.executable, "-c", BATCH, table.resource.name)
    assert len(table.rows(ROW)) == 30
