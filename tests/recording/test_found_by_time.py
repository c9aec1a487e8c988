"""Every row that the recorder writes is in the time index, so it counts with no snapshot."""

from datetime import datetime, timedelta

import pytest

from response_feedback.recorder import ModelCall
from response_feedback.table.keys import ANSWER_PARTITIONS
from tests.recording.conftest import MESSAGE
from tests.support.responses import anthropic
from tests.support.rows import ago
from tests.support.wire import ALWAYS, small_pages


def spend(api, **query):
    traffic = api.fleet(**query).json["traffic"]
    return (traffic["answers"], traffic["totalUsd"])


@pytest.mark.parametrize("way", ["block", "record_answer", "POST /answers"])
def test_an_answer_that_nobody_rated_counts_at_once(recorder, token_api, way):
    if way == "block":
        with recorder.answer(**MESSAGE) as answer:
            answer.add(anthropic(), cost_usd=0.25)
    elif way == "record_answer":
        recorder.record_answer(**MESSAGE, calls=[ModelCall("m", None, 0.25)])
    else:
        assert token_api.post_answer(calls=[{"model": "m", "costUsd": 0.25}]).status_code == 200
    assert spend(token_api) == (1, 0.25)


def test_a_row_is_keyed_by_its_last_write_and_counts_at_its_own_time(recorder, table, api, clock):
    for usd in (0.25, 0.5):
        clock.shift(timedelta(hours=3))
        calls = [ModelCall("m", None, usd)]
        recorder.record_answer(**MESSAGE, calls=calls, answered_at=ago(days=5))
        (row,) = table.rows("C#")
        assert datetime.fromisoformat(row["GSI1SK"]) > ago(minutes=1)
        assert spend(api, days=6) == (1, usd)
    assert spend(api, days=4) == (0, 0)


def test_one_users_sessions_use_every_partition_and_all_are_read(recorder, table, api, wire):
    for number in range(40):
        ids = MESSAGE | {"session_id": f"chat-{number}"}
        recorder.record_answer(**ids, calls=[ModelCall("m", None, 0.25)])
    wire.inject(small_pages, "Query", times=ALWAYS)

    assert {row["GSI1PK"] for row in table.rows("C#")} == set(ANSWER_PARTITIONS)
    assert spend(api) == (40, 10)
    assert "Scan" not in wire.operations()
