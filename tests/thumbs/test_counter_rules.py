from datetime import timedelta

import pytest

from response_feedback.thumbs.counters import Counts, PreviousThumb, delta
from tests.support.calls import START


@pytest.mark.parametrize(
    ("was", "becomes", "change"),
    [(0, 1, (1, 0)), (0, -1, (0, 1)), (1, 1, (0, 0)), (1, -1, (-1, 1)), (-1, 0, (0, -1))],
)
def test_counters_move_by_the_difference(was, becomes, change):
    assert delta(PreviousThumb(was), becomes, Counts(5, 5), START) == change


@pytest.mark.parametrize(("seconds", "change"), [(1, (-1, 0)), (36, (0, 0))])
def test_without_counters_only_a_thumb_whose_count_may_be_on_its_way_is_subtracted(seconds, change):
    previous = PreviousThumb(1, updated_at=START - timedelta(seconds=seconds))
    assert delta(previous, 0, None, START) == change


def test_a_counter_below_zero_is_shown_as_zero():
    assert Counts(-1, 2).shown() == (0, 2)
