"""A simulated rollout takes the steps that it would on the SQL, with none passed over.

The screen's cases here are short. `make bench-statistics` checks it on runs of weeks.
"""

from dataclasses import replace
from itertools import cycle

import numpy as np
import pytest
from numpy.random import default_rng

from benchmarks.verdicts import judging, self_running
from benchmarks.verdicts.answers import FAILED, HOUR, REGENERATED, Answers, Arms
from benchmarks.verdicts.judging import SETTINGS
from benchmarks.verdicts.score_targets import SCORED_APP
from benchmarks.verdicts.self_running import Simulation
from benchmarks.verdicts.traffic import USUAL_RATES, Account, App, Judge, World
from response_feedback.analysis.calendar import DAY
from response_feedback.rollouts.assessment import assess
from response_feedback.rollouts.check import check_of
from response_feedback.rollouts.history import COLUMNS_FOR_A_PLAN, LOOKS_BACK, history_of
from response_feedback.rollouts.terms import judging_start, question_of, question_on
from tests.support.relation import engine_with, loaded_at
from tests.support.simulated import about, decision_after, plain, rows_of

SMALL = World(users=400, answers_a_day=600, correlation=0, lasts=8 * DAY, app=App())
WORSE_IN_ALL = App(
    {name: rate + 0.03 for name, rate in USUAL_RATES.items()},
    seconds=(6.5, 4),
    times_the_cost=1.3,
    account=Account("control"),
    retried=0.8,
)
SCORED = SCORED_APP._replace(answers_a_day=900, rated=0.1, lasts=9 * DAY)
HALF, BY_SCORE = {"stages": "50%"}, {"decideBy": "helpful", "splitBy": "conversation"}
FAILING_ACCOUNT = Account("candidate", always_fails=True)
BROKEN_IN_HOLDOUT = SMALL._replace(
    answers_a_day=1500, fails_after=6 * DAY, then_fails=0.5, starts_kept=True, plays_holdout=True
)


def judged(guardrails):
    return [one for one in guardrails if one.status != "notTracked"]


def what_a_step_reads(check):
    decision = check.decision
    return {
        "difference": decision.difference,
        "decision": decision.decision,
        "obstacle": decision.obstacle and decision.obstacle.code,
        "guardrails": judged(decision.guardrails),
        "by": decision.decided_by,
        "needs": [(one.code, one.met, one.needs_a_person) for one in decision.needs],
        "scores": [
            one.model_dump(exclude={"sentence": True, "notes": True, "agreement": {"sentence"}})
            for one in decision.scores
        ],
        "recent": [(one.hours, judged(one.guardrails)) for one in check.recent],
        **check.model_dump(include={"stage", "unread", "activity"}),
    }


def checked_both_ways(world, **terms):
    """The check is the run's last, on the oracle and on the SQL, which is also given the trial."""
    simulation = Simulation(default_rng(0), world, **terms).play()
    run, now = simulation.run, simulation.now
    if (last := run.history[-1]).at == now and last.state != "running":  # That step ended it.
        state = run.history[-2].state
        before = {"state": state, "version": run.version - 1, "history": run.history[:-1]}
        run = run.model_copy(update=before).renewed(now)
    question = question_of(run, SETTINGS, now)
    with engine_with(rows_of(simulation.since(run.started_at))) as engine:
        expected = check_of(run, question, loaded_at(now, engine, question), now, 20)
    found = judging.check_of(run, simulation.since(judging_start(run, now)), now)
    assert what_a_step_reads(found) == what_a_step_reads(expected)
    assert assess(run, found, now) == assess(run, expected, now)
    return found, assess(run, found, now)


@pytest.mark.parametrize(
    ("world", "assessment"),
    [
        (World(lasts=9 * DAY, harm=-0.1), "noWorse"),
        (World(lasts=9 * DAY, harm=0.3), "worse"),
        (World(lasts=9 * DAY, answers_a_day=2400, fails_after=4 * DAY), "recentGuardrail"),
    ],
)
def test_a_check_is_the_products(world, assessment):
    assert checked_both_ways(world)[1] == assessment


@pytest.mark.parametrize(
    ("world", "assessment"),
    [
        (SMALL._replace(app=WORSE_IN_ALL, correlation=0.2, lasts=3 * DAY), "hold"),
        (SMALL._replace(app=App(account=FAILING_ACCOUNT)), "thumbs"),
        (SMALL._replace(app=App({FAILED: 0.3}, account=Account("candidate"))), "guardrail"),
        (SMALL._replace(app=App(times_the_cost=3)), "guardrail"),
        (SMALL._replace(harm=-0.15, correlation=0.2), "unproven"),
        (SMALL._replace(harm=-0.15, lasts=11 * DAY, plays_holdout=True), "holdout"),
        (BROKEN_IN_HOLDOUT._replace(users=3000), "recentGuardrail"),
    ],
)
def test_every_guardrail_of_a_check_is_the_products(world, assessment):
    check, assessed = checked_both_ways(world)
    tracked = [one.measure for one in judged(check.decision.guardrails)]
    assert (tracked, assessed) == ([*USUAL_RATES, "duration", "cost"], assessment)


