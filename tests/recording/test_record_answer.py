"""An app records its answers, and the service then works as it does beside the host."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from response_feedback.recorder import InvalidInput, ModelCall, TableUnavailable
from tests.support.client import Client
from tests.support.rows import ago
from tests.support.wire import denied

USAGE = {"inputTokens": 100, "outputTokens": 20, "totalTokens": 120, "cacheReadInputTokens": 7}
CALL = ModelCall("us.amazon.nova-lite-v1:0", USAGE | {"cacheDetails": [{"ttl": "PRIVATE"}]}, 0.25)
OWNER = {"user_id": "user-1", "session_id": "s1"}


@pytest.fixture
def record(recorder):
    return lambda **given: recorder.record_answer(
        **OWNER | {"message_id": 3, "calls": [CALL]} | given
    )


def test_a_turn_of_several_calls_is_one_rated_answer_with_all_its_facts(host, table, record):
    calls = [CALL, CALL._replace(cost_usd=Decimal("0.5")), CALL]
    facts = {"agent_id": "research", "app_version": "1.2.0+7", "outcome": "completed"}
    record(calls=calls, duration_ms=1234.5, codes={"experiment.variant": "b"}, **facts)
    api = Client(FEEDBACK_DIMENSIONS="variant=experiment.variant")
    api.put(-1)

    (thumb,) = api.answers().json["thumbs"]

    expected = {
        **{"costUsd": 1, "calls": 3, "inputTokens": 300, "outputTokens": 60, "durationMs": 1234},
        **{"model": CALL.model_id, "agent": "research", "appVersion": "1.2.0+7", "variant": "b"},
        **{"outcome": "completed", "turnClass": None},
    }
    assert {name: thumb[name] for name in expected} == expected
    assert "PRIVATE" not in str(table.rows())


def test_answers_in_quick_succession_stay_apart(api, record):
    turn_classes = {3: "full", 5: "digestOnly", 7: "retrieved", 9: "none"}
    record(message_id=1, calls=[CALL, CALL])
    for index, turn_class in turn_classes.items():
        record(
            message_id=index, calls=[CALL, ModelCall()], duration_ms=60_000, turn_class=turn_class
        )
    record(message_id=11, duration_ms=60_000)
    for index in (11, *turn_classes, 1):
        api.put(message=index)
    found = {
        one["messageId"]: (one["calls"], one["costUsd"], one["turnClass"])
        for one in api.answers().json["thumbs"]
    }
    assert found == {
        1: (2, 0.5, None),
        **{index: (2, None, turn_class) for index, turn_class in turn_classes.items()},
        11: (1, 0.25, None),
    }


def test_a_repeat_changes_only_its_time_key_and_no_answer_erases_the_counters(api, table, record):
    def rows():
        return [row | {"GSI1SK": None} for row in table.rows()]

    record(calls=[CALL, CALL])
    api.put(-1)
    record(message_id=5)
    before = rows()
    record(calls=[CALL, CALL])
    record(message_id=5)
    assert (rows(), table.counts()) == (before, (0, 1))


def test_a_repeat_finishes_what_a_failure_left(table, record, wire):
    wire.inject(denied, "UpdateItem", "S#")
    with pytest.raises(TableUnavailable):
        record(calls=[CALL, CALL])
    record(calls=[CALL, CALL])
    assert [row["SK"][0] for row in table.rows()] == ["C", "S"]


@pytest.mark.parametrize(("calls", "usd"), [([CALL], 0.25), ([], 0), ([ModelCall("m", {})], None)])
def test_recording_again_leaves_none_of_the_old_calls(record, recorded, calls, usd):
    record(calls=[CALL, CALL, CALL])
    record(calls=calls)
    assert recorded("calls", "cost_usd") == (len(calls), usd)


@pytest.mark.parametrize("three", [3.0, Decimal(3), " 3"], ids=repr)
def test_a_message_id_can_be_any_kind_of_whole_number(record, facts, three):
    record(message_id=three)
    assert facts("messageId", "costUsd") == (3, 0.25)


def test_it_prices_nothing(record, facts):
    record(calls=[CALL._replace(cost_usd=None)])
    assert facts("costUsd", "inputTokens") == (None, 100)


def test_a_deleted_session_stays_deleted(api, recorder, record):
    record(answered_at=ago(days=1))
    recorder.delete_session(**OWNER)
    record(message_id=5)
    assert api.put().status_code == 404


BAD_ARGUMENTS = [
    ({"session_id": "PRIVATE words"}, "session_id"),
    ({"user_id": "PRIVATE words"}, "user_id"),
    ({"agent_id": "PRIVATE words, five in all"}, "agent_id"),
    ({"message_id": -1}, "message_id"),
    *(({"message_id": wrong}, "message_id") for wrong in (True, 1.5, 1e18, Decimal("inf"))),
    ({"calls": None}, "calls"),
    ({"calls": [ModelCall(usage="PRIVATE")]}, "usage"),
    ({"calls": [ModelCall(cost_usd=10**400)]}, "cost_usd"),
    ({"answered_at": datetime.max.replace(tzinfo=UTC)}, "answered_at"),
    ({"codes": 7}, "codes"),
    ({"codes": {7: "a"}}, "codes"),
    ({"calls": [CALL, ModelCall("PRIVATE words")]}, "model_id"),
    ({"calls": [ModelCall(cost_usd=float("nan"))]}, "cost_usd"),
    ({"calls": [ModelCall(usage={"input_tokens": 3})]}, "usage: must have inputTokens"),
    ({"calls": ["PRIVATE"]}, "calls"),
    ({"answered_at": datetime.fromisoformat("2026-01-01T00:00")}, "answered_at"),
    ({"codes": {"variant": "PRIVATE words"}}, "must be a flag"),
    ({"codes": {"title": "a"}}, "holds content"),
    ({"codes": {"cost": 1}}, "already an attribute"),
    ({"codes": {"a,b": 1}}, "attribute paths"),
]


def test_text_and_bad_numbers_are_refused_before_any_write(record, wire, subtests):
    for given, cause in BAD_ARGUMENTS:
        with subtests.test(f"{given!r:.60}"):
            with pytest.raises(InvalidInput, match=cause) as refused:
                record(**given)
            assert wire.calls == []
            assert "PRIVATE" not in str(refused.value)
