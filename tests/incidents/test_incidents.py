"""An incident from one check to the next."""

import random

from tests.support.answers import NOW, rated, watch_on
from tests.support.watched import causes, changed, days_on, states, steady, thumbs


def day_by_day(answers, *days, known=()):
    for day in days:
        checked = watch_on(answers, days_on(day), known)
        known = checked.tracked
    return checked


def test_it_recovers_on_one_day_of_fresh_thumbs_and_the_bad_ones_do_not_open_it_again():
    answers = changed(0.2, 0.5, n=150) + thumbs(days=range(-5, 1), n=150)
    checked = day_by_day(answers, 0, 1)
    assert states(checked) == ["recovered"]
    assert checked.incidents[0].end_sentence == (
        "Recovered by 2026-07-01 12:00 UTC: it is back at 20.0% down (n=150), "
        "against a baseline of 20.0% for those weekdays (n=4,200 in all)."
    )
    assert states(day_by_day(answers, 1.1, 5, known=checked.tracked)) == ["recovered"]


def test_a_short_bad_run_at_the_start_is_not_the_level_to_recover_from():
    answers = thumbs(n=100) + rated(21, 1, days_ago=2.95) + thumbs(0.42, range(0, 3), n=100)
    assert states(day_by_day(answers, 0, 0.04, 1)) == ["open"]


def test_a_relapse_is_a_new_incident():
    answers = changed(0.2, 0.5, n=150) + thumbs(days=[0], n=150) + thumbs(0.5, (-1, -2), n=150)
    assert states(day_by_day(answers, 0, 1, 3)) == ["recovered", "open"]


def test_a_drop_that_lasts_does_not_become_its_own_baseline():
    checked = day_by_day(changed(0.2, 0.5, until=-40), 0, 40)
    assert (states(checked), checked.incidents[0].usual.down_rate) == (["open"], 0.2)


def test_a_few_good_thumbs_are_no_recovery():
    answers = changed(0.2, 0.6, n=30) + thumbs(0, (0, -1, -2), n=4)
    assert states(day_by_day(answers, 0, 3)) == ["open"]


def test_when_thumbs_stop_for_three_days_it_has_no_data_and_the_silence_raises_no_alarm():
    answers = changed(0.2, 0.6)
    silent = day_by_day(answers, 0, 0.5)
    assert states(silent) == ["open", "open"]
    stopped = day_by_day(answers, 3, known=silent.tracked)
    assert [(one.kind, one.state, one.raises_alarm) for one in stopped.incidents] == [
        ("drop", "noData", False),
        ("silence", "open", False),
    ]
    assert "This is not a recovery." in stopped.incidents[0].end_sentence
    assert day_by_day(answers, 4, 30, known=stopped.tracked).tracked == stopped.tracked

    still_bad = day_by_day(answers + thumbs(0.6, (-4, -5)), 6, known=stopped.tracked)
    assert states(still_bad) == ["noData", "recovered", "open"]


def test_a_small_fleet_that_falls_quiet_has_no_data_and_is_no_silence():
    answers = changed(0.1, 0.9, n=10)
    quiet = day_by_day(answers, 0, 1)
    assert states(quiet) == ["open"]
    assert states(day_by_day(answers, 3, known=quiet.tracked)) == ["noData"]


def test_a_fleet_that_is_always_quiet_at_the_weekend_is_no_silence():
    weekdays = [day for day in range(1, 32) if days_on(0.1 - day).weekday() < 5]
    sunday_night = days_on(-1.6)
    assert not watch_on(thumbs(days=weekdays, n=200), sunday_night).incidents


def a_bad_release(*days):
    return thumbs(0.7, days, app_version="2")


def test_a_withdrawn_arm_has_recovered_and_is_news_again_if_it_comes_back():
    answers = thumbs(days=range(-4, 32), app_version="1") + a_bad_release(1, 2, -2, -3)
    withdrawn = day_by_day(answers, 0, 1, 2)
    assert states(withdrawn) == ["recovered"]
    assert 'app version "2" was withdrawn, and the fleet is normal again' in (
        withdrawn.incidents[0].end_sentence
    )
    again = day_by_day(answers, 4, known=withdrawn.tracked)
    assert (states(again), causes(again)[1]) == (["recovered", "open"], ("appVersion", "2"))


def test_withdrawing_an_arm_is_no_recovery_while_the_fleet_is_bad():
    answers = steady(app_version="1") + a_bad_release(1, 2)
    checked = day_by_day(answers + thumbs(0.7, (0, -1), n=100, app_version="1"), 0, 2)
    assert set(states(checked)) == {"open"}


