"""What the demo's synthetic data is meant to show. The emulator would take long to serve it."""

from datetime import timedelta

import pytest

from response_feedback.table.stamps import RatedAnswer, decode_stamped
from response_feedback_cli.demo.fleet_data import BAD_RELEASE, fleet_rows
from response_feedback_cli.demo.host_rows import as_item
from response_feedback_cli.demo.incident import BROKE_DAYS_AGO, incident_rows
from tests.support.answers import NOW, watch_on


def rated_in(rows):
    stamped = [decode_stamped(as_item(row)) for row in rows if "value" in row]
    return [RatedAnswer(row.thumb, row.turn) for row in stamped]


@pytest.fixture(scope="module")
def thumbs():
    return rated_in(fleet_rows(NOW))


@pytest.mark.parametrize("hours_on", range(0, 7 * 27, 27))
def test_its_old_incident_opens_and_recovers_whenever_the_demo_is_started(hours_on):
    today, known = NOW - timedelta(hours=hours_on), []
    answers = rated_in(incident_rows(today, ()))
    for day, state in ((1, "open"), (2, "recovered")):
        known = watch_on(answers, today + timedelta(days=day - BROKE_DAYS_AGO), known).tracked
        assert [(one.cause.measure, one.state) for one in known] == [("toolErrors", state)]


@pytest.mark.parametrize(("days_ago", "clearest"), [(3, []), (0, [BAD_RELEASE])])
def test_the_bad_release_raises_the_alarm_and_nothing_before_it_does(thumbs, days_ago, clearest):
    result = watch_on(thumbs, NOW - timedelta(days=days_ago))
    assert result.series
    assert [one.cause.arm for one in result.incidents] == clearest
