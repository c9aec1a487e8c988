from decimal import Decimal

import pytest

from response_feedback.answers.rework import rework
from tests.support.calls import DAY, MINUTE, thumb, turn, turns_of


@pytest.mark.parametrize("link", [6, Decimal(6)], ids=["int", "as boto3 reads it"])
def test_it_is_the_whole_rejected_turn_and_the_whole_turn_after_the_correction(link):
    calls = turn(1, 0.10, 0.20, 0.05) + turn(7, 0.30, 0.40, second=MINUTE)
    calls += turn(11, 9.0, second=2 * MINUTE)
    assert rework([thumb(5, retry=link)], turns_of(calls)) == (1.05, False)


@pytest.mark.parametrize("retries", [3, 4000])
def test_chained_retries_count_each_row_once(retries):
    calls = [one for n in range(retries + 1) for one in turn(2 * n + 1, 0.25, second=n)]
    thumbs = [thumb(2 * n + 1, retry=2 * n + 2, second=n) for n in range(retries)]
    assert rework(thumbs, turns_of(calls)) == (0.25 * (retries + 1), False)


def test_two_thumbs_that_link_one_correction_count_its_answer_once():
    calls = turn(1, 1) + turn(3, 2) + turn(5, 4)
    assert rework([thumb(1, retry=4), thumb(3, retry=4)], turns_of(calls)) == (7, False)


@pytest.mark.parametrize(
    ("calls", "usd"),
    [
        pytest.param(turn(1, 0.1, None) + turn(5, 0.4), 0.5, id="one call"),
        pytest.param(turn(1, 0.1, 0.2), 0.3, id="the new turn"),
        pytest.param(turn(5, 0.4), 0.4, id="the rejected turn"),
        pytest.param([], None, id="everything"),
    ],
)
def test_a_sum_with_an_unknown_part_is_flagged(calls, usd):
    assert rework([thumb(3, retry=4)], turns_of(calls)) == (usd, True)


@pytest.mark.parametrize("days", [-100, 100])
def test_another_answer_at_the_retrys_index_is_not_rework(days):
    calls = turn(1, 0.1) + turn(3, 9.0, second=days * DAY)
    assert rework([thumb(1, retry=2)], turns_of(calls)) == (0.1, True)
    calls += turn(3, 0.2, second=MINUTE)
    assert rework([thumb(1, retry=2)], turns_of(calls)) == (0.3, False)


def test_an_up_that_keeps_an_old_link_is_no_retry():
    assert rework([thumb(1, 1, retry=2)], turns_of(turn(1, 1) + turn(3, 1))) == (None, False)
