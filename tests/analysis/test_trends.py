"""The report's change from the window before, and each score by day."""

from contextlib import contextmanager
from datetime import timedelta
from types import SimpleNamespace

import pytest

from response_feedback.analysis.completeness import Gap
from response_feedback.analysis.fleet import Fleet
from response_feedback.analysis.load.budget import IN_A_REQUEST
from response_feedback.analysis.load.earlier import Earlier, totals_on
from response_feedback.analysis.load.relation import FRESH, RATED, Relation, rated_rows
from response_feedback.analysis.load.sources import Segments, one_user_in
from response_feedback.analysis.load.window import loaded_from
from response_feedback.analysis.models import Window
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.change import change_since
from response_feedback.snapshot.columns import NO_ROWS, TABLE
from response_feedback.table.live_thumbs import RatedAnswers
from tests.support.answers import NOW, asked, given
from tests.support.recorded import record_answers
from tests.support.relation import engine_with, loaded_at
from tests.support.rows import ago
from tests.support.scores import judged
from tests.support.wire import ALWAYS, denied

pytestmark = pytest.mark.slow

IN_USE = given("a", 1, days=(15,))  # This shows that answers were recorded before either week.


def report_of(answers, budget=IN_A_REQUEST, **query):
    """As from a snapshot."""
    question = asked(Question, **query or {"days": "7"})
    fleet = Fleet(SimpleNamespace(now=lambda: NOW), minimum_n=20, budget=budget)

    @contextmanager
    def load(question, span, now):
        engine.view(TABLE, NO_ROWS)
        relation = loaded_at(now, engine, question).relation._replace(
            segments=Segments(str, one_user_in), load_thumbs_from=lambda _start: None
        )
        yield loaded_from(relation, question, span)

    fleet.loader.load = load
    with engine_with(answers) as engine:
        return fleet.report(question, with_trends=True)


def change_of(answers, read=None, **query):
    """Only that report's change. `read` has what differs in the relation."""
    question = asked(Question, **query or {"days": "7"})
    with engine_with(answers) as engine:
        engine.view(RATED, rated_rows(FRESH))
        relation = Relation(engine, NOW, **read or {})
        loaded = loaded_from(relation, question, question.span(NOW))
        earlier = Earlier.than(loaded)
        with totals_on(relation, question, earlier) as before:
            return change_since(before, Window.of(earlier.span, question.calendar), loaded, 20)


def figures(change):
    return change and (change.before, change.n, change.value, change.is_clear)


def test_the_window_before_has_the_same_length_and_filters():
    answers = [*IN_USE, *given("a", 100, days=(8,), down=0.1), *given("b", 30, days=(9,), down=1)]
    answers += given("a", 125, down=0.4, cost_usd=0.02)
    change = report_of(answers, days="7", variant="A").change
    assert (change.window.start[:10], change.window.end[:10]) == ("2026-06-16", "2026-06-23")
    assert figures(change.answers) == (100, 100, 0.25, True)
    assert figures(change.spend) == (5, 100, -0.5, True)
    assert figures(change.down_rate) == (0.1, 100, 0.3, True)


@pytest.mark.parametrize("now", [{"down": 0.15}, {"down": 0.9, "user": 1}])
def test_chance_or_one_user_is_no_clear_change_in_the_down_rate(now):
    answers = given("a", 100, days=(8,), down=0.1) + given("a", 100, **now)
    change = change_of(answers).down_rate
    assert (change.value > 0, change.is_clear) == (True, False)


def test_an_app_that_began_to_record_inside_the_window_before_has_not_grown():
    answers = given("a", 20, days=range(9), down=0.2)
    change = change_of(answers)
    assert (change.answers, change.spend, change.down_rate.value) == (None, None, 0)


@pytest.mark.parametrize(
    ("answers", "query"),
    [
        (IN_USE + given("a", 30, down=0.2), {"days": "7"}),
        (given("a", 30, days=(1, 300, 401), down=0.2), {"days": "200"}),
        (given("a", 30, days=(0, 3), down=0.2), {"from": "2026-07-01", "to": "2026-07-02"}),
    ],
    ids=["empty", "expiring", "not begun"],
)
def test_there_is_no_change_without_two_windows(answers, query):
    assert report_of(answers, **query).change is None


