"""Days are counted in the caller's time zone, or the deployment's."""

import os
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import pytest
import time_machine
from pydantic import ValidationError

from response_feedback.analysis.calendar import INSTANT, Calendar, Days
from response_feedback.analysis.question import Question
from tests.support.answers import NOW, asked, decision_on, rated, report_on
from tests.support.client import Client

BOISE = "America/Boise"


def at(moment, **options):
    return rated(
        1, 0, days_ago=(NOW - datetime.fromisoformat(moment)) / timedelta(days=1), **options
    )


def thumbs_by_day(report):
    return {str(day.date): day.n for day in report.daily if day.n}


# Havana skips and repeats midnight, and Lord Howe moves by half an hour.
@pytest.mark.parametrize("zone", ["UTC", BOISE, "America/Havana", "Australia/Lord_Howe"])
def test_every_moment_of_a_year_is_in_exactly_one_day(zone):
    calendar = Calendar(zone)
    for day, following in pairwise(Days(date(2026, 1, 1), date(2027, 1, 1)).each()):
        start, end, days = calendar.span(day, day)
        assert (calendar.day_of(start), calendar.day_of(end), days) == (day, day, 1)
        assert calendar.day_of(end + INSTANT) == following


def test_days_follow_the_clocks_when_they_change():
    moments = ["03-07T23:59-07:00", "03-08T00:00-07:00", "03-08T23:59-06:00", "03-09T00:00-06:00"]
    answers = [one for moment in moments for one in at(f"2026-{moment}")]

    report = report_on(answers, timeZone=BOISE, to="2026-03-09", **{"from": "2026-03-07"})

    assert thumbs_by_day(report) == {"2026-03-07": 1, "2026-03-08": 2, "2026-03-09": 1}
    assert [(str(week.last_day), week.n) for week in report.weekly] == [
        ("2026-03-08", 3),
        ("2026-03-09", 1),
    ]
    window = report.window
    assert (window.start, window.end[-6:], window.days) == (
        "2026-03-07T00:00:00-07:00",
        "-06:00",
        3,
    )


def test_the_day_when_the_clocks_go_back_has_25_hours():
    answers = [one for hour in range(-8, 22) for one in rated(1, 0, days_ago=240 - hour / 24)]
    report = report_on(answers, timeZone=BOISE, to="2025-11-03", **{"from": "2025-11-01"})
    assert thumbs_by_day(report) == {"2025-11-01": 2, "2025-11-02": 25, "2025-11-03": 3}


def test_from_and_to_take_moments_and_include_them():
    answers = [one for hour in (9, 10, 11, 12) for one in at(f"2026-06-20T{hour:02}:00-06:00")]
    window = {"from": "2026-06-20T10:00-06:00", "to": "2026-06-20T19:00 02:00"}  # "+" as a space.
    assert report_on(answers, **window).totals.thumbs == 2


def test_a_decisions_looks_end_at_local_midnight():
    answers = at("2026-06-28T20:00-06:00", variant="a")
    history = decision_on(answers, timeZone=BOISE, **{"from": "2026-06-28"}).history
    assert [(look.date.day, look.of_control.n) for look in history] == [(28, 1), (29, 1), (30, 1)]


@pytest.mark.parametrize("typed", [" america/new_york ", "America/New York", "AMERICA/NEW_YORK"])
def test_a_zone_is_read_as_people_type_it(typed):
    question = asked(Question, time_zone=typed, splitAt="2026-06-01 20:00")
    assert question.calendar.zone_name == "America/New_York"
    assert question.split_at == datetime(2026, 6, 2, tzinfo=UTC)


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"timeZone": "Boise"}, "IANA time zone"),
        ({"timeZone": "../../etc/passwd"}, "IANA time zone"),
        ({"timeZone": "localtime"}, "IANA time zone"),
        ({"timeZone": BOISE, "splitAt": "2026-11-01T01:30"}, "such as -0600 or -0700"),
        ({"timeZone": BOISE, "from": "2026-03-08T02:30"}, "skipped or repeated"),
    ],
)
def test_what_could_mean_several_things_is_refused_with_the_cause(query, cause):
    with pytest.raises(ValidationError, match=cause):
        asked(Question, **query)


def test_an_evening_in_boise_is_today_in_the_report_the_list_and_the_commands(host, table, command):
    os.environ["FEEDBACK_TIME_ZONE"] = "america/boise"
    with time_machine.travel(datetime(2026, 6, 30, 4, tzinfo=UTC)):
        table.add_rated("a", up=1, at=datetime(2026, 6, 30, 3, tzinfo=UTC))
        api, today = Client(), {"from": "2026-06-29"}

        assert [(day["date"], day["n"]) for day in api.fleet(**today).json["daily"]] == [
            ("2026-06-29", 1)
        ]
        assert [day["n"] for day in api.fleet(**today, timeZone="utc").json["daily"]] == [0, 1]
        assert len(api.answers(to="2026-06-29").json["thumbs"]) == 1
        assert "(America/Boise, both included)" in command("report", "--to=2026-06-29").out
        assert command("export", "--json", "--to=2026-06-29", "--time-zone=UTC").out == ""
        assert (
            command("watch", "--json", "--time-zone=Asia/Tokyo").json()["timezone"] == "Asia/Tokyo"
        )
