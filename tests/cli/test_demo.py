"""What the demo's synthetic data is meant to show. The emulator would take long to serve it."""

from datetime import timedelta

import pytest

from response_feedback.table.stamps import RatedAnswer, decode_stamped
from response_feedback_cli.demo.fleet_data import Rows, Traffic
from response_feedback_cli.demo.story import BAD_RELEASE, FEATURES, TOOL_BROKE
from tests.support.answers import NOW, watch_on


def rated_between(first_days_ago, last_days_ago):
    start, end = (NOW - timedelta(days=ago) for ago in (first_days_ago, last_days_ago))
    rows = Rows([], [])
    for feature in FEATURES:
        Traffic(feature, NOW, ()).add_to(rows, {}, start, end)
    stamped = [decode_stamped(row) for row in rows.rated if "value" in row]
    return [RatedAnswer(row.thumb, row.turn) for row in stamped]


def earlier(answer, by):
    """The story is told in days before the start, so an earlier demo has the same answers."""
    return RatedAnswer(
        answer.thumb._replace(updated_at=answer.thumb.updated_at - by),
        answer.turn._replace(answered_at=answer.turn.answered_at - by),
    )


@pytest.fixture(scope="module")
def around_the_broken_tool():
    return rated_between(TOOL_BROKE + 7, TOOL_BROKE - 2)


@pytest.fixture(scope="module")
def thumbs():
    return rated_between(14, 0)


@pytest.mark.parametrize("hours_on", [0, 57, 113])
def test_its_old_incident_opens_and_recovers_whenever_the_demo_is_started(
    around_the_broken_tool, hours_on
):
    today, known = NOW - timedelta(hours=hours_on), []
    answers = [earlier(one, NOW - today) for one in around_the_broken_tool]
    for day, state in ((1, "open"), (2, "recovered")):
        known = watch_on(answers, today + timedelta(days=day - TOOL_BROKE), known).tracked
        assert [(one.cause.measure, one.state) for one in known] == [("toolErrors", state)]


@pytest.mark.parametrize(("days_ago", "clearest"), [(3, []), (0, [BAD_RELEASE])])
def test_the_bad_release_raises_the_alarm_and_nothing_before_it_does(thumbs, days_ago, clearest):
    result = watch_on(thumbs, NOW - timedelta(days=days_ago))
    assert result.series
    assert [one.cause.arm for one in result.incidents] == clearest
