"""What the verdicts must achieve. Name some cases to run only those."""

import sys
from collections.abc import Iterator
from concurrent.futures import Executor
from datetime import timedelta
from functools import partial
from math import inf
from statistics import fmean
from typing import Any

from numpy.random import Generator, default_rng

from benchmarks.timed_pool import timed_pool
from benchmarks.verdicts import findings, rollouts, self_running, untidy, watching
from benchmarks.verdicts.case import Case
from benchmarks.verdicts.guardrail_targets import GUARDRAIL_CASES
from benchmarks.verdicts.judging import daily_choices
from benchmarks.verdicts.score_targets import SCORE_CASES
from benchmarks.verdicts.watching import share_of

_ONE_SUSPECT = partial(watching.naming, is_everywhere=False)
_EQUAL_ARMS = partial(self_running.ending, harm=0)


def _on_the_mix(rng: Generator) -> str:
    return findings.verdict_on("cheap", findings.cheap_model_with_easier_questions(rng))


def _heavy_is_found(rng: Generator, *, among_twelve: bool) -> bool:
    answers = findings.heavy_tail_30_against_20(rng, among_twelve=among_twelve)
    return findings.verdict_on("cheap", answers) == "worse"


def _decided_on_equal_arms(rng: Generator) -> list[str]:
    return [one for one in daily_choices(rollouts.split_by_user(rng, 0.2, 90)) if one != "wait"]


def _tenth_is_rolled_back(rng: Generator) -> bool:
    """With a narrow margin "keep" seldom comes first, so a false roll-back has every chance."""
    answers = rollouts.tenth_of_turns_with_harsh_heavy_raters(rng, days=90)
    return "rollBack" in daily_choices(answers, margin_points=1)


def _on_a_ramp(rng: Generator, steps: untidy.Steps, *, is_worse: bool) -> bool:
    """The result says whether the decision is ever the wrong one, which the change favours."""
    if is_worse:
        return "keep" in daily_choices(untidy.ramp(rng, steps, harm=0.05, change=-0.2))
    return "rollBack" in daily_choices(untidy.ramp(rng, steps, harm=0, change=0.2))


def _outage_cases(an_hour: int) -> dict[str, Case]:
    """The next check can come a minute after the failures began, so it has no target."""
    trial = partial(watching.outage, an_hour=an_hour)
    return {
        f"outage, {an_hour}": Case(
            f"40% of {an_hour} answers an hour begin to fail: "
            "caught by the first check that has a whole hour of it",
            trial,
            runs=100,
            at_least=0.9,
            summed_up=watching.caught_within(2),
            detail=watching.median_minutes,
        ),
        f"outage, {an_hour}, next": Case(
            "It is caught at the very next check, 0 to 60 minutes after it began",
            trial,
            runs=100,
            summed_up=watching.caught_within(1),
        ),
    }


