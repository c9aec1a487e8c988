import itertools
from datetime import UTC, datetime, timedelta

import pytest

from response_feedback.analysis.fleet import Budget, Fleet
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.references import baselines
from response_feedback.settings import Settings
from response_feedback.table.table import Table
from tests.support.client import Client, assert_each_is_refused
from tests.support.reports import arms
from tests.support.rows import ago
from tests.support.wire import ALWAYS, answer, denied

DAY = ago(days=10).date()


@pytest.fixture
def api(host):
    return Client(FEEDBACK_ARM_MINIMUM_N="4")


def findings(report):
    return {one["arm"]: one for one in report["findings"]}


def on_day(hour, minute=0, second=0, microsecond=0):
    return datetime(DAY.year, DAY.month, DAY.day, hour, minute, second, microsecond, UTC)


def test_five_up_three_down_and_two_copies_are_37_5_percent_of_8(api, table, session):
    for index, value in enumerate([1] * 5 + [-1] * 3):
        table.add_cost(index, "full")
        api.put(value, message=index, reason="wrong" if index in (0, 7) else None)
    api.signal(message=0)
    api.signal(message=1)

    report = api.fleet().json

    full = arms(report, "turnClass")["full"]
    assert (full["downRate"], full["n"], full["users"]) == (0.375, 8, 1)
    assert report["totals"] == {"up": 5, "down": 3, "thumbs": 8}
    assert report["reasons"] == full["reasons"] == {"unspecified": 2, "wrong": 1}
    assert "user-1" not in str(report)


def test_every_field_of_the_hosts_response_is_kept(api, table):
    table.add_rated("a", up=1, modelInfo={"modelId": "m"})
    report = api.fleet().json
    assert report.keys() >= {"window", "totals", "coverage", "arms", "reasons", "minimumN"}
    assert report["window"].keys() >= {"start", "end", "days"}
    assert report["arms"].keys() >= {"model", "agentSwitch", "callsSinceCompaction", "turnClass"}
    assert report["arms"]["model"][0].keys() >= {"key", "up", "down", "n", "downRate", "belowFloor"}
    assert (
        report["coverage"].items()
        >= {
            **{"thumbs": 1, "joined": 1, "unjoined": 0, "joinRate": 1, "truncated": False},
            **{"sessionsWithFeedback": 1, "sessionsJoined": 1, "sessionsOmitted": 0},
        }.items()
    )


def test_a_cheaper_arm_with_more_downs_is_worse_and_cheaper(api, table):
    table.add_rated("a", up=28, down=2, turn="full", cost=0.03)
    table.add_rated("b", up=8, down=12, turn="digestOnly", cost=0.01)
    table.add_rated("c", up=3, down=1, turn="retrieved")
    table.add_rated("d", down=3, turn="none")

    report = api.fleet().json

    full, digest, retrieved, none = report["arms"]["turnClass"]
    found = findings(report)
    assert (report["references"]["turnClass"], full["difference"]) == ("full", None)
    assert {key: one["verdict"] for key, one in found.items()} == {
        "digestOnly": "worse",
        "retrieved": "unclear",
    }
    assert (found["digestOnly"]["saving"]["perAnswerUsd"], "verdict" in digest) == (0.02, False)
    assert digest["low"] < digest["downRate"] == 0.6 < digest["high"]
    assert 0 < digest["difference"]["low"] < digest["difference"]["value"] == 0.5333
    assert (retrieved["meanCostUsd"], none["belowFloor"]) == (None, True)
    assert [none[key] for key in ("downRate", "low", "high", "difference")] == [None] * 4


def test_baseline_names_the_reference(api, table):
    table.add_rated("a", up=20, turn="full")
    table.add_rated("b", up=2, down=10, turn="digestOnly", modelInfo={"modelId": "small:1"})
    report = api.fleet(baseline=" TURNCLASS:digestonly ,").json
    assert report["references"]["turnClass"] == "digestOnly"
    assert findings(report)["full"]["reference"] == "digestOnly"
    assert api.fleet(baseline="nothing").status_code == 422


@pytest.mark.parametrize("typed", ["digestOnly", "small:1,digestOnly"])
def test_a_baseline_need_not_name_its_dimension(typed):
    sizes = {"turnClass": {"full": 20, "digestOnly": 12}, "model": {"small:1": 12}}
    chosen, _ = baselines(typed, sizes, sizes, None)
    assert chosen["turnClass"] == "digestOnly"


def test_the_margin_decides_what_is_no_worse(api, table):
    table.add_rated("a", up=18, down=2, turn="full")
    table.add_rated("b", up=17, down=2, turn="digestOnly")
    verdicts = [findings(api.fleet(margin=m).json)["digestOnly"]["verdict"] for m in ("", "40%")]
    assert verdicts == ["unclear", "noWorse"]


