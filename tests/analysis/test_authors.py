"""An author sees how their agent does, and never who rated it."""

import random
from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import pairwise

import pytest
import time_machine

from response_feedback.analysis.authors.months import agent_feedback, two_months
from response_feedback.analysis.calendar import Calendar
from tests.support.answers import NOW, loaded, rated
from tests.support.client import Client
from tests.support.rows import a_completed_week, ago
from tests.support.wire import ALWAYS, denied

AGENT = "/agents/research"


def seen(answers):
    """On Tuesday 30 June, this month is 1 to 28 June and last month is 27 April to 31 May."""
    with loaded(answers) as found:
        return seen_at(NOW, found)


def seen_at(now, found):
    return agent_feedback(found, "a", "author", two_months(now, Calendar()), Calendar(), 20)


def test_an_author_gets_the_rate_with_its_interval_and_the_common_reasons(api, table):
    of_agent = {"turnAgentId": "research", "at": a_completed_week()}
    table.add_rated("a", up=14, down=5, reason="wrong", **of_agent)
    table.add_rated("b", down=1, reason="outdated", **of_agent)
    table.add_rated("c", down=6, reason="wrong", turnAgentId="Research", at=a_completed_week())
    table.add_rated("d", down=6, reason="wrong", turnAgentId="research", at=ago(seconds=0))

    reply = api.agent()

    month = reply.json["thisMonth"]
    assert (month["n"], month["downRate"], month["reasons"]) == (20, 0.3, {"wrong": 5})
    assert month["low"] < 0.3 < month["high"]
    assert (reply.json["lastMonth"]["n"], reply.json["change"]) == (None, "unclear")
    assert "rater-" not in reply.text


HOSTS_WORDS = [
    ({"userPermission": "owner"}, 200),
    ({"userPermission": "editor"}, 200),
    ({"userPermission": "viewer"}, 403),
    ({"agents": [{"userPermission": "owner"}]}, 403),
    (({"detail": "No access"}, 403), 403),
    (({"userPermission": "owner"}, 404), 403),
    (({}, 401), 401),
    (({}, 500), 503),
]


def test_the_host_says_who_is_an_author_and_an_admin_needs_no_word(api, host, wire):
    # The refusals come first, because the first reading is kept for an hour.
    for answer, status in reversed(HOSTS_WORDS):
        host.answers[AGENT] = answer
        assert api.agent().status_code == status
        assert bool(wire.calls) == (status == 200)
    for answer, _ in HOSTS_WORDS:
        host.answers[AGENT] = answer
        assert api.agent(user="admin").status_code == 200


def test_an_author_of_one_agent_is_refused_another_that_was_just_read(api):
    assert [api.agent(name).status_code for name in ("research", "writing")] == [200, 403]


def test_an_agent_can_have_a_name_of_a_few_words(api, host, table):
    table.add_rated("named", down=5, at=a_completed_week(), turnAgentId="Research Agent")
    reply = api.agent(" Research  Agent", user="admin").json
    assert (reply["agentId"], reply["thisMonth"]["down"]) == ("Research Agent", 5)


BAD_PATHS = ["research?days=1", "research%3Fx", "research%0A", "a b c d e", "..."]


def test_there_is_no_choice_of_window_and_no_id_that_could_name_another_route(api, host):
    for path in BAD_PATHS:
        assert (api.agent(path).status_code, host.seen) == (422, [])


def test_an_hours_requests_cost_the_table_one_reading(api, wire):
    with time_machine.travel(NOW) as clock:
        api.agent()
        wire.reset()
        assert (api.agent("writing", user="user-2").status_code, wire.calls) == (200, [])
        clock.shift(timedelta(hours=1))
        api.agent()
    assert wire.calls


def test_a_partial_reading_is_never_shown_or_kept(api, table, wire):
    table.add_rated("a", up=5, turnAgentId="research", at=a_completed_week())
    wire.inject(denied, "Query", "C#", times=ALWAYS)
    assert api.agent().status_code == 503
    wire.reset()
    assert api.agent().json["thisMonth"]["n"] == 5


def test_the_authors_own_thumbs_do_not_make_a_fifth_person(api, table):
    table.add_rated("a", down=4, turnAgentId="research", at=a_completed_week())
    table.add_cost(turnAgentId="research", at=a_completed_week())
    table.add_thumb(at=a_completed_week())
    assert [api.agent(user=one).json["thisMonth"]["n"] for one in ("user-1", "admin")] == [None, 5]