CASES = {
    "mix, wrong": Case(
        "A worse model with easier questions is called better or no worse",
        _on_the_mix,
        runs=1000,
        at_most=0.02,
        summed_up=lambda verdicts: fmean(one in ("better", "noWorse") for one in verdicts),
    ),
    "mix, found": Case(
        "It is called worse", _on_the_mix, runs=1000, at_least=0.8, summed_up=share_of("worse")
    ),
    "digests": Case(
        "Digests that change nothing are called worse or better",
        lambda rng: (
            findings.verdict_on("digestOnly", findings.digests_that_change_nothing(rng))
            in ("worse", "better")
        ),
        runs=3000,
        at_most=0.02,
    ),
    "nothing": Case(
        "No difference, twelve findings, 800 users: any is worse or better",
        lambda rng: findings.finds_any(findings.no_difference_anywhere(rng, 800, is_heavy=False)),
        runs=1000,
        at_most=0.06,
    ),
    "nothing, heavy": Case(
        "The same with a heavy tail and 200 users",
        lambda rng: findings.finds_any(findings.no_difference_anywhere(rng, 200, is_heavy=True)),
        runs=1000,
        at_most=0.06,
    ),
    "heavy": Case(
        "Heavy tail, 250 users an arm: 30% against 20% is found, as the only finding",
        partial(_heavy_is_found, among_twelve=False),
        runs=2000,
        at_least=0.75,
    ),
    "heavy, twelve": Case(
        "The same, as one of twelve",
        partial(_heavy_is_found, among_twelve=True),
        runs=1000,
    ),
    "strata": Case(
        "300 users in 200 strata, no difference: the 95% interval misses 0",
        findings.many_strata_of_few_users,
        runs=1000,
        at_most=0.06,
    ),
    "annoyed": Case(
        "One user's 200 downs make an arm of 100 users worse",
        lambda rng: findings.verdict_on("cheap", findings.one_annoyed_user(rng)) == "worse",
        runs=1000,
    ),
    "equal, rolled back": Case(
        "Decision, 90 days of 25 thumbs an arm: equal arms are ever rolled back",
        _decided_on_equal_arms,
        runs=500,
        at_most=0.05,
        summed_up=lambda runs: fmean("rollBack" in decided for decided in runs),
    ),
    "equal, kept": Case(
        "They are kept, and not rolled back first",
        _decided_on_equal_arms,
        runs=500,
        at_least=0.75,
        summed_up=lambda runs: fmean(decided[:1] == ["keep"] for decided in runs),
    ),
    "at the margin": Case(
        "An arm that is worse by the margin is ever kept",
        lambda rng: "keep" in daily_choices(rollouts.split_by_user(rng, 0.25, days=90)),
        runs=500,
        at_most=0.05,
    ),
    "worse": Case(
        "30% against 20% is rolled back within 30 days",
        lambda rng: "rollBack" in daily_choices(rollouts.split_by_user(rng, 0.3, days=30)),
        runs=1000,
        at_least=0.8,
    ),
    "tenth": Case(
        "Equal arms, a tenth of turns, harsh heavy raters, 90 days: ever rolled back",
        _tenth_is_rolled_back,
        runs=200,
        at_most=0.05,
    ),
    "ramp, kept": Case(
        "A ramp from 10% to 50% as the fleet improves by 20 points: 5 points worse is ever kept",
        partial(_on_a_ramp, steps=untidy.ONE_STEP, is_worse=True),
        runs=300,
        at_most=0.05,
    ),
    "ramp, rolled back": Case(
        "The same as the fleet worsens: equal arms are ever rolled back",
        partial(_on_a_ramp, steps=untidy.ONE_STEP, is_worse=False),
        runs=300,
        at_most=0.05,
    ),
    "steps, kept": Case(
        "Three steps, one at noon, and weekends 15 points harsher: 5 points worse is ever kept",
        partial(_on_a_ramp, steps=untidy.THREE_STEPS, is_worse=True),
        runs=300,
        at_most=0.05,
    ),
    "steps, rolled back": Case(
        "The same: equal arms are ever rolled back",
        partial(_on_a_ramp, steps=untidy.THREE_STEPS, is_worse=False),
        runs=300,
        at_most=0.05,
    ),
    "outages": Case(
        "Equal arms, three guardrails, 90 days, outages in both arms: ever rolled back",
        lambda rng: untidy.is_ever_rolled_back(untidy.equal_arms_with_outages(rng)),
        runs=100,
        at_most=0.05,
    ),
    "failing": Case(
        "5% failing against 1% is rolled back within 7 days",
        lambda rng: untidy.is_ever_rolled_back(untidy.five_in_100_fail_against_one(rng)),
        runs=1000,
        at_least=0.9,
    ),
    "saving": Case(
        "The saving's interval covers the truth", untidy.saving_is_covered, runs=500, at_least=0.9
    ),
    "run, failing": Case(
        "Rollout at 10%, 400 answers an hour, 30% fail against 1%: rolled back within two hours",
        partial(self_running.failures_are_rolled_back, after=timedelta(0), hours=2),
        runs=200,
        at_least=0.9,
    ),
    "run, failing late": Case(
        "The failures begin on day 14: rolled back within three hours of that",
        partial(self_running.failures_are_rolled_back, after=timedelta(days=14), hours=3),
        runs=100,
        at_least=0.9,
    ),
    "run, equal failures": Case(
        "Both arms fail 1%, a guardrail margin of 0, 60 days: rolled back",
        self_running.equal_failures_are_rolled_back,
        runs=60,
        at_most=0.05,
    ),
    "run, rolled back": Case(
        "Equal arms, 300 thumbs a day, default stages, harsher weekends: rolled back",
        _EQUAL_ARMS,
        runs=200,
        at_most=0.05,
        summed_up=share_of("rolledBack"),
    ),
    "run, kept": Case(
        "They are kept within 60 days",
        _EQUAL_ARMS,
        runs=200,
        at_least=0.8,
        summed_up=share_of("kept"),
    ),
    "run, at the margin": Case(
        "The same, worse by the margin: kept",
        lambda rng: self_running.ending(rng, harm=0.05) == "kept",
        runs=200,
        at_most=0.05,
    ),
    "run, worse": Case(
        "The same, 10 points worse: rolled back within 21 days",
        lambda rng: self_running.ending(rng, harm=0.1, days=21) == "rolledBack",
        runs=200,
        at_least=0.9,
    ),
    **{
        f"plan, {users}, {correlation}": Case(
            f"{users:,} users, correlation {correlation}: the plan and the median run differ by",
            partial(self_running.planned_and_taken, users=users, correlation=correlation),
            runs=100,
            at_most=1.5,
            is_share=False,
            summed_up=self_running.factor_apart,
            detail=self_running.median_days,
        )
        for users in (3000, 500)
        for correlation in (0.1, 0.2)
    },
    "run, screen": Case(
        "A tenth of the steps that these runs skip are taken, and one changes something",
        self_running.screen_hides_a_change,
        runs=10,
        at_most=0,
    ),
    **GUARDRAIL_CASES,
    **SCORE_CASES,
    **{
        f"{'untidy' if is_untidy else 'steady'}, {a_day}": Case(
            f"Watch, ten steady series{with_what}, {a_day} thumbs a day: false incidents a year",
            partial(watching.false_incidents, thumbs_a_day=a_day, is_untidy=is_untidy),
            runs=12 if a_day == 100 else 8,
            at_most=2 if is_untidy else 1,
            is_share=False,
        )
        for is_untidy, with_what in {False: "", True: ", harsher weekends, moving days"}.items()
        for a_day in (100, 500)
    },
    "one user": Case(
        "One user's 200 downs: more incidents than without them",
        watching.incidents_from_one_user,
        runs=20,
        at_most=0,
        is_share=False,
        summed_up=sum,
    ),
    "caught": Case(
        "20% to 35% at 100 thumbs a day is caught within four days",
        watching.a_drop_is_caught,
        runs=200,
        at_least=0.85,
    ),
    "decline": Case(
        "15% to 40% over six weeks, at 50 thumbs a day, is caught within four weeks",
        watching.a_decline_is_caught,
        runs=100,
        at_least=0.8,
    ),
    "named": Case(
        "20 points more on 10-40% of the traffic, 500 thumbs a day: of those caught, it is named",
        _ONE_SUSPECT,
        runs=200,
        at_least=0.85,
        summed_up=share_of("named", leaving_out="missed"),
        detail=lambda namings: f" (of {sum(one != 'missed' for one in namings)})",
    ),
    "innocent": Case(
        "An innocent one is named",
        _ONE_SUSPECT,
        runs=200,
        at_most=0.05,
        summed_up=share_of("innocent", leaving_out="missed"),
    ),
    "everywhere": Case(
        "The same drop everywhere: a cause is named",
        partial(watching.naming, is_everywhere=True),
        runs=150,
        at_most=0.1,
        summed_up=share_of("innocent", leaving_out="missed"),
    ),
    "recovered": Case(
        "20 points more everywhere for a week, 200 thumbs a day: recovered two days after",
        watching.ending,
        runs=100,
        at_least=0.8,
        summed_up=share_of("inTime"),
    ),
    "too soon": Case(
        "It is called recovered while it lasts",
        watching.ending,
        runs=100,
        at_most=0.05,
        summed_up=share_of("tooSoon"),
    ),
    "screen": Case(
        "Skipping calm hours changes when that incident opens or ends",
        watching.screen_hides_a_change,
        runs=4,
        at_most=0,
    ),
    **{
        f"healthy, {an_hour}": Case(
            f"Watch on every answer, {an_hour} an hour, 1% failing: false incidents a year",
            partial(watching.false_incidents_of_failures, an_hour=an_hour),
            runs=12 if an_hour == 60 else 8,
            at_most=1,
            is_share=False,
        )
        for an_hour in (60, 400)
    },
    "healthy, all": Case(
        "Watch on every answer, 60 an hour, every guardrail steady: false incidents a year",
        watching.false_incidents_of_any_guardrail,
        runs=4,
        at_most=1,
        is_share=False,
    ),
    **_outage_cases(60),
    **_outage_cases(400),
    "failures, screen": Case(
        "Skipping calm hours changes when a slow rise in failures is caught",
        watching.screen_hides_failures,
        runs=4,
        at_most=0,
    ),
}


