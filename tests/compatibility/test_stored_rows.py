"""Rows that a release wrote read whole today, and a release reads today's."""

import pytest

from benchmarks.scale.figures import less_corrected
from response_feedback.recorder import ModelCall, Recorder
from tests.compatibility.comparing import ask, within
from tests.recording.conftest import MESSAGE
from tests.support.releases import FIRST, SECOND
from tests.support.responses import anthropic
from tests.support.stamper import run_stamper

DESCRIBED = {"modelInfo": {"modelId": "m"}, "turnAgentId": "a", "appVersion": "2"}
STAMP_VERSIONS = {FIRST: None, SECOND: 2}  # Version 1 does not give its number.


def answers(api):
    return {"thumbs": api.thumbs().json, "profile": api.profile().json, "fleet": api.fleet().json}


@pytest.fixture
def written(released, host, table, session):
    costs = table.add_turn(1, 0.25, turn="full", agentSwitched=True, **DESCRIBED)
    costs += table.add_turn(3, 0.5, turn="none", compactionEvents=[{"kind": "applied"}])
    read_then = ask(released, "use_release.py", "write")
    del read_then["fleet"]["window"]
    return costs, read_then


def test_thumbs_signals_and_stamps_read_as_they_did(api, table, written, commit):
    costs, read_then = written
    read_then["fleet"] = less_corrected(read_then["fleet"])
    stamps = [row["turnFacts"] for row in table.rows("F#") if "turnFacts" in row]
    assert len(stamps) == 3
    assert [stamp.get("version") for stamp in stamps if stamp] == [STAMP_VERSIONS[commit]] * 2
    assert read_then["profile"]["feedback"]["implicit"] == {"copied": 1, "continued": 1}
    assert within(answers(api), read_then) == read_then

    for row in costs:
        table.remove(row)
    assert within(api.fleet().json, read_then["fleet"]) == read_then["fleet"]


def test_counted_as_still_gives_back_what_each_thumb_added(api, table, written):
    assert [row.get("countedAs") for row in table.rows("F#") if "value" in row] == [None, 1, 0]
    for index in (1, 3, 99):
        api.delete(message=index)
    assert table.counts() == (0, 0)


def test_an_answer_that_the_second_release_recorded_reads_as_it_did(second, api):
    read_then = ask(second, "use_release.py", "record")
    del read_then["fleet"]["window"]
    assert read_then["fleet"]["arms"]["model"][0]["meanCostUsd"] == 0.5
    assert within(answers(api), read_then) == read_then


def test_recording_it_again_today_replaces_all_the_rows_of_that_release(second, api, table):
    ask(second, "use_release.py", "record")
    Recorder(table.resource.name).record_answer(**MESSAGE, calls=[ModelCall("m", None, 0.125)])
    (thumb,) = api.answers().json["thumbs"]
    assert (thumb["costUsd"], thumb["calls"]) == (0.125, 1)


def test_after_a_rollback_a_release_reads_a_recorded_answer_and_skips_a_text_id(
    released, api, table
):
    recorder = Recorder(table.resource.name, strict=True)
    for message_id in (3, "text"):
        with recorder.answer(**MESSAGE | {"message_id": message_id}) as answer:
            answer.add(anthropic())
    api.put(-1)
    table.add_thumb("text")
    read_there = ask(released, "use_release.py", "read")
    assert list(read_there["thumbs"]["feedback"]) == ["3"]
    assert read_there["fleet"]["arms"]["model"][0]["meanCostUsd"] == 0.0045


def test_after_a_rollback_the_released_code_reads_our_rows(released, api, table, session):
    costs = table.add_turn(1, 0.10, 0.20, 0.05, turn="full", outcome="completed", **DESCRIBED)
    table.add_thumb(5, -1, reason="wrong")
    api.put(1, message=7)
    api.signal()
    assert run_stamper() == 1
    for row in costs:
        table.remove(row)

    read_there = ask(released, "use_release.py", "read")

    del read_there["fleet"]["window"]
    assert read_there["fleet"]["arms"]["model"][0]["meanCostUsd"] == 0.35
    assert within(answers(api), read_there) == read_there