@pytest.mark.parametrize(
    ("today", "days"),
    [
        ("2026-12-27", ["2026-10-26", "2026-11-29", "2026-11-30", "2026-12-20"]),
        ("2026-12-28", ["2026-10-26", "2026-11-29", "2026-11-30", "2026-12-27"]),
        ("2027-01-03", ["2026-10-26", "2026-11-29", "2026-11-30", "2026-12-27"]),
        ("2027-01-04", ["2026-11-30", "2026-12-27", "2026-12-28", "2027-01-03"]),
    ],
)
def test_a_month_is_the_completed_weeks_that_end_in_it(today, days):
    months = two_months(datetime.fromisoformat(today).replace(tzinfo=UTC), Calendar())
    assert [str(day) for month in months for day in month] == days


def test_weeks_are_the_deployments_and_a_caller_cannot_shift_them(host, table):
    sunday_evening_in_boise = datetime(2026, 6, 29, 3, tzinfo=UTC)
    with time_machine.travel(NOW):
        table.add_rated("a", up=5, turnAgentId="research", at=sunday_evening_in_boise)
        in_utc, in_boise = Client().agent().json, Client(FEEDBACK_TIME_ZONE="America/Boise")
        assert (in_utc["thisMonth"]["n"], in_boise.agent().json["thisMonth"]["n"]) == (None, 5)
        assert in_boise.agent("research?timeZone=UTC").status_code == 422


def test_a_quiet_week_waits_for_more_people_and_one_persons_many_thumbs_are_one_person():
    busy, quiet = rated(10, 0, days_ago=25, agent="a"), rated(2, 1, days_ago=18, agent="a")
    loud = rated(30, 1, days_ago=11, agent="a", user="loud", reason="wrong")
    assert seen(busy + quiet + loud).this_month.n == 10
    month = seen(busy + quiet + loud + rated(2, 0, days_ago=4, agent="a")).this_month
    assert (month.n, month.down, month.reasons) == (19, 7, {})


def test_four_people_who_rate_once_are_not_drowned_by_a_fifth():
    loud = rated(30, 1, days_ago=11, agent="a", user="loud", reason="wrong")
    month = seen(rated(4, 0, days_ago=11, agent="a") + loud).this_month
    assert (month.n, month.down) == (9, 5)


@pytest.mark.parametrize("seed", range(3))
def test_nobody_contributes_more_than_their_first_five_thumbs_of_a_month(seed):
    rng, months = random.Random(seed), (range(2, 30), range(30, 65))
    firsts, later = [], []
    for person in range(rng.randint(5, 25)):
        for month in months:
            days = sorted(rng.sample(month, rng.choice([0, 1, 5, 6, 25])), reverse=True)
            for place, day in enumerate(days):
                how = {"user": f"p{person}", "reason": rng.choice([None, "wrong", "other"])}
                given = rated(1, rng.randint(0, 1), days_ago=day, agent="a", **how)
                (firsts if place < 5 else later).extend(given)

    shown = seen(rng.sample(firsts + later, len(firsts + later)))

    assert later
    assert shown.last_month.n or shown.this_month.n
    assert shown == seen(firsts)


@pytest.mark.parametrize(
    ("last", "this", "change"), [(0.1, 0.4, "worse"), (0.4, 0.1, "better"), (0.2, 0.22, "unclear")]
)
def test_this_month_is_set_against_the_last(last, this, change):
    answers = rated(200, last, days_ago=40, agent="a") + rated(200, this, days_ago=10, agent="a")
    assert seen(answers).change == change


def test_one_angry_user_does_not_make_a_month_worse():
    calm = rated(200, 0.2, days_ago=40, agent="a") + rated(200, 0.2, days_ago=10, agent="a")
    assert seen(calm + rated(300, 1, days_ago=10, agent="a", user="angry")).change == "unclear"


def test_asking_every_week_never_shows_a_step_that_fewer_than_five_people_made():
    """Each thumb has its own person, so a figure's step is the number of people behind it."""
    rng = random.Random(0)
    answers = [
        answer
        for week in range(20)
        for reason in ("wrong", "length")
        for answer in rated(
            rng.choice([0, 1, 1, 2, 3, 6]), 0.7, days_ago=7 * week, reason=reason, agent="a"
        )
    ]
    history = defaultdict(lambda: [0])
    with loaded(answers) as found:
        for week in reversed(range(20)):
            answer = seen_at(NOW - timedelta(weeks=week), found)
            for month in (answer.last_month, answer.this_month):
                for name, figure in {"n": month.n or 0, **(month.reasons or {})}.items():
                    history[month.first_day, name].append(figure)
    steps = {later - earlier for one in history.values() for earlier, later in pairwise(one)}
    assert min(steps - {0}) >= 5