def test_unknown_cost_is_left_out_of_the_mean(api, table):
    for index, costs in enumerate([[0.01, 0.03], [None], [0.5, None]]):
        table.add_thumb(index)
        for cost in costs:
            table.add_cost(index, "full", cost=cost)
    full = arms(api.fleet().json, "turnClass")["full"]
    assert (full["meanCostUsd"], full["costN"], full["n"]) == (0.04, 1, 3)


def test_each_dimension_sorts_answers_as_the_host_does(api, table):
    table.add_cost(0, compactionEvents=[{"kind": "checkpoint"}], turnAgentId="a", appVersion="2")
    table.add_cost(
        1, compactionEvents=[{"kind": "forced"}, {"kind": "applied"}], agentSwitched=True
    )
    for message in (2, None, 3, 4, 5):
        table.add_cost(message)
    for index in (0, 1, 2, 4, 5):
        table.add_thumb(index)

    report = api.fleet().json

    assert {name: {a["key"]: a["n"] for a in found} for name, found in report["arms"].items()} == {
        "callsSinceCompaction": {"never": 1, "same call": 1, "1-3 calls": 2, "4+ calls": 1},
        "agentSwitch": {"same agent": 4, "switched agent": 1},
        "agent": {"a": 1},
        "appVersion": {"2": 1},
        "version": {"2": 1, "unstamped": 4},
        "model": {},
        "turnClass": {},
    }
    assert (report["untracked"]["turnClass"], report["untracked"]["agent"]) == (5, 4)


@pytest.mark.parametrize("spelling", ["T12:00:00Z", " 12:00", "t14:00:00 02:00", "T12:00 UTC"])
def test_a_split_is_read_as_people_type_it(spelling):
    assert Question.model_validate({"splitAt": f"{DAY}{spelling}"}).split_at == on_day(12)


def test_split_at_goes_by_the_answer_not_the_thumb(api, table):
    for index, (answered, value) in enumerate([(on_day(11, 59), -1), (on_day(12), 1)]):
        table.add_cost(index, at=answered)
        table.add_thumb(index, value)
    period = arms(api.fleet(splitAt=f"{DAY}t14:00:00 02:00").json, "period")
    assert (period["before"]["down"], period["after"]["up"]) == (1, 1)


def test_filters_narrow_the_totals_but_not_the_coverage(api, table):
    """For each filter, there is an answer that only it leaves out."""
    wanted = {"turn": "digestOnly", "modelInfo": {"modelId": "small"}, "turnAgentId": "x"}
    table.add_rated("a", up=2, **wanted)
    for name, other in {
        "turn": "full",
        "modelInfo": {"modelId": "large"},
        "turnAgentId": "y",
    }.items():
        table.add_rated(name, down=1, **wanted | {name: other})
    table.add_thumb()
    report = api.fleet(model=" SMALL ", agent="x", turn_class="digest only").json
    assert report["totals"] == {"up": 2, "down": 0, "thumbs": 2}
    assert (report["coverage"]["thumbs"], report["coverage"]["filteredOut"]) == (6, 4)


@pytest.mark.parametrize("form", ["%Y-%m-%d", " %Y/%m/%d", "%Y%m%d", "%d %b %Y", "%B %d, %Y"])
def test_a_day_is_read_as_people_type_it(form):
    question = Question.model_validate(dict.fromkeys(["from", "to"], DAY.strftime(form)))
    assert (question.from_, question.to) == (DAY, DAY)


def test_both_ends_of_a_window_are_whole_utc_days(api, table):
    first, last = on_day(0), on_day(23, 59, 59, 999_999)
    tick = timedelta(microseconds=1)
    for index, at in enumerate([first - tick, first, on_day(23, 59), last, last + tick]):
        table.add_thumb(index, at=at)
    table.add_thumb(9, at=last, GSI1SK=f"{DAY}T23:59:59Z")

    report = api.fleet(**dict.fromkeys(["from", "to"], f"{DAY:%B %d, %Y}")).json

    assert report["window"].items() >= {"days": 1, "timezone": "UTC", "inclusive": True}.items()
    assert [(day["date"], day["n"]) for day in report["daily"]] == [(str(DAY), 4)]


def test_days_counts_back_from_now(api, table):
    for index, age in enumerate([1, 29, 31]):
        table.add_thumb(index, at=ago(days=age))
    assert [api.fleet(days=days).json["totals"]["thumbs"] for days in ("", "2", " 365")] == [
        2,
        1,
        3,
    ]


BAD_QUESTIONS = [
    ({"days": "0"}, "days"),
    ({"days": "366"}, "days"),
    ({"days": "7", "to": "2026-01-01"}, "not both"),
    ({"from": "01/02/2026"}, "either of two days"),
    ({"from": "2026-02-30"}, "real date"),
    ({"from": "202611"}, "real date"),
    ({"splitAt": "2026111"}, "splitAt"),
    ({"to": "0001-01-01"}, "real date"),
    ({"from": "2026-02-02", "to": "2026-02-01"}, "after the last day"),
    ({"from": "2024-01-01", "to": "2026-01-01"}, "365 days"),
    ({"splitAt": "yesterday"}, "splitAt"),
    ({"margin": "0.05"}, "write 5"),
    ({"margin": "nan"}, "margin"),
    ({"turnClass": "cheap"}, "digestOnly"),
    ({"modle": "small"}, "takes only"),
]


