"""What the watch makes of each guardrail, and which incidents raise the alarm."""

from datetime import timedelta
from math import exp
from random import Random

import pytest

from response_feedback.incidents.tracker import MOST_OPEN
from tests.support.answers import NOW, failing, given, share, watch_on_every_answer
from tests.support.watched import days_on

EARLIER, LATELY = (4, 8, 9, 10, 15, 16, 17), (1, 2, 3)
SOUND = {"outcome": "completed", "calls": 1}


def answers(days, n=100, model="a", regenerated=None, **facts):
    """Day 1 is the last 24 hours."""
    made = given(model, n, days=[day - 0.1 for day in days], **SOUND | facts)
    is_hit = share(regenerated or 0)
    return [
        one._replace(columns=None if regenerated is None else {"regenerated": is_hit(place)})
        for place, one in enumerate(made)
    ]


def taking(seconds, spread=0.6):
    rng = Random(seconds)
    return lambda _: round(1000 * seconds * exp(rng.gauss(-(spread**2) / 2, spread)))


def unclosed(rate):
    return {"outcome": share(rate, "interrupted", "completed"), "calls": share(rate, None, 1)}


def told(checked):
    return [(one.counts, one.raises_alarm) for one in checked.incidents if one.state == "open"]


@pytest.mark.parametrize(("usual", "slow"), [(4, 12), (2, 60)])
def test_a_slowdown_names_its_cause_in_seconds_and_raises_no_alarm(usual, slow):
    fleet = answers(EARLIER + LATELY, duration_ms=taking(usual))
    checked = watch_on_every_answer(fleet + answers(LATELY, model="b", duration_ms=slow * 1000))
    assert told(checked) == [("duration", False)]
    sentence, took = checked.incidents[0].sentence, checked.incidents[0].took
    assert took.usual_ms == pytest.approx(1000 * usual, rel=0.1)
    assert sentence.startswith('Answers got slower for the new model "b", since about')
    assert f"they took {slow}.0 s on average, against {took.usual_ms / 1000:.1f} s" in sentence


@pytest.mark.parametrize("spread", [0, 0.6])
def test_a_rise_of_under_a_second_is_no_slowdown(spread):
    fleet = answers(EARLIER, duration_ms=taking(0.5, spread))
    lately = taking(0.5, spread)
    assert not told(
        watch_on_every_answer(fleet + answers(LATELY, duration_ms=lambda n: lately(n) + 900))
    )


def test_more_of_a_slow_agent_or_a_new_one_is_no_slowdown():
    fleet = answers(EARLIER + LATELY, agent="chat", duration_ms=taking(2))
    fleet += answers(EARLIER, n=5, agent="research", duration_ms=taking(40))
    fleet += answers(LATELY, agent="research", duration_ms=taking(40))
    checked = watch_on_every_answer(fleet + answers(LATELY, agent="new", duration_ms=taking(90)))
    assert not told(checked)
    assert {one.measure: one.status for one in checked.guardrails}["duration"] == "checked"


def test_a_lasting_slowdown_never_becomes_normal_and_one_that_is_mended_ends():
    fleet = answers(EARLIER, duration_ms=taking(4))
    fleet += answers((3, 2, 1, *range(-39, 0, 3)), duration_ms=taking(12))
    opened = watch_on_every_answer(fleet)
    later = watch_on_every_answer(fleet, days_on(40), opened.tracked)
    assert [one.state for one in later.incidents] == ["open"]

    fleet += answers([-41], duration_ms=taking(4))
    (ended,) = watch_on_every_answer(fleet, days_on(42), later.tracked).incidents
    assert ended.state == "recovered"


@pytest.mark.parametrize(("rate", "expected"), [(0.6, []), (0.7, [("stopped", False)])])
def test_stopping_must_also_look_a_quarter_more_common(rate, expected):
    fleet = answers(EARLIER, n=1000, outcome=share(0.5, "stopped", "completed"))
    fleet += answers(LATELY, n=1000, outcome=share(rate, "stopped", "completed"))
    assert told(watch_on_every_answer(fleet)) == expected


def test_an_unclosed_answer_may_be_a_lost_write_and_the_hosts_interruption_is_a_failure():
    usual = answers(EARLIER, ending="complete")
    checked = watch_on_every_answer(usual + answers(LATELY, **unclosed(0.3)))
    assert told(checked) == [("unclosed", False)]
    assert "only their last write was lost" in checked.incidents[0].sentence

    by_the_host = answers(LATELY, outcome=share(0.3, "interrupted", "completed"))
    assert told(watch_on_every_answer(usual + by_the_host)) == [("failed", True)]


