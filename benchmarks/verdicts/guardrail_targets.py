"""What a rollout must do with a bad candidate, and with an equal one, on the default terms."""

from collections.abc import Callable
from datetime import timedelta
from functools import partial
from statistics import fmean, median
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from benchmarks.raters import lognormal_users
from benchmarks.verdicts.answers import (
    FAILED,
    FAILED_CALLS,
    HOUR,
    INCOMPLETE,
    MONDAY,
    REGENERATED,
    STOPPED,
    Answers,
    Arms,
    ticks_after,
)
from benchmarks.verdicts.case import Case
from benchmarks.verdicts.judging import daily_guardrails
from benchmarks.verdicts.self_running import Simulation
from benchmarks.verdicts.traffic import Account, App, World
from response_feedback.analysis.calendar import DAY
from response_feedback.rollouts.conditions import A_WHOLE_WEEK

SHORT_RUNS, LONG_RUNS = 200, 100
SMALL_APP = World(users=400, answers_a_day=1500, rated=0.2, app=App())
# So few users whose thumbs are alike would seldom keep even an equal candidate.
INDEPENDENT = SMALL_APP._replace(correlation=0)
BAD_CANDIDATES = {
    **{
        f"monitor, {side}": (
            f"Fails 30%, with a monitoring account on the {side} side",
            App({FAILED: 0.3}, account=Account(side)),
        )
        for side in ("candidate", "control")
    },
    "hangs": ("Hangs on 30%, which the app cancels", App({STOPPED: 0.3})),
    "kills 15": ("Kills the process on 15%", App({FAILED: 0.15})),
    "kills 30": ("Kills the process on 30%", App({FAILED: 0.3})),
    "caught inside": ("Fails 30%, caught inside the block", App({FAILED_CALLS: 0.3})),
    "incomplete": ("Gives 15% incomplete answers, which nobody rates", App({INCOMPLETE: 0.15})),
    "regenerated": ("Is regenerated 16% against 8%", App({REGENERATED: 0.16})),
    "60 s": ("Takes 60 s against 2 s", App(seconds=(60, 2))),
    "12 s": ("Takes 12 s against 4 s", App(seconds=(12, 4))),
    "dear": ("Costs three times as much", App(times_the_cost=3)),
}
BREAKS_AFTER = 10 * DAY  # So many good days of the holdout could hide the harm.
BREAKS_WHEN_KEPT = World(
    answers_a_day=400 * 24,
    rated=300 / (400 * 24),
    fails_after=BREAKS_AFTER,
    then_fails=0.5,
    app=App(),
    lasts=BREAKS_AFTER + 6 * HOUR,
    plays_holdout=True,
    starts_kept=True,
)


class Ended(NamedTuple):
    was_kept: bool  # It may have been rolled back since.
    rolled_back_after: timedelta | None


def played(rng: Generator, world: World) -> Ended:
    simulation = Simulation(rng, world).play()
    was_kept = any(one.state == "kept" for one in simulation.run.history)
    return Ended(was_kept, simulation.age if simulation.run.state == "rolledBack" else None)


def _beside_a_monitor(rng: Generator, world: World) -> Ended:
    account = Account("candidate" if rng.integers(2) else "control")
    return played(rng, world._replace(app=App(account=account)))


def _reach_with_no_failures(rng: Generator) -> float:
    """The result is in points, for the end of the range that is further from 0."""
    user = lognormal_users(rng, users=400, answers=7229)
    at = ticks_after(MONDAY, np.sort(rng.uniform(0, 5, len(user))))
    arms = {"model": Arms.at_random(rng, 400, "dear", "cheap").taking(user)}
    answers = Answers(at, user, np.zeros_like(user), arms, {FAILED: np.zeros(len(user), bool)})
    *_, (guardrail,) = daily_guardrails(answers)
    assert guardrail.difference
    return 100 * max(-guardrail.difference.low, guardrail.difference.high)


def _screen_hides_a_change(rng: Generator) -> bool:
    rate = (0.08, 0.12, 0.16)[rng.integers(3)]
    app = App({REGENERATED: rate}, account=Account("control"))
    world = SMALL_APP._replace(app=app, correlation=0.05, lasts=14 * DAY, plays_holdout=True)
    return Simulation(rng, world).play(doubted=0.1).steps_hidden > 0


def _kept(runs: list[Ended]) -> float:
    return fmean(one.was_kept for one in runs)


def _rolled_back(runs: list[Ended]) -> float:
    return fmean(one.rolled_back_after is not None for one in runs)


def _rolled_back_in(
    time: timedelta, after: timedelta = timedelta(0)
) -> Callable[[list[Ended]], float]:
    return lambda runs: fmean(age is not None and after < age <= after + time for _, age in runs)


