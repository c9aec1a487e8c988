"""The watch names a kept rollout whose answers get worse, and no other."""

import pytest

from tests.support.answers import failing, given, watch_on, watch_on_every_answer
from tests.support.watched import EARLIER, LATELY, changed, steady

KEPT = {"cheaper": "1.6.kept"}


def failures(before, lately, n=100, model="a", **facts):
    return [
        one
        for days, rate in ((EARLIER[::2], before), (LATELY, lately))
        for one in given(model, n, days=[day - 0.1 for day in days], outcome=failing(rate), **facts)
    ]


def named(checked):
    (incident,) = checked.incidents
    return [(one.name, one.share, one.others_too) for one in incident.kept_rollouts]


def test_one_that_covers_everything_is_named_as_no_proven_cause():
    checked = watch_on_every_answer(failures(0.01, 0.5, rollouts=KEPT))
    assert checked.incidents[0].sentence.endswith(
        'The kept rollout "cheaper" gave all of these answers. That does not prove that it is the '
        "cause. To roll it back, run `response-feedback rollout roll-back cheaper`."
    )


def test_one_that_covers_a_small_part_is_found_by_its_own_thumbs():
    rest = steady() + steady() + steady(rollouts={"sound": "1.6.kept"})
    checked = watch_on(rest + changed(0.2, 0.55, rollouts=KEPT))
    assert named(checked) == [("cheaper", 1, False)]
    assert 'for kept rollout "cheaper"' in checked.incidents[0].sentence
    assert "cheaper" not in checked.incidents[0].query


def test_one_that_was_kept_only_now_is_named_too():
    fleet = failures(0.01, 0.01)
    fleet += given("a", 100, days=[0.9, 1.9], outcome=failing(0.5), rollouts=KEPT)
    assert named(watch_on_every_answer(fleet)) == [("cheaper", 1, False)]


def test_when_everything_gets_worse_it_says_that_the_others_did_too():
    fleet = failures(0.01, 0.4, rollouts=KEPT) + failures(0.01, 0.4)
    assert named(watch_on_every_answer(fleet)) == [("cheaper", 0.5, True)]


def test_of_two_that_overlap_only_the_one_that_got_worse_throughout_gave_all():
    fleet = failures(0.01, 0.5, rollouts=KEPT | {"shorter": "2.9.kept"})
    fleet += failures(0.01, 0.5, rollouts=KEPT)
    assert named(watch_on_every_answer(fleet)) == [("cheaper", 1, False), ("shorter", 0.5, True)]


@pytest.mark.parametrize(("model", "always"), [("a", 0.01), ("a", 0.3), ("b", 0.3)])
def test_one_whose_answers_are_as_they_were_is_not_named(model, always):
    fleet = failures(0.01, 0.4) + failures(always, always, n=30, model=model, rollouts=KEPT)
    assert named(watch_on_every_answer(fleet)) == []


def test_one_that_is_still_running_is_left_to_its_own_step():
    fleet = failures(0.01, 0.5, rollouts={"cheaper": "1.2.candidate"})
    assert named(watch_on_every_answer(fleet)) == []
