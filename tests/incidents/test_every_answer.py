"""The hourly check sees every answer, and takes neither silence nor a slow table for an ending."""

from datetime import timedelta

import pytest

from response_feedback.recorder import Recorder
from response_feedback_cli.demo.host_rows import write_rows
from tests.support.answers import NOW, failing, given, rated, watch_on, watch_on_every_answer
from tests.support.marked_rows import marked_row
from tests.support.recorded import record_answers
from tests.support.responses import SONNET, anthropic
from tests.support.rows import ago
from tests.support.stamper import run_scheduled
from tests.support.watched import EARLIER, changed, states

HOUR = timedelta(hours=1)


def usual_answer(number):
    """The first one failed."""
    user, usd = f"usual-{number}", 0.01 if number else None
    return marked_row(user, f"of-{user}", ago(seconds=0), SONNET, usd, [])


@pytest.mark.parametrize("has_snapshot", [True, False])
def test_when_40_percent_begin_to_fail_the_next_check_opens_an_incident(
    has_snapshot, request, table, topic, clock
):
    sweep = request.getfixturevalue("snapshot").run_function if has_snapshot else lambda: None
    write_rows(table.resource, [usual_answer(number) for number in range(100)])
    clock.shift(7 * HOUR)
    sweep()
    assert run_scheduled("watch_quality")["messages"] == 0

    record_answers(table, 30, failing=0.4)
    clock.shift(HOUR / 2)
    sweep()
    record_answers(table, 30, failing=0.4)
    clock.shift(HOUR / 3)

    assert run_scheduled("watch_quality")["messages"] == 1
    assert topic.messages[0].startswith("More answers failed")
    assert "40.0% of answers (n=60) against 1.0% (n=100)" in topic.messages[0]


def weeks_then_an_hour(failed):
    usual = given("a", 100, days=[1, 2, 3, *EARLIER], outcome=failing(0.01))
    return usual + given("a", 100, days=[0.02], outcome=failing(failed))


@pytest.fixture(scope="module")
def outage():
    return watch_on_every_answer(weeks_then_an_hour(0.4))


@pytest.fixture(scope="module")
def blip():
    return watch_on_every_answer(weeks_then_an_hour(0.06))


def test_an_hour_of_failures_is_enough_and_a_blip_is_not(outage, blip):
    (incident,) = outage.incidents
    assert (incident.counts, incident.raises_alarm) == ("failed", True)
    assert not blip.incidents


def test_one_user_whose_every_answer_fails_is_no_outage():
    answers = weeks_then_an_hour(0.01) + given("a", 80, days=[0.02], user=-1, outcome="error")
    assert not watch_on_every_answer(answers).incidents


def test_a_check_says_which_guardrails_it_could_check(blip):
    def status(checked):
        return {one.measure: one.status for one in checked.guardrails}

    assert status(blip).items() >= {("failed", "checked"), ("toolErrors", "notTracked")}
    assert set(status(watch_on(changed(0.2, 0.2))).values()) == {"notRead"}


def test_three_silent_hours_leave_a_drop_open():
    hours = [hour / 24 for hour in range(31 * 24)]
    busy = [one for at in hours for one in rated(15, 0.6 if at < 2 else 0.2, days_ago=at)]
    opened = watch_on(busy)
    later = watch_on(busy, NOW + 3 * HOUR, opened.tracked)
    assert [(one.kind, one.state) for one in later.incidents] == [
        ("drop", "open"),
        ("silence", "open"),
    ]


def test_a_read_that_is_cut_short_leaves_a_drop_open():
    opened, now = watch_on(changed(0.2, 0.6)), NOW + 25 * HOUR
    for read in ([], rated(150, 0.2, days_ago=-1)):
        later = watch_on(read, now, opened.tracked, complete_after=now - 2 * HOUR)
        assert (states(opened), states(later), later.truncated) == (["open"], ["open"], True)


def test_an_incident_about_failures_stays_open_while_answers_cannot_be_read(outage):
    assert states(watch_on(changed(0.2, 0.2), NOW + 100 * HOUR, outage.tracked))[0] == "open"


def test_a_slowdown_is_told_and_neither_raises_the_alarm_nor_fails_a_script(
    table, topic, clock, command
):
    def answer(n, milliseconds):
        recorder = Recorder(table.resource.name, strict=True)
        for user in (f"waits-{milliseconds}-{number}" for number in range(n)):
            ids = {"user_id": user, "session_id": f"of-{user}", "message_id": 1}
            with recorder.answer(**ids, duration_ms=milliseconds) as block:
                block.add(anthropic())

    answer(60, 2000)
    clock.shift(7 * HOUR)
    answer(25, 60_000)

    assert run_scheduled("watch_quality").items() >= {("drops", 0), ("messages", 1)}
    assert "they took 60.0 s on average, against 2.0 s" in topic.messages[0]
    assert "It does not raise the alarm" in topic.messages[0]
    looked = command("watch", "--json")
    assert (looked.code, [one["raisesAlarm"] for one in looked.json()["incidents"]]) == (0, [False])