@pytest.mark.parametrize(
    ("judge", "split_by", "assessment"),
    [
        (Judge(), "conversation", "noWorse"),
        (Judge(candidate_fails=0.3), "user", "worse"),
        (Judge(0.07, candidate_fails=0.25, chokes_on=0.5), "conversation", "score"),
    ],
)
def test_a_check_by_a_score_is_the_products(judge, split_by, assessment):
    world = SCORED._replace(judge=judge)
    assert checked_both_ways(world, decideBy="helpful", splitBy=split_by)[1] == assessment


def test_an_account_that_alone_fails_adds_only_a_few_answers_to_the_rate():
    world = SMALL._replace(app=App({FAILED: 0}, account=FAILING_ACCOUNT), lasts=5 * DAY)
    failed = checked_both_ways(world)[0].decision.guardrails[0]
    assert 0 < failed.of_candidate.rate * failed.of_candidate.n < 10


def test_a_few_answers_that_lack_the_long_tail_of_costs_are_not_taken_for_cheap():
    rng, is_candidate = default_rng(0), np.arange(1000) % 20 > 0
    usd = np.where(is_candidate, rng.lognormal(0, 1.2, 1000), 1)
    at, arms = np.zeros(1000, np.int64), {"model": Arms.either("dear", "cheap", is_candidate)}
    answers = Answers(at, np.arange(1000), at, arms, cost_usd=usd)
    ratio = decision_after(1, answers).guardrails[-1].ratio
    assert ratio.low < 1.2 < 1.8 < ratio.value


def test_the_pace_is_the_products():
    simulation = Simulation(
        default_rng(0), SCORED._replace(answers_a_day=200, has_a_past=True, lasts=HOUR)
    )
    now, past = simulation.now, simulation.past()
    question = question_on(simulation.run.terms, now - LOOKS_BACK, SETTINGS)
    question = question.model_copy(update={"more_columns": COLUMNS_FOR_A_PLAN})
    with engine_with(rows_of(replace(past, arms={}))) as engine:
        expected = history_of(question, loaded_at(now, engine, question), now, 20)

    def paces(history):
        of_scores = [one.pace for one in history.scores.values()]
        each = (history.thumbs, history.answers, *history.guardrails.values(), *of_scores)
        return [(one.rate, one.days, one.sums) for one in each]

    assert plain(paces(judging.history_of(simulation.run, past, now))) == about(paces(expected))


def played_both_ways(world, doubted=1, **terms):
    """The run is the same when that share of the steps that the screen passes over is taken."""
    screened, fuller = (
        Simulation(default_rng(0), world._replace(lasts=12 * DAY), **terms).play(share).run
        for share in (0, doubted)
    )
    assert screened == fuller
    return [one.reason for one in screened.history[1:]]


@pytest.mark.parametrize(
    ("world", "terms", "reasons"),
    [
        (World(harm=0.2), {"stages": "40%,50%", "hold": "6h"}, ["stagePassed", "worse"]),
        (
            SMALL._replace(app=App({REGENERATED: 0.25}, account=Account("control"))),
            HALF,
            ["guardrail"],
        ),
        (SMALL._replace(app=App(times_the_cost=3)), HALF, ["guardrail"]),
        (
            BROKEN_IN_HOLDOUT._replace(fails_after=None, candidate_fails=0.2),
            {},
            ["noWorse", "guardrail"],
        ),
        (SCORED._replace(judge=Judge(candidate_fails=0.25)), HALF | BY_SCORE, ["worse"]),
    ],
)
def test_the_screen_passes_over_no_step_that_would_change_the_run(world, terms, reasons):
    assert played_both_ways(world, **terms) == reasons


@pytest.mark.parametrize(
    ("world", "terms"),
    [
        (SMALL._replace(harm=-0.15, correlation=0.05), HALF),
        (SCORED, BY_SCORE),
    ],
)
def test_the_screen_does_not_put_off_a_keep(world, terms):
    """A keep takes a week, so only a tenth of the steps are doubted."""
    assert played_both_ways(world, doubted=0.1, **terms)[-1] == "noWorse"


def test_the_screen_passes_over_no_step_of_a_run_that_a_wrong_split_holds_up(monkeypatch):
    def play(doubted):
        every_other = cycle([True, False])
        monkeypatch.setattr(self_running, "gets_candidate", lambda _: next(every_other))
        world = World(harm=0.15, lasts=12 * DAY)
        return Simulation(default_rng(0), world, hold="12h").play(doubted).run

    screened, whole = map(play, (0, 1))
    assert (screened, screened.told, screened.state) == (whole, ["1 wrongSplit"], "rolledBack")