def test_an_agent_that_rests_at_the_weekend_has_not_been_withdrawn():
    weekdays = [day for day in range(-5, 32) if days_on(0.1 - day).weekday() < 5]
    answers = thumbs(days=range(-5, 32), n=100, agent="always")
    for day in weekdays:
        answers += thumbs(0.7 if day < 2 else 0.2, [day], agent="office")
    assert states(day_by_day(answers, 0, 5, 6)) == ["open"]


def fleet_with(**bad_from):
    return [
        one
        for agent in "abcd"
        for one in changed(
            0.2, 0.6 if agent in bad_from else 0.2, bad_from.get(agent, 0), -2, agent=agent
        )
    ]


def test_a_second_drop_elsewhere_is_a_second_incident():
    assert causes(day_by_day(fleet_with(a=3, b=-1), 0, 3)) == [("agent", "a"), ("agent", "b")]


def test_a_drop_everywhere_does_not_hide_an_arm_that_then_gets_far_worse():
    answers = [one for agent in "abc" for one in changed(0.2, 0.4, until=-2, agent=agent)]
    answers += changed(0.2, 0.4, until=0, agent="d") + thumbs(0.9, (-1, -2), agent="d")
    everywhere = day_by_day(answers, 0, 1)
    assert causes(everywhere) == [None]
    assert causes(day_by_day(answers, 3, known=everywhere.tracked)) == [None, ("agent", "d")]


def test_a_closed_incident_is_the_new_normal_and_a_further_drop_is_news():
    answers = changed(0.2, 0.5, until=-9, n=100) + thumbs(0.85, (-10, -11, -12), n=100)
    closed = [watch_on(answers).tracked[0].ended("closed", NOW)]
    quiet = day_by_day(answers, 0.1, 5, 10, known=closed)
    assert states(quiet) == ["closed"]
    assert states(day_by_day(answers, 13, known=closed)) == ["closed", "open"]


def test_a_closed_silence_is_not_told_again_until_thumbs_have_come():
    closed = [watch_on(steady(), days_on(1)).tracked[0].ended("closed", days_on(1))]
    assert states(day_by_day(steady(), 2, known=closed)) == ["closed"]
    returned = steady() + rated(9, 0, days_ago=-2)
    assert states(day_by_day(returned, 4, known=closed)) == ["closed", "open"]


def test_a_mended_tools_usual_errors_are_no_news_and_its_next_failure_is():
    def day(number, errors):
        sound = thumbs(days=[number], n=200 - errors, tool_errors=0)
        return sound + thumbs(0.7, [number], n=errors, tool_errors=1)

    answers = [one for at in range(-6, 32) for one in day(at, 100 if at in (1, -6) else 10)]
    mended = day_by_day(answers, 0, 1, 5)
    assert (causes(mended), states(mended)) == ([("toolErrors",)], ["recovered"])
    assert causes(day_by_day(answers, 7, known=mended.tracked)) == [("toolErrors",)] * 2


def test_a_slow_decline_does_not_hide_a_sudden_drop():
    creeping = [one for day in range(-1, 71) for one in thumbs(0.4 - min(day, 42) / 168, [day])]
    opened = day_by_day(creeping, 0, 1)
    assert [one.kind for one in opened.incidents] == ["decline"]
    later = day_by_day(creeping + thumbs(0.9, [-1], n=200), 2, 2.05, known=opened.tracked)
    assert [one.kind for one in later.incidents] == ["decline", "drop"]


def test_whatever_happens_a_second_check_on_the_same_thumbs_opens_nothing_again():
    rng, answers, known = random.Random(0), [], []
    choices = {"agent": "ab", "model": "xy", "app_version": "12", "tool_errors": (0, 0, 0, 1)}
    for day in range(14, -9, -1):
        bad, how_bad = rng.choice(["a", "x", "2", 1]), rng.choice([0.2, 0.9]) if day < 4 else 0.2
        for _ in range(rng.choice([0, 8, 8, 8])):
            facts = {name: rng.choice(arms) for name, arms in choices.items()}
            answers += thumbs(how_bad if bad in facts.values() else 0.2, [day], n=20, **facts)
    for day in range(0, 9, 2):
        known = day_by_day(answers, day, day, known=known).tracked
        still_open = [(one.series, one.kind) for one in known if one.state == "open"]
        assert len(set(still_open)) == len(still_open)
        if still_open and rng.random() < 0.3:
            known[-1] = known[-1].ended("closed", days_on(day))
    assert len(watch_on(answers, days_on(8), known).tracked) == len(known) > 0
