"""A simulated watch has the incidents that it would on the SQL, with no hour passed over."""

from contextlib import contextmanager

import pytest
from numpy.random import default_rng

from benchmarks.verdicts import watching
from benchmarks.verdicts.answers import FAILED, HOUR
from benchmarks.verdicts.judging import evidence_at, incidents_after
from benchmarks.verdicts.watched_fleet import checks, failing_fleet, fleet_of
from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.load.window import loaded_from
from response_feedback.analysis.measures import DOWN
from response_feedback.analysis.sql import literal
from response_feedback.analysis.sums.pairs import Pair
from response_feedback.incidents.detector import Detector
from response_feedback.incidents.evidence import Evidence, during
from response_feedback.incidents.horizons import FOUR_WEEKS, QUICK
from response_feedback.incidents.question import WatchQuestion
from response_feedback.incidents.series import TOOLS_FAILED, Series
from tests.support.answers import asked
from tests.support.relation import engine_with, loaded_at
from tests.support.simulated import about, plain, rows_of

QUESTION = asked(WatchQuestion)


@contextmanager
def loaded(answers, now):
    """A fleet of thumbs stands for no answers besides, so no guardrail is read from it."""
    with engine_with(rows_of(answers)) as engine:
        whole = loaded_at(now, engine, QUESTION)
        relation = whole.relation._replace(has_answers=bool(answers.harms))
        yield loaded_from(relation, QUESTION, whole.span)


def flooded_thumbs():
    rng = default_rng(0)
    return watching.flooded(rng, fleet_of(rng, 1, 60, lambda *_: 0.2, is_untidy=True))


def outage():
    return watching.with_an_outage(default_rng(0), an_hour=30, began=0.5)


def sums_of(evidence):
    arm = Series("model", "a")
    own, lately = evidence.holds(arm), f"rated_at > {literal(evidence.moment(30))}"
    rest = evidence.where(f"NOT ({own} AND {lately})")
    recent, usual = (f"({own} AND {during(one)})" for one in (QUICK.recent, FOUR_WEEKS))
    pairs = [Pair(recent, usual), Pair(recent, usual, ["weekday"])]
    cells = {
        (by_hour, *cell[:3]): cell[3:]
        for by_hour, period in ((True, QUICK.recent), (False, FOUR_WEEKS))
        for cell in evidence.cells(period, by_hour=by_hour)
    }
    return [
        (evidence.tallies, rest.tallies, evidence.noise, list(evidence.compare(pairs))),
        (cells, rest.hours(arm), evidence.figures(lately), rest.figures(recent)),
    ]


@pytest.mark.parametrize(("world", "counts"), [(flooded_thumbs, DOWN.name), (outage, FAILED)])
def test_every_sum_is_the_engines(world, counts):
    start, hours, answers = world()
    now = start + hours * HOUR
    with loaded(answers, now) as window:
        evidence = Evidence.of(window.engine, "thumbs", window.arms, now, DOWN.name)
        for one in window.answers.guardrails_by():
            if one.measure.name == counts:
                evidence = Evidence.of_answers(window, one, QUESTION.calendar, now)
        expected = sums_of(evidence)

    assert plain(sums_of(evidence_at(answers, now)[counts])) == about(expected)


def by_the_sql(known, answers, now):
    with loaded(answers, now) as window:
        return Detector(QUESTION, window, 20).after(known).incidents


def test_an_outage_opens_the_products_incident():
    start, hours, answers = outage()
    now = start + hours * HOUR
    (found,) = incidents_after([], answers, now)
    assert found.counts == FAILED
    assert plain([found]) == about(by_the_sql([], answers, now))


@pytest.mark.parametrize("suspect", [Series("model", "x"), TOOLS_FAILED])
def test_a_drop_has_the_products_cause(suspect):
    start, _, answers = watching.with_a_suspect(
        default_rng(4), suspect, is_everywhere=False, a_day=200
    )
    (found,) = incidents_after([], answers, start + 3 * DAY)
    assert found.series.as_series() == suspect
    assert plain([found]) == about(by_the_sql([], answers, start + 3 * DAY))


def test_an_incident_ends_as_the_products_does():
    start, _, answers = watching.mended_after_a_week(default_rng(0))
    known, states = [], []
    for days in (2, 6, 9):
        expected = by_the_sql(known, answers, start + days * DAY)
        known = incidents_after(known, answers, start + days * DAY)
        assert plain(known) == about(expected)
        states += [one.state for one in known]
    assert states == ["open", "open", "recovered"]


def slight_drop():
    return fleet_of(default_rng(0), 4, 100, lambda _, days: 0.2 + 0.15 * (days > 0), history=31)


def silence():
    fleet = fleet_of(default_rng(0), 1, 200, lambda *_: 0.2, history=31)
    return fleet._replace(answers=fleet.answers.between(fleet.start - 31 * DAY, fleet.start))


def creeping_failures():
    """They rise by a point an hour."""
    return failing_fleet(default_rng(0), 24, 40, lambda hours: 0.01 + 0.01 * hours.clip(0))


@pytest.mark.parametrize("world", [slight_drop, silence, creeping_failures, outage])
def test_the_screen_passes_over_no_hour_that_would_open_an_incident(world):
    fleet = world()
    screened, whole = (
        next(filter(None, checks(fleet, skips_calm_hours=skips))) for skips in (True, False)
    )
    assert screened == whole