def by_a_newer_recorder(days, n=100, **facts):
    endings, failed_calls = share(0.15, "truncated", "complete"), share(0.15, 1, None)
    return answers(days, n, ending=endings, failed_calls=failed_calls, **facts)


@pytest.mark.parametrize(("canary", "in_the_older_snapshot"), [(0, None), (0, 0), (10, 0)])
def test_what_an_upgrade_begins_to_show_opens_nothing(canary, in_the_older_snapshot):
    newer = {"app_version": "2", "regenerated": 0.15, **unclosed(0.1)}
    fleet = answers(EARLIER, app_version="1", regenerated=in_the_older_snapshot)
    fleet += by_a_newer_recorder(EARLIER[:4], canary, **newer)
    assert not told(watch_on_every_answer(fleet + by_a_newer_recorder(LATELY, **newer)))


def test_nor_does_a_gradual_upgrade_of_an_app_that_names_no_release():
    fleet = answers(EARLIER) + by_a_newer_recorder(EARLIER[:4], 20) + by_a_newer_recorder(LATELY)
    assert not told(watch_on_every_answer(fleet))


def test_after_an_upgrade_a_real_rise_is_found():
    fleet = answers(EARLIER, app_version="1") + by_a_newer_recorder(EARLIER[:4], app_version="2")
    fleet += answers(LATELY, app_version="3", ending=share(0.6, "refused", "complete"))
    assert told(watch_on_every_answer(fleet)) == [("incomplete", True)]


def weeks_of(days, model="a"):
    return answers(days, model=model, failed_calls=0, regenerated=0.05, duration_ms=2000, down=0.2)


def outage_on(days, model="a", failed=0.4):
    facts = {"failed_calls": share(0.6, 1, 0), "regenerated": 0.4, "duration_ms": 30_000}
    return answers(days, model=model, outcome=failing(failed), down=0.6, **facts)


def assert_it_stays_one_incident(fleet, opened):
    (incident,) = opened.incidents
    assert incident.counts == "failed"
    assert incident.also_in == ["down", "failedCalls", "duration", "regenerated"]
    assert "Also, more answers were rated down, had a failed call" in incident.sentence
    assert watch_on_every_answer(fleet, days_on(5), opened.tracked).tracked == opened.tracked

    closed = [opened.tracked[0].ended("closed", NOW + timedelta(hours=1))]
    assert not told(watch_on_every_answer(fleet, days_on(5), closed))


@pytest.fixture(scope="module")
def outage_everywhere():
    return watch_on_every_answer(weeks_of(EARLIER) + outage_on([1]))


def test_one_outage_is_one_incident_however_long_it_lasts(outage_everywhere):
    assert_it_stays_one_incident(weeks_of(EARLIER) + outage_on(range(-4, 2)), outage_everywhere)


def test_so_is_one_models_outage():
    fleet = weeks_of(EARLIER) + outage_on(range(-4, 4)) + weeks_of([*EARLIER, *range(-4, 4)], "b")
    assert_it_stays_one_incident(fleet, watch_on_every_answer(fleet))


def test_what_outlasts_an_outage_becomes_an_incident_of_its_own(outage_everywhere):
    fleet = weeks_of(EARLIER) + outage_on([1]) + outage_on([0, -1], failed=0)
    checked = outage_everywhere
    for days in (1, 2):
        checked = watch_on_every_answer(fleet, days_on(days), checked.tracked)
    assert (checked.incidents[0].state, told(checked)) == ("recovered", [("down", True)])


@pytest.fixture(scope="module")
def slowdown():
    usual = {"duration_ms": 2000, "down": 0.2}
    fleet = answers(EARLIER + LATELY + (0,), **usual) + answers(EARLIER, model="b", **usual)
    fleet += answers([1], model="b", duration_ms=30_000, down=0.2)
    (slow,) = watch_on_every_answer(fleet).tracked
    return fleet, slow


@pytest.mark.parametrize(
    ("worse", "counts"), [({"outcome": failing(0.4)}, "failed"), ({"down": 0.7}, "down")]
)
def test_incidents_that_raise_no_alarm_neither_hide_one_that_does_nor_take_its_room(
    slowdown, worse, counts
):
    fleet, slow = slowdown
    then = answers([0], n=200, model="b", duration_ms=30_000, **worse)
    later = watch_on_every_answer(fleet + then, days_on(1), [slow] * MOST_OPEN)
    assert told(later) == [("duration", False)] * MOST_OPEN + [(counts, True)]
