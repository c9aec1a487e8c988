import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from response_feedback.answers.calls import SessionCalls
from response_feedback.answers.turns import SessionTurns
from tests.support.calls import DAY, HOUR, MINUTE, call, thumb, turn, turns_of

TOOL = {"toolCalls": {"search": {"calls": 1, "errors": 0}}}


def rated(calls, index, *, second=200 * DAY, undated=()):
    return turns_of(calls, undated).rated_by(thumb(index, second=second))


def two_calls(first, second):
    return rated([call(1, **first), call(3, turnDurationMs=9000, **second)], 3)


@pytest.mark.parametrize("index", [1, 3, 5])
def test_a_thumb_on_any_call_rates_the_whole_turn(index):
    whole = rated(turn(1, 0.10, 0.20, 0.05), index)
    assert (whole.cost_usd, whole.calls) == (0.35, 3)


@pytest.mark.parametrize(
    ("earlier", "closing", "joined"),
    [
        pytest.param({}, {"second": 60, "turnDurationMs": 60_000}, True, id="within the duration"),
        pytest.param({}, {"second": 65, "turnDurationMs": 60_000}, True, id="within the slack"),
        pytest.param({}, {"second": 66, "turnDurationMs": 60_000}, False, id="before the turn"),
        pytest.param(TOOL, {"second": 10}, True, id="tools, moments before"),
        pytest.param(TOOL, {"second": 11}, False, id="tools, long before"),
        pytest.param({"toolCalls": {}}, {"second": 1}, False, id="no tools"),
        pytest.param({}, {"second": 0}, False, id="no evidence"),
        pytest.param(TOOL | {"turnDurationMs": 0}, {"turnDurationMs": 9000}, False, id="closed"),
        pytest.param(TOOL | {"second": 60}, {"turnDurationMs": 9000}, False, id="written later"),
        pytest.param({"user": "other"}, {"turnDurationMs": 9000}, False, id="someone else's"),
        pytest.param({"callKind": "title"}, {"turnDurationMs": 9000}, False, id="side call"),
    ],
)
def test_an_earlier_row_joins_only_on_evidence(earlier, closing, joined):
    found = rated([call(1, 0.1, **earlier), call(3, 0.2, **closing)], 3)
    assert found.cost_usd == (0.3 if joined else 0.2)


@pytest.mark.parametrize("index", [0, 1, 4])
def test_only_the_index_two_lower_joins(index):
    assert rated([call(index, 0.1, **TOOL), call(5, 0.2, turnDurationMs=9000)], 5).calls == 1


def test_rows_without_durations_chain_through_their_tools():
    calls = [call(1, 1, **TOOL), call(3, 2, second=8, **TOOL), call(5, 4, second=16)]
    assert rated(calls, 5).cost_usd == 7


def test_rows_at_one_index_are_one_answer_only_within_an_hour():
    costs = [
        rated([call(1, 0.5), call(1, 0.01, second=gap)], 1).cost_usd for gap in (HOUR, HOUR + 1)
    ]
    assert costs == [0.51, 0.01]


@pytest.mark.parametrize(
    ("second", "cost"),
    [
        (-HOUR - 1, None),
        (-HOUR, 0.5),
        (MINUTE, 0.5),
        (100 * DAY - 2 * MINUTE, 0.5),
        (100 * DAY - 5, 0.03),
        (101 * DAY, 0.03),
    ],
)
def test_a_thumb_joins_the_answer_that_was_on_the_screen(second, cost):
    found = rated([*turn(3, 0.5), *turn(1, 0.01, 0.02, second=100 * DAY)], 3, second=second)
    assert (found and found.cost_usd) == cost


@pytest.mark.parametrize("cost", [None, -0.01, {"total": -1}, {"inputCost": 1}, "free", True])
def test_one_cost_that_is_unknown_or_negative_makes_the_turns_unknown(cost):
    assert rated(turn(1, cost, 0.2), 3).cost_usd is None