def test_a_bad_question_names_its_cause_and_reads_nothing(api, wire):
    assert_each_is_refused(api.fleet, BAD_QUESTIONS, wire)


def test_a_thumb_with_no_session_or_cost_row_is_unjoined(api, table):
    table.add_thumb(session="long-gone")
    report = api.fleet().json
    assert (report["totals"]["up"], report["coverage"]["unjoined"]) == (1, 1)
    assert not any(report["arms"].values())


def test_an_empty_window_has_no_rates(api):
    report = api.fleet(days=2).json
    assert (report["coverage"]["joinRate"], report["minimumN"]) == (None, 4)
    assert [day["downRate"] for day in report["daily"]] == [None] * 3


def test_a_thumb_caught_mid_flip_in_the_index_counts_once(api, table, wire):
    table.add_thumb(3, 1, at=ago(hours=2))
    ups = []
    wire.on_landed = lambda call, page: ups.append(page)
    api.fleet()
    table.add_thumb(3, -1, at=ago(hours=1))
    wire.inject(lambda call: answer(200, ups[0]), "Query")
    assert api.fleet().json["totals"] == {"up": 0, "down": 1, "thumbs": 1}


def report_within(budget):
    """Time passes one second for each thumb that is read and each session that is joined."""
    table = Table.from_settings(Settings.from_environment())
    fleet = Fleet(table, minimum_n=1, budget=budget, stopwatch=itertools.count().__next__)
    return fleet.report(Question.model_validate({}))


@pytest.mark.parametrize("seconds", [4, 5, 6, 7])
def test_a_read_that_is_cut_short_favours_neither_thumb(table, seconds):
    for day in range(1, 5):
        at = ago(days=day)
        for index, value in enumerate([1, 1, 1, -1]):
            table.add_thumb(index, value, session=f"day-{day}", at=at)

    report = report_within(Budget(reading=seconds, joining=100))

    assert (report.totals.up, report.totals.down, report.coverage.truncated) == (3, 1, True)
    assert (
        report.coverage.complete_after[:10] == str(report.daily[0].date) == str(ago(days=2).date())
    )


def test_a_join_that_is_cut_short_says_what_it_left_out(table):
    for name in "abcde":
        table.add_rated(name, up=1, down=1, turn="full")

    report = report_within(Budget(reading=100, joining=12))

    coverage, (full,) = report.coverage, report.arms["turnClass"]
    assert (coverage.sessions_omitted, coverage.thumbs_omitted, coverage.truncated) == (3, 6, True)
    assert (report.totals.thumbs, full.n, full.down_rate) == (10, 4, 0.5)


def test_one_users_many_sessions_do_not_crowd_out_the_others(table):
    for number in range(30):
        table.add_thumb(1, -1, session=f"flood-{number}")
    for name in "abc":
        table.add_rated(name, up=1, turn="full")

    report = report_within(Budget(reading=100, joining=33 + 4))

    assert (report.arms["turnClass"][0].n, report.coverage.sessions_omitted) == (3, 29)


def test_a_session_whose_costs_cannot_be_read_is_counted_as_omitted(api, table, wire, metrics):
    for name in "abc":
        table.add_rated(name, up=2, turn="full")
    wire.inject(denied, "Query", "C#")

    coverage = api.fleet().json["coverage"]

    assert (coverage["joined"], coverage["sessionsOmitted"], coverage["thumbsOmitted"]) == (4, 1, 2)
    assert coverage["truncated"]
    assert len(metrics("DegradedReads")) == 1


def test_a_table_that_fails_every_join_is_left_alone(api, table, wire):
    for number in range(30):
        table.add_thumb(session=f"s{number}")
    wire.inject(denied, "Query", "C#", times=ALWAYS)
    assert api.fleet().json["coverage"]["sessionsOmitted"] == 30
    assert sum(call.row == "C#" for call in wire.calls) == 20


def test_compaction_arms_come_in_the_order_that_the_hosts_page_expects(api, table):
    for index in range(12):
        table.add_cost(index, compactionEvents=[{"kind": "applied"}] if index == 1 else None)
        table.add_thumb(index)
    order = ["never", "same call", "1-3 calls", "4+ calls"]
    report = api.fleet().json
    assert list(arms(report, "callsSinceCompaction")) == order
    assert report["references"]["callsSinceCompaction"] == "4+ calls"


@pytest.mark.parametrize(("given", "meant"), [("0", 1), ("-3", 1), (" 5 ", 5), ("many", 20)])
def test_the_minimum_n_is_read_as_the_host_reads_it(given, meant):
    assert Settings(FEEDBACK_ARM_MINIMUM_N=given).feedback_arm_minimum_n == meant
