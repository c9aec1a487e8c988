"""What the watch takes for a drop, and what it does not."""

import random
from datetime import timedelta
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.support.answers import (
    NOW,
    failing,
    given,
    rated,
    report_on,
    share,
    watch_on,
    watch_on_every_answer,
)
from tests.support.watched import EARLIER, LATELY, causes, changed, days_on, steady, thumbs


def report_for(drop, answers):
    return report_on(answers, **dict(parse_qsl(urlsplit(drop.query).query)))


def test_a_new_release_is_set_against_the_fleets_earlier_weeks():
    answers = steady(app_version="1.0")
    answers += thumbs(0.6, days=(1, 2), app_version="1.1", reason="outdated")
    answers += rated(20, 1, user="loud", app_version="1.1", reason="length", days_ago=0.5)

    checked = watch_on(answers)

    (incident,) = checked.incidents
    assert incident.sentence == (
        'Answers got worse for the new app version "1.1", since about 2026-06-28 14:00 UTC: '
        "61.9% down (n=120) against 20.0% (n=1,400) in the rest of the fleet's earlier weeks. "
        "With the rest "
        'held equal, it is the likeliest cause. The leading reason is "outdated", from 60 of the '
        "61 people who gave a down."
    )
    assert ("1.1", "worse") in [(f.arm, f.verdict) for f in report_for(incident, answers).findings]


def test_a_drop_is_told_in_the_callers_zone_and_its_query_keeps_that_zone():
    answers = thumbs(app_version="1.0") + thumbs(0.6, days=(1, 2), app_version="1.1")
    checked = watch_on(answers, timeZone="asia/kolkata", ignored="as ever")
    (incident,) = checked.incidents
    assert "since about 2026-06-28 19:00 Asia/Kolkata" in incident.sentence
    shown = report_for(incident, answers)
    assert shown.window.timezone == "Asia/Kolkata"
    assert shown.split_at == "2026-06-28T19:00:00+05:30"


def test_a_bad_arms_own_first_days_do_not_become_its_normal():
    answers = steady(app_version="1.0") + thumbs(0.5, days=range(1, 9), app_version="1.1")
    assert causes(watch_on(answers)) == [("appVersion", "1.1")]


def test_an_arm_that_was_always_harder_is_no_drop_and_one_that_got_worse_is():
    assert not watch_on(steady(0.1, agent="easy") + steady(0.6, agent="hard")).incidents
    answers = changed(0.1, 0.4, agent="easy") + changed(0.6, 0.3, agent="hard")
    (drop,) = watch_on(answers).incidents
    assert (drop.series.arm, drop.is_new, drop.leading_reason) == ("easy", False, None)
    (period, *_) = report_for(drop, answers).findings
    assert (period.arm, period.verdict) == ("after", "worse")


def test_another_id_of_the_same_model_is_not_a_new_arm():
    usual = steady(0.05, model="easy") + thumbs(0.6, model="us.hard")
    assert not watch_on(usual + thumbs(0.6, LATELY, model="global.hard")).incidents


def test_with_no_earlier_thumbs_nothing_is_checked_and_a_few_days_are_enough():
    checked = watch_on(thumbs(0.9, LATELY))
    assert (checked.series, checked.incidents) == (0, [])
    assert causes(watch_on(thumbs(days=(4, 5), n=100) + thumbs(0.6, LATELY))) == [None]


@pytest.mark.parametrize("days_later", [-3, -1])
def test_a_harsh_weekend_is_no_drop_and_a_weekday_like_it_is(days_later):
    def week(is_bad):
        for day in range(1, 36):
            weekday = (NOW - timedelta(days=day - 0.1)).weekday()
            yield from thumbs(0.4 if weekday > 4 or is_bad(day) else 0.2, [day], n=150)

    assert not watch_on(list(week(lambda day: False)), days_on(days_later)).incidents
    if days_later == -3:
        assert watch_on(list(week(lambda day: day in (4, 5, 6))), days_on(-3)).incidents