def run_once(key: str, seed: int) -> Any:
    return CASES[key].trial(default_rng(seed))


def print_table(pool: Executor, keys: list[str]) -> bool:
    """The result says whether every target was met."""
    print("| Case | Runs | Result | Required |\n|---|---|---|---|")
    any_missed = False
    for case, outcomes in _outcomes(pool, keys):
        result = case.summed_up(outcomes)
        exact, whole = (".1%", ".0%") if case.is_share else (".2f", "g")
        required = f"≥{case.at_least:{whole}}" if case.at_least else ""
        if case.at_most < inf:
            required = f"≤{case.at_most:{whole}}"
        is_missed = not case.at_least <= result <= case.at_most
        any_missed |= is_missed
        shown = f"{result:{exact}}{case.detail(outcomes)}"
        cells = case.name, f"{case.runs:,}", shown, required + ", MISSED" * is_missed
        print(f"| {' | '.join(cells)} |", flush=True)
    return not any_missed


def _outcomes(pool: Executor, keys: list[str]) -> Iterator[tuple[Case, list[Any]]]:
    known: dict[object, list[Any]] = {}  # Two rows can be about the same runs.
    for key in keys:
        case = CASES[key]
        if (which := (case.trial, case.runs)) not in known:
            at_once = case.runs // 100 + 1
            known[which] = list(
                pool.map(partial(run_once, key), range(case.runs), chunksize=at_once)
            )
        yield case, known[which]


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - CASES.keys():
        sys.exit(f"No case is called {min(unknown)!r}. The cases are: {'; '.join(CASES)}")
    with timed_pool() as workers:
        are_met = print_table(workers, sys.argv[1:] or list(CASES))
    sys.exit(not are_met)
