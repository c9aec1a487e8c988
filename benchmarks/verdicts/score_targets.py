"""What a small app's rollout must do when a judge's score decides, on the default terms."""

from collections.abc import Callable
from functools import partial
from math import inf
from statistics import fmean, median
from typing import NamedTuple

from numpy.random import Generator

from benchmarks.verdicts.answers import HELPFUL
from benchmarks.verdicts.case import Case
from benchmarks.verdicts.self_running import Simulation, factor_apart, median_days
from benchmarks.verdicts.traffic import App, Judge, World
from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.state.assignment import SplitBy, State

RUNS = 200
CAN_BE_RATED = 0.94  # Nobody rates an answer that failed, was stopped or was incomplete.
SCORED_APP = World(
    users=400,
    answers_a_day=1500,
    rated=0.03 / CAN_BE_RATED,
    correlation=0.05,
    app=App(),
    judge=Judge(),
)


class Ended(NamedTuple):
    state: State
    days: float


def simulation_of(rng: Generator, world: World, split_by: SplitBy) -> Simulation:
    return Simulation(rng, world, decideBy=HELPFUL.name, splitBy=split_by)


def played(rng: Generator, world: World, split_by: SplitBy = "conversation") -> Ended:
    """The judge begins with the run, so thumbs have yet to vouch for it."""
    simulation = simulation_of(rng, world, split_by).play()
    return Ended(simulation.run.state, simulation.age / DAY)


def _planned_and_taken(rng: Generator, split_by: SplitBy) -> tuple[float, float]:
    simulation = simulation_of(rng, SCORED_APP._replace(has_a_past=True), split_by)
    planned, is_kept = simulation.planned_days(), simulation.play().run.state == "kept"
    return planned, simulation.age / DAY if is_kept else MOST_DAYS


def _screen_hides_a_change(rng: Generator) -> bool:
    judge = Judge(candidate_fails=(0.15, 0.18, 0.22)[rng.integers(3)])
    world = SCORED_APP._replace(judge=judge, harm=0.05 * int(rng.integers(2)), lasts=14 * DAY)
    split_by: SplitBy = "user" if rng.integers(2) else "conversation"
    return simulation_of(rng, world, split_by).play(doubted=0.1).steps_hidden > 0


def _ends(state: State, by_day: float = MOST_DAYS) -> Callable[[list[Ended]], float]:
    return lambda runs: fmean(one.state == state and one.days <= by_day for one in runs)


def _after(state: State) -> Callable[[list[Ended]], str]:
    def median_of(runs: list[Ended]) -> str:
        days = [one.days for one in runs if one.state == state]
        return f" (after a median of {round(median(days), 1):g} days)" if days else ""

    return median_of


def _with(
    judge: Judge, split_by: SplitBy = "conversation", thumbs_worse_by: float = 0
) -> Callable[[Generator], Ended]:
    world = SCORED_APP._replace(judge=judge, harm=thumbs_worse_by)
    return partial(played, world=world, split_by=split_by)


def _is_kept(
    name: str, trial: Callable[[Generator], Ended], at_most: float, runs: int = RUNS
) -> Case:
    return Case(f"{name}: kept", trial, runs, at_most=at_most, summed_up=_ends("kept"))


def _of_equal_sides(split_by: SplitBy, by_day: int, at_least: float) -> dict[str, Case]:
    trial, key = _with(Judge(), split_by), f"score, {split_by}"
    return {
        key: Case(
            f"A score decides, equal sides, split by {split_by}: kept by day {by_day}",
            trial,
            RUNS,
            at_least=at_least,
            summed_up=_ends("kept", by_day),
            detail=_after("kept"),
        ),
        f"{key}, undone": Case(
            "They are rolled back", trial, RUNS, at_most=0.05, summed_up=_ends("rolledBack")
        ),
        f"{key}, plan": Case(
            "With four weeks of scores before it, the plan and the median run differ by",
            partial(_planned_and_taken, split_by=split_by),
            runs=60,
            at_most=1.5,
            is_share=False,
            summed_up=factor_apart,
            detail=median_days,
        ),
    }


def _of_worse_sides(split_by: SplitBy) -> dict[str, Case]:
    key = f"score, {split_by}"
    return {
        f"{key}, margin": _is_kept(
            f"Split by {split_by}, worse by the margin on the score",
            _with(Judge(candidate_fails=0.2), split_by),
            at_most=0.05,
            runs=RUNS if split_by == "conversation" else RUNS // 2,  # By user, many last 60 days.
        ),
        f"{key}, worse": Case(
            "The same, 10 points worse: rolled back within four days",
            partial(
                played,
                world=SCORED_APP._replace(judge=Judge(candidate_fails=0.25), lasts=4 * DAY),
                split_by=split_by,
            ),
            RUNS,
            at_least=0.9,
            summed_up=_ends("rolledBack"),
            detail=_after("rolledBack"),
        ),
    }


SCORE_CASES = {
    **_of_equal_sides("conversation", by_day=10, at_least=0.8),
    **_of_equal_sides("user", by_day=14, at_least=0.7),
    **_of_worse_sides("conversation"),
    **_of_worse_sides("user"),
    "score, weak": _is_kept(
        "Split by conversation, the judge's correlation is 0.07", _with(Judge(0.07)), at_most=0.1
    ),
    "score, blind": _is_kept(
        "Thumbs are 15 points worse, and the judge is blind to it",
        _with(Judge(), thumbs_worse_by=0.15),
        at_most=0.1,
    ),
    "score, blind to 10": _is_kept(
        "The same with 10 points", _with(Judge(), thumbs_worse_by=0.1), inf, runs=100
    ),
    "score, chokes": _is_kept(
        "The judge gives no score to half of the candidate's bad answers, which are 10 points more",
        _with(Judge(candidate_fails=0.25, chokes_on=0.5)),
        at_most=0.05,
        runs=100,
    ),
    "score, screen": Case(
        "A tenth of the steps that these runs skip are taken, and one changes something",
        _screen_hides_a_change,
        runs=10,
        at_most=0,
    ),
}