@pytest.mark.parametrize(
    ("query", "lag_hours", "answers", "thumbs"),
    [
        ({"from": "2026-06-30"}, 0, 30, 30),
        ({"from": "2026-06-29", "to": "2026-07-02"}, 0, 90, 90),
        ({"days": "3"}, 20, 120, 180),
    ],
    ids=["today", "ends in the future", "a host's answers lag"],
)
def test_a_steady_app_has_no_change_in_a_window_that_is_only_partly_there(
    query, lag_hours, answers, thumbs
):
    steady = given("a", 30, days=[0.25 + half / 2 for half in range(16)], down=0.2)
    gap = Gap(NOW - timedelta(hours=lag_hours), NOW, "Not swept.", is_usual=True)
    change = change_of(steady, read={"answer_gaps": (gap,) * bool(lag_hours)}, **query)
    assert figures(change.answers) == (answers, answers, 0, True)
    assert (change.spend.value, change.down_rate.n) == (0, thumbs)


def test_what_was_not_read_of_the_window_before_is_not_compared():
    answers = IN_USE + given("a", 30, days=(1, 8, 12), down=0.2)
    cut = NOW - timedelta(days=10)
    gaps = (Gap(cut - timedelta(days=1), cut, "Too slow."),)
    change = change_of(answers, read={"answer_gaps": gaps})
    assert (change.answers, change.spend, change.down_rate.n) == (None, None, 60)
    change = change_of(answers, read={"live": RatedAnswers([], cut)})
    assert (change.answers.before, change.down_rate) == (60, None)


@pytest.mark.parametrize(
    ("unpriced_before", "unpriced_now", "usd_now", "is_clear"),
    [(0, 5, 0.04, False), (5, 0, 0.06, False), (0, 5, 0.06, True), (1, 1, 0.02, True)],
)
def test_spend_changes_clearly_only_if_unknown_costs_could_not_undo_it(
    unpriced_before, unpriced_now, usd_now, is_clear
):
    answers = IN_USE + given("a", 100, days=(8,)) + given("a", 100, cost_usd=usd_now)
    answers += given("a", unpriced_before, days=(8,), cost_usd=None)
    answers += given("a", unpriced_now, cost_usd=None)
    assert change_of(answers).spend.is_clear is is_clear


def test_a_score_has_its_mean_range_and_n_for_each_day():
    answers = judged("a", 40, fails=0.25, days=(2,)) + judged("a", 19) + judged("a", 20, days=(0,))
    (score,) = report_of(answers, to="2026-07-05", **{"from": "2026-06-28"}).scores
    (first, too_few, last) = score.daily
    assert [one.date.day for one in score.daily] == [28, 29, 30]
    assert (first.mean.value, first.mean.n, too_few.mean, last.mean.n) == (0.75, 40, None, 20)
    assert (first.mean.low, first.mean.high) == pytest.approx((0.58, 0.87), abs=0.01)


def test_a_report_with_no_time_for_its_trends_is_still_given():
    answers = IN_USE + judged("a", 200, days=(1, 8))
    report = report_of(answers, IN_A_REQUEST._replace(for_trends=0))
    assert (report.traffic.answers, report.change, report.scores[0].daily) == (200, None, [])


def test_a_snapshot_gives_the_window_before_with_no_further_read(snapshot, table, wire):
    table.add_rated("first", up=1, cost=0.1, at=ago(days=16))
    table.add_rated("before", up=3, down=2, cost=0.1, at=ago(days=9))
    table.add_rated("now", up=1, down=3, cost=0.25, at=ago(days=3))
    snapshot.make()
    table.add_thumb(1, 1, user="rater-before-4", session="before", at=ago(seconds=0))

    def read(**query):
        before = len(wire.operations())
        return snapshot.report(days=7, **query), len(wire.operations()) - before

    (plain, plain_reads), (report, reads) = read(), read(trends="True")
    change = report["change"]
    assert (plain["change"], reads) == (None, plain_reads)
    assert change["answers"] == {"before": 5, "n": 5, "value": -0.2, "isClear": True}
    assert change["spend"]["value"] == 1
    # The thumb that was clicked again has moved to this week.
    assert (change["downRate"]["before"], change["downRate"]["n"]) == (0.25, 4)


def test_without_a_snapshot_only_a_small_apps_answers_are_read_twice(
    api, table, clock, wire, monkeypatch
):
    for answers in (1, 4, 2):
        clock.shift(timedelta(days=7))
        record_answers(table, answers)
        clock.shift(timedelta(hours=1))

    before = len(wire.operations())
    api.fleet(days=7)
    plain_reads = len(wire.operations()) - before
    assert api.fleet(days=7, trends="true").json["change"]["answers"]["value"] == -0.5

    monkeypatch.setattr("response_feedback.analysis.load.loader.MOST_READ_TWICE", 1)
    assert api.fleet(days=7, trends="true").json["change"] is None

    last = len(wire.operations()) + plain_reads
    wire.inject(lambda call: denied(call) if len(wire.operations()) > last else None, times=ALWAYS)
    report = api.fleet(days=7, trends="true").json
    assert (report["traffic"]["answers"], report["change"]) == (2, None)