def test_a_rise_that_the_fleets_days_often_make_is_no_drop():
    def fleet(spread):
        rng = random.Random(1)
        earlier = [thumbs(rng.gauss(0.3, spread), [day], n=300) for day in range(4, 40)]
        return [one for day in earlier for one in day] + thumbs(0.4, LATELY, n=300)

    assert [len(watch_on(fleet(spread)).incidents) for spread in (0, 0.08)] == [1, 0]


def test_a_slow_decline_is_found_once_there_are_ten_weeks():
    def creeping(days):
        return [one for day in days for one in thumbs(0.4 - 0.25 * min(day, 42) / 42, [day])]

    (incident,) = watch_on(creeping(range(1, 71))).incidents
    assert (incident.kind, incident.cause) == ("decline", None)
    assert incident.sentence.startswith("Answers are slowly getting worse overall, in the last two")
    assert not watch_on(creeping(range(1, 50))).incidents


def test_one_users_flood_changes_nothing():
    nearly_a_drop = changed(0.2, 0.32)
    assert not watch_on(nearly_a_drop + rated(200, 1, user="annoyed", days_ago=0.1)).incidents


def test_one_users_downs_barely_move_the_trend():
    answers = rated(90, 0.2) + rated(60, 1, user="annoyed")
    report = report_on(answers, days="3")
    (day,) = (one for one in report.daily if one.n)
    assert (day.n, day.down, day.down_rate) == (150, 78, round(23 / 95, 4))
    assert day.low < 0.2 < day.high < 0.4
    assert report.overall.down_rate == day.down_rate


def test_a_report_lists_the_releases_that_began_in_its_window():
    answers = steady(app_version="1.0") + thumbs(days=(1, 2), app_version="1.1")
    answers += thumbs(days=(3, 20), n=2, app_version="0.9")
    assert [(one.name, str(one.first_day)) for one in report_on(answers).releases] == [
        ("1.1", "2026-06-28")
    ]


def answers_of(arm, days, **facts):
    return given(arm, 100, days=[day - 0.1 for day in days], **facts)


def test_failures_need_no_thumb_and_end_when_answers_are_sound_again():
    def fleet(*bad_days):
        days = [-1, 0, *LATELY, *EARLIER[::3]]
        return answers_of("a", days, outcome=failing(0.01)) + [
            one
            for day in days
            for one in answers_of("b", [day], outcome=failing(0.4 if day in bad_days else 0.01))
        ]

    opened = watch_on_every_answer(fleet(1, 2))
    (incident,) = opened.incidents
    assert causes(opened) == [("model", "b", "failed")]
    assert incident.sentence.startswith('More answers failed for model "b", since about')
    assert "40.0% of answers (n=200) against 1.0%" in incident.sentence
    ended = watch_on_every_answer(fleet(1, 2), days_on(2), opened.tracked)
    assert [one.state for one in ended.incidents] == ["recovered"]


def test_measures_that_the_app_has_only_begun_to_send_have_not_risen_from_nothing():
    answers = answers_of("a", EARLIER)
    answers += answers_of("a", LATELY, outcome=failing(0.3), tool_errors=share(0.3, 1, 0))
    assert not watch_on_every_answer(answers).incidents


def test_tool_errors_that_nobody_rates_are_an_incident_of_their_own():
    answers = answers_of("a", EARLIER, tool_errors=0)
    opened = watch_on_every_answer(answers + answers_of("a", LATELY, tool_errors=share(0.3, 1, 0)))
    assert causes(opened) == [("toolErrors",)]
    assert opened.incidents[0].sentence.startswith("More answers had a tool error overall, since")


def test_tool_errors_that_also_draw_downs_are_one_incident():
    earlier = answers_of("a", EARLIER, down=0.2, tool_errors=0)
    lately = answers_of("a", LATELY, down=0.2, tool_errors=0)
    broken = answers_of("a", LATELY, down=0.7, tool_errors=1)
    opened = watch_on_every_answer(earlier + lately + broken)
    assert causes(opened) == [("toolErrors",)]
    assert watch_on_every_answer(earlier + lately + broken, known=opened.tracked).tracked == (
        opened.tracked
    )