def _median_hours(runs: list[Ended], after: timedelta = timedelta(0)) -> str:
    hours = [(age - after) / HOUR for _, age in runs if age and age > after]
    return f" (after a median of {round(median(hours), 1):g} hours)" if hours else ""


def _of_bad_candidate(key: str, does: str, app: App) -> dict[str, Case]:
    trial = partial(played, world=INDEPENDENT._replace(app=app))
    return {
        key: Case(
            f"{does}, drawn independently: rolled back within seven days",
            trial,
            SHORT_RUNS,
            at_least=0.9,
            summed_up=_rolled_back_in(A_WHOLE_WEEK),
            detail=_median_hours,
        ),
        f"{key}, kept": Case("It is kept", trial, SHORT_RUNS, at_most=0.01, summed_up=_kept),
    }


def _of_equal_sides(key: str, beside: str, play: Callable[..., Ended]) -> dict[str, Case]:
    world = SMALL_APP._replace(plays_holdout=True)
    small, large = (partial(play, world=one) for one in (world, world._replace(users=3000)))
    return {
        key: Case(
            f"Equal sides, 400 users, correlation 0.2{beside}: rolled back, in the holdout too",
            small,
            LONG_RUNS,
            at_most=0.05,
            summed_up=_rolled_back,
        ),
        f"{key}, kept": Case("They are kept within 60 days", small, LONG_RUNS, summed_up=_kept),
        f"{key}, 3000": Case(
            "The same with 3,000 users: kept within 60 days",
            large,
            LONG_RUNS,
            at_least=0.8,
            summed_up=_kept,
        ),
        f"{key}, 3000, undone": Case(
            "Of those kept, rolled back in the holdout",
            large,
            LONG_RUNS,
            at_most=0.02,
            summed_up=lambda runs: _rolled_back([one for one in runs if one.was_kept] or runs),
        ),
    }


GUARDRAIL_CASES = {
    "could be kept": Case(
        "400 users, 1,500 answers and 300 thumbs a day, every guardrail, drawn independently: "
        "an equal candidate is kept",
        partial(played, world=INDEPENDENT),
        LONG_RUNS,
        at_least=0.8,
        summed_up=_kept,
    ),
    **{
        name: case
        for key, (does, app) in BAD_CANDIDATES.items()
        for name, case in _of_bad_candidate(key, does, app).items()
    },
    "regenerated, correlated": Case(
        "Is regenerated 16% against 8%, correlation 0.2: rolled back within seven days",
        partial(played, world=SMALL_APP._replace(app=App({REGENERATED: 0.16}), lasts=A_WHOLE_WEEK)),
        LONG_RUNS,
        summed_up=_rolled_back,
    ),
    "rated again": Case(
        "30% down against 20%, correlation 0.2, 80% of downs regenerated and rated up: kept",
        partial(played, world=SMALL_APP._replace(harm=0.1, app=App(retried=0.8))),
        LONG_RUNS,
        at_most=0.05,
        summed_up=_kept,
    ),
    "a twentieth": Case(
        "Always fails for a twentieth of the users, the rest drawn independently: kept",
        partial(played, world=INDEPENDENT._replace(app=App(always_failed=0.05))),
        runs=60,  # These stay near a breach for weeks, so the screen passes over little.
        at_most=0.05,
        summed_up=_kept,
    ),
    "one account": Case(
        "Always fails for one account with 9% of the traffic, and is otherwise equal: rolled back",
        partial(
            played,
            world=INDEPENDENT._replace(
                app=App(account=Account("candidate", always_fails=True)), plays_holdout=True
            ),
        ),
        LONG_RUNS,
        at_most=0.05,
        summed_up=_rolled_back,
    ),
    **_of_equal_sides("equal sides", "", played),
    **_of_equal_sides("monitored", ", a monitoring account on either side", _beside_a_monitor),
    "kept, then fails": Case(
        "Kept, and ten days later 50% of 400 answers an hour fail: rolled back within six hours",
        partial(played, world=BREAKS_WHEN_KEPT),
        LONG_RUNS,
        at_least=0.9,
        summed_up=_rolled_back_in(6 * HOUR, after=BREAKS_AFTER),
        detail=partial(_median_hours, after=BREAKS_AFTER),
    ),
    "no failures": Case(
        "No failure in 7,229 answers from 400 users: the range's furthest end, in points",
        _reach_with_no_failures,
        SHORT_RUNS,
        at_most=3,
        is_share=False,
        summed_up=max,
    ),
    "guardrails, screen": Case(
        "A tenth of the steps that such runs skip are taken, and one changes something",
        _screen_hides_a_change,
        runs=10,
        at_most=0,
    ),
}
