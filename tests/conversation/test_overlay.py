import pytest

from response_feedback.conversation.overlay import overlay_thumbs
from tests.support.calls import thumb

DOWN = thumb(3).public()
SHOWN = {"feedback": DOWN.model_dump()}
STALE = {"feedback": {"value": 1}}


@pytest.mark.parametrize(
    ("before", "thumbs", "after"),
    [
        ({}, {3: DOWN}, {"metadata": SHOWN}),
        ({"metadata": STALE | {"cost": 1}}, {3: DOWN}, {"metadata": SHOWN | {"cost": 1}}),
        ({"metadata": STALE | {"cost": 1}}, {}, {"metadata": {"cost": 1}}),
        ({"metadata": STALE}, {}, {}),
        ({"metadata": SHOWN}, {3: DOWN}, {"metadata": SHOWN}),
        ({}, {0: DOWN}, {}),
    ],
)
def test_our_rows_decide_the_feedback_and_nothing_else(before, thumbs, after):
    message = {"id": "msg-a-7-3"}
    answer = {"messages": [message | before]}
    expected_change = before != after
    assert overlay_thumbs(answer, thumbs) == expected_change
    assert answer == {"messages": [message | after]}


@pytest.mark.parametrize(
    "messages", [None, "text", [None, 3, {"id": 3}, {"id": "msg-a-3", "metadata": "text"}]]
)
def test_a_shape_that_we_do_not_know_is_left_alone(messages):
    assert not overlay_thumbs({"messages": messages}, {3: DOWN})