@pytest.mark.parametrize(
    ("undated", "cost"),
    [
        (call(5, 0.1), None),
        (call(3, 0.1), None),
        (call(1, 0.1), None),
        (call(1, 0.1, turnDurationMs=1), 0.3),
        (call(7, 0.1), 0.3),
        (call(3, 0.1, user="other"), 0.3),
        (call("voice:3", 0.1), 0.3),
    ],
)
def test_a_row_with_no_time_makes_unknown_the_turn_that_it_could_belong_to(undated, cost):
    assert rated(turn(3, 0.1, 0.2), 5, undated=[undated]).cost_usd == cost


@pytest.mark.parametrize(
    ("has_documents", "pages", "turn_class"),
    [(False, 4, "retrieved"), (False, 0, "digestOnly"), (True, 4, "full")],
)
def test_pages_read_by_any_call_class_the_turn(has_documents, pages, turn_class):
    both = {"hasDocuments": has_documents, "documentDigests": 1}
    assert two_calls(both | {"documentReads": {"pages": pages}}, both).turn_class == turn_class


def test_a_switch_or_a_compaction_on_any_call_counts():
    found = two_calls({"agentSwitched": True, "compactionEvents": [{"kind": "applied"}]}, {})
    assert (found.agent_switched, found.calls_since_compaction) == (True, 0)


def test_a_later_turn_counts_the_calls_since_a_compaction_up_to_its_answer():
    compacted = call(1, compactionEvents=[{"kind": "applied"}], turnDurationMs=1)
    assert rated([compacted, *turn(3, 1, 1, second=MINUTE)], 5).calls_since_compaction == 2


@pytest.mark.parametrize(
    "side_call",
    [
        {"messageId": None, "callKind": "title"},
        {"messageId": 3, "callKind": "tool_summary"},
        {"messageId": None, "callKind": "compaction", "compactionEvents": [{"kind": "applied"}]},
        {"messageId": "voice:3"},
        {"messageId": "extract:tooluse_1"},
        {"messageId": None},
    ],
)
def test_side_calls_change_no_fact_of_any_turn(side_call):
    compacted = call(3, second=MINUTE, compactionEvents=[{"kind": "applied"}], turnDurationMs=1)
    calls = [*turn(1, 1), compacted, *turn(5, 1, 1, second=2 * MINUTE)]
    side_calls = [call(None, 9, second=second, **side_call) for second in range(-10, 200, 10)]

    found = [rated([*calls, *side_calls], index) for index in (1, 3, 7)]

    assert [one.calls_since_compaction for one in found] == [None, 0, 2]
    assert found == [rated(calls, index) for index in (1, 3, 7)]


def test_tokens_and_tool_errors_add_up():
    tools = {"a": {"calls": 3, "errors": 2}, "b": {"calls": 1, "errors": 1}}
    found = two_calls(
        {"tokenUsage": {"inputTokens": 10, "outputTokens": 1}, "toolCalls": tools},
        {"tokenUsage": {"inputTokens": 20, "outputTokens": 2}, "outcome": "stopped"},
    )
    assert (found.input_tokens, found.output_tokens, found.tool_errors) == (30, 3, 3)
    assert (found.duration_ms, found.outcome) == (9000, "stopped")


def test_what_the_rows_do_not_say_is_unknown_not_zero():
    found = two_calls({"tokenUsage": {"inputTokens": 10}}, {"outcome": "any text"})
    assert (found.input_tokens, found.tool_errors, found.outcome) == (None, None, None)
    assert rated([call(1)], 1).duration_ms is None


@seed(2026)
@settings(max_examples=100, deadline=None, database=None)
@given(st.lists(st.lists(st.integers(1, 99), min_size=1, max_size=4), min_size=1), st.randoms())
def test_any_conversation_splits_into_the_turns_that_the_host_wrote(costs_by_turn, random):
    calls, expected, index = [], {}, 1
    for number, costs in enumerate(costs_by_turn):
        calls += turn(index, *costs, second=number)
        for _ in costs:
            expected[index] = sum(costs)
            index += 2
    random.shuffle(calls)
    newest = SessionTurns("s", SessionCalls(calls)).newest()
    found = {message.message_id: one.turn.cost_usd for message, one in newest.items()}
    assert found == expected
