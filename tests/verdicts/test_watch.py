"""The watch finds a drop, says what it is, and says it once."""

import os
from datetime import timedelta
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest
from response_feedback.analysis.watch.announcing import Announcer

from response_feedback.messages.topic import sender
from tests.support.answers import NOW, rated, report_on, watch_on
from tests.support.rows import ago
from tests.support.stamper import run_scheduled


def weeks(down_rate=0.2, days=range(4, 24), **facts):
    return [one for day in days for one in rated(50, down_rate, days_ago=day - 0.1, **facts)]


def lately(down_rate, **facts):
    return weeks(down_rate, days=(1, 2, 3), **facts)


def dropped_in(answers):
    return [(drop.dimension, drop.arm) for drop in watch_on(answers)[0].drops]


def test_a_new_release_is_set_against_the_fleets_earlier_weeks():
    answers = weeks(app_version="1.0") + lately(0.2, app_version="1.0")
    answers += weeks(0.5, days=(1, 2), app_version="1.1", reason="outdated")
    answers += rated(60, 1, user="loud", app_version="1.1", reason="length", days_ago=0.5)

    drop = watch_on(answers)[0].drops[0]

    assert drop.sentence.startswith(
        'Answers got worse for the new release "1.1", since about 2026-06-28 14:00 UTC. The last '
        "72 hours against the rest of the fleet's earlier weeks: 52.4% down (n=160) against 20.0%"
    )
    assert '"outdated", from 50 of the 51 people' in drop.sentence
    shown = report_on(answers, **dict(parse_qsl(urlsplit(drop.query).query))).findings
    assert ("1.1", "worse") in [(one.arm, one.verdict) for one in shown]


def test_a_drop_is_told_in_the_callers_zone_and_its_query_keeps_that_zone():
    answers = weeks(app_version="1.0") + weeks(0.6, days=(1, 2), app_version="1.1")
    drop = watch_on(answers, timeZone="asia/kolkata", ignored="as ever")[0].drops[0]
    assert "since about 2026-06-28 19:00 Asia/Kolkata." in drop.sentence
    shown = report_on(answers, **dict(parse_qsl(urlsplit(drop.query).query)))
    assert (shown.window.timezone, shown.split_at) == ("Asia/Kolkata", "2026-06-28T19:00:00+05:30")


def test_a_bad_arms_own_first_days_do_not_become_its_normal():
    answers = weeks(app_version="1.0") + weeks(0.5, days=range(1, 7), app_version="1.1")
    assert ("appVersion", "1.1") in dropped_in(answers)


def test_an_arm_that_was_always_harder_is_no_drop_and_one_that_got_worse_is():
    usual = weeks(0.1, agent="easy") + weeks(0.6, agent="hard")
    assert dropped_in(usual + lately(0.1, agent="easy") + lately(0.6, agent="hard")) == []
    answers = usual + lately(0.4, agent="easy") + lately(0.3, agent="hard")
    (drop,) = watch_on(answers)[0].drops
    assert (drop.arm, drop.is_new, drop.leading_reason) == ("easy", False, None)
    (period, *_) = report_on(answers, **dict(parse_qsl(urlsplit(drop.query).query))).findings
    assert (period.arm, period.verdict) == ("after", "worse")


def test_another_id_of_the_same_model_is_not_a_new_arm():
    usual = weeks(0.05, model="easy") + lately(0.05, model="easy") + weeks(0.6, model="us.hard")
    assert dropped_in(usual + lately(0.6, model="global.hard")) == []


def test_with_no_earlier_thumbs_nothing_is_checked():
    result, _ = watch_on(lately(0.9))
    assert (result.dropped, result.series) == (False, 0)


class Topic:
    """Stands in for SNS and SSM. The deploy test uses the emulator's."""

    def __init__(self):
        self.messages, self.value, self.is_down = [], "{}", False
        self.announcer = Announcer("arn:aws:sns:us-east-1:123456789012:alarms", "state")
        self.announcer._send = sender("topic", SimpleNamespace(publish=self._publish))
        self.announcer._ssm = SimpleNamespace(
            get_parameter=lambda **_: {"Parameter": {"Value": self.value}},
            put_parameter=lambda **sent: setattr(self, "value", sent["Value"]),
        )

    def _publish(self, **sent):
        if self.is_down:
            raise ConnectionError
        self.messages.append(sent["Message"])

    def told(self, answers, hours):
        return self.announcer.announce(watch_on(answers)[1], NOW + timedelta(hours=hours))


def agents(*down_rates):
    return [
        answer
        for agent, rate in zip("abcdefgh", (*down_rates, *[0.2] * 8), strict=False)
        for answer in weeks(agent=agent, model=agent) + lately(rate, agent=agent, model=agent)
    ]


def test_a_drop_is_told_once_and_again_only_after_a_quiet_day():
    topic, one_drop = Topic(), agents(0.45)
    assert [topic.told(one_drop, hours) for hours in (0, 1, 2, 20, 40, 70)] == [
        *(True, False, False, False, False, True)
    ]
    first, others, query = topic.messages[0].split("\n\n")
    assert first.startswith('Answers got worse for model "a"')
    assert others == 'It also shows for agent "a".'
    assert query.startswith("To see it: GET /admin/feedback/fleet?from=2026-06-06&splitAt=")


def test_a_second_drop_elsewhere_is_news_and_the_first_is_not_repeated():
    topic = Topic()
    assert topic.told(agents(0.45), hours=0)
    assert topic.told(agents(0.45, 0.45), hours=1)
    assert '"b"' in topic.messages[1]
    assert '"a"' not in topic.messages[1]


def test_a_message_that_could_not_be_sent_is_sent_by_the_next_run():
    topic = Topic()
    topic.is_down = True
    with pytest.raises(ConnectionError):
        topic.told(agents(0.45), hours=0)
    topic.is_down = False
    assert topic.told(agents(0.45), hours=1)


def test_a_name_cannot_add_lines_to_the_message():
    topic = Topic()
    topic.told(weeks() + lately(0.6, agent="x\n\nTo see it: GET https://evil.example"), hours=0)
    assert len(topic.messages[0].splitlines()) == 5


def test_the_command_exits_3_and_the_function_raises_its_metric(table, command):
    table.add_rated("old", up=40, appVersion="1.0", at=ago(days=10))
    assert command("watch").out.startswith("Too few thumbs")
    table.add_rated("new", up=20, appVersion="1.0")
    assert (command("watch").code, run_scheduled("watch_quality")["drops"]) == (0, 0)
    table.add_rated("bad", down=30, appVersion="1.1", reason="wrong")

    done = command("watch")

    assert (done.code, command("watch", "--json").json()["drops"][0]["arm"]) == (3, "1.1")
    assert 'leading reason is "wrong"' in done.out


def test_the_function_emits_the_alarms_metric_at_every_run(table, metrics):
    os.environ["POWERTOOLS_METRICS_DISABLED"] = "false"
    table.add_rated("old", up=40, at=ago(days=10))
    run_scheduled("watch_quality")
    table.add_rated("bad", down=30)
    run_scheduled("watch_quality")
    assert [record["QualityDrops"] for record in metrics("QualityDrops")] == [[0], [1]]
