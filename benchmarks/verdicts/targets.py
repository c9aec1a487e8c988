"""What the verdicts must achieve. Name some cases to run only those."""

import random
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from datetime import timedelta
from functools import partial
from math import inf
from statistics import fmean
from typing import Any, NamedTuple

from benchmarks.verdicts import findings, rollouts, self_running, untidy, watching

SURE = {"worse", "better"}
_ONE_SUSPECT = partial(watching.naming, is_everywhere=False)


class Case(NamedTuple):
    name: str
    trial: Callable[[random.Random], Any]
    runs: int
    at_least: float = 0
    at_most: float = inf
    is_share: bool = True
    summed_up: Callable[[list[Any]], float] = fmean


def _finds_any(rng: random.Random, users: int, *, is_heavy: bool) -> bool:
    return not SURE.isdisjoint(findings.no_difference_anywhere(rng, users, is_heavy=is_heavy))


def _is_kept_first(rng: random.Random) -> bool:
    decided = (one for one in rollouts.split_by_user(rng, 0.2, days=90) if one != "wait")
    return next(decided, None) == "keep"


CASES = {
    "mix, wrong": Case(
        "A worse model with easier questions is called better or no worse",
        lambda rng: findings.cheap_model_with_easier_questions(rng) in ("better", "noWorse"),
        runs=1000,
        at_most=0.02,
    ),
    "mix, found": Case(
        "It is called worse",
        lambda rng: findings.cheap_model_with_easier_questions(rng) == "worse",
        runs=1000,
        at_least=0.8,
    ),
    "digests": Case(
        "Digests that change nothing are called worse or better",
        lambda rng: findings.digests_that_change_nothing(rng) in SURE,
        runs=3000,
        at_most=0.02,
    ),
    "nothing": Case(
        "No difference, twelve findings, 800 users: any is worse or better",
        partial(_finds_any, users=800, is_heavy=False),
        runs=1000,
        at_most=0.06,
    ),
    "nothing, heavy": Case(
        "The same with a heavy tail and 200 users",
        partial(_finds_any, users=200, is_heavy=True),
        runs=1000,
        at_most=0.06,
    ),
    "heavy": Case(
        "Heavy tail, 250 users an arm: 30% against 20% is found, as the only finding",
        lambda rng: findings.heavy_tail_30_against_20(rng, among_twelve=False) == "worse",
        runs=2000,
        at_least=0.75,
    ),
    "heavy, twelve": Case(
        "The same, as one of twelve",
        lambda rng: findings.heavy_tail_30_against_20(rng, among_twelve=True) == "worse",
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
        lambda rng: findings.one_annoyed_user(rng) == "worse",
        runs=1000,
    ),
    "equal, rolled back": Case(
        "Decision, 90 days of 25 thumbs an arm: equal arms are ever rolled back",
        lambda rng: "rollBack" in rollouts.split_by_user(rng, 0.2, days=90),
        runs=500,
        at_most=0.05,
    ),
    "equal, kept": Case(
        "They are kept, and not rolled back first", _is_kept_first, runs=500, at_least=0.75
    ),
    "at the margin": Case(
        "An arm that is worse by the margin is ever kept",
        lambda rng: "keep" in rollouts.split_by_user(rng, 0.25, days=90),
        runs=500,
        at_most=0.05,
    ),
    "worse": Case(
        "30% against 20% is rolled back within 30 days",
        lambda rng: "rollBack" in rollouts.split_by_user(rng, 0.3, days=30),
        runs=1000,
        at_least=0.8,
    ),
    "tenth": Case(
        "Equal arms, a tenth of turns, harsh heavy raters, 90 days: ever rolled back",
        lambda rng: "rollBack" in rollouts.tenth_of_turns_with_harsh_heavy_raters(rng, days=90),
        runs=200,
        at_most=0.05,
    ),
    "ramp, kept": Case(
        "A ramp from 10% to 50% as the fleet improves by 20 points: 5 points worse is ever kept",
        lambda rng: "keep" in untidy.ramp(rng, untidy.ONE_STEP, harm=0.05, change=-0.2),
        runs=300,
        at_most=0.05,
    ),
    "ramp, rolled back": Case(
        "The same as the fleet worsens: equal arms are ever rolled back",
        lambda rng: "rollBack" in untidy.ramp(rng, untidy.ONE_STEP, harm=0, change=0.2),
        runs=300,
        at_most=0.05,
    ),
    "steps, kept": Case(
        "Three steps, one at noon, and weekends 15 points harsher: 5 points worse is ever kept",
        lambda rng: "keep" in untidy.ramp(rng, untidy.THREE_STEPS, harm=0.05, change=-0.2),
        runs=300,
        at_most=0.05,
    ),
    "steps, rolled back": Case(
        "The same: equal arms are ever rolled back",
        lambda rng: "rollBack" in untidy.ramp(rng, untidy.THREE_STEPS, harm=0, change=0.2),
        runs=300,
        at_most=0.05,
    ),
    "outages": Case(
        "Equal arms, three guardrails, 90 days, outages in both arms: ever rolled back",
        untidy.equal_arms_with_outages,
        runs=100,
        at_most=0.05,
    ),
    "failing": Case(
        "5% failing against 1% is rolled back within 7 days",
        untidy.five_in_100_fail_against_one,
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
        lambda rng: self_running.ending(rng, harm=0) == "rolledBack",
        runs=200,
        at_most=0.05,
    ),
    "run, kept": Case(
        "They are kept within 60 days",
        lambda rng: self_running.ending(rng, harm=0) == "kept",
        runs=200,
        at_least=0.8,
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
        summed_up=watching.share_of("named", leaving_out="missed"),
    ),
    "innocent": Case(
        "An innocent one is named",
        _ONE_SUSPECT,
        runs=200,
        at_most=0.05,
        summed_up=watching.share_of("innocent", leaving_out="missed"),
    ),
    "everywhere": Case(
        "The same drop everywhere: a cause is named",
        partial(watching.naming, is_everywhere=True),
        runs=150,
        at_most=0.1,
        summed_up=watching.share_of("innocent", leaving_out="missed"),
    ),
    "recovered": Case(
        "20 points more everywhere for a week, 200 thumbs a day: recovered two days after",
        watching.ending,
        runs=100,
        at_least=0.8,
        summed_up=watching.share_of("inTime"),
    ),
    "too soon": Case(
        "It is called recovered while it lasts",
        watching.ending,
        runs=100,
        at_most=0.05,
        summed_up=watching.share_of("tooSoon"),
    ),
    "screen": Case(
        "Skipping calm hours changes when that incident opens or ends",
        watching.screen_hides_a_change,
        runs=4,
        at_most=0,
    ),
}


def run_once(key: str, seed: int) -> Any:
    return CASES[key].trial(random.Random(seed))


def main(keys: list[str]) -> int:
    print("| Case | Runs | Result | Required |\n|---|---|---|---|")
    any_missed = False
    outcomes: dict[object, list[Any]] = {}  # Two rows can be about the same runs.
    with ProcessPoolExecutor() as pool:
        for key in keys or CASES:
            name, trial, runs, at_least, at_most, is_share, summed_up = CASES[key]
            if (trial, runs) not in outcomes:
                outcomes[trial, runs] = list(pool.map(partial(run_once, key), range(runs)))
            result = summed_up(outcomes[trial, runs])
            exact, whole = (".1%", ".0%") if is_share else (".2f", "g")
            required = f"at least {at_least:{whole}}" if at_least else ""
            if at_most < inf:
                required = f"at most {at_most:{whole}}"
            is_missed = not at_least <= result <= at_most
            any_missed |= is_missed
            cells = name, f"{runs:,}", f"{result:{exact}}", required + ", MISSED" * is_missed
            print(f"| {' | '.join(cells)} |", flush=True)
    return int(any_missed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
