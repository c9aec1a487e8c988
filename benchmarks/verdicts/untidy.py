"""Rollouts with ramps, outages and uneven costs, through the engine. Each function is a run."""

import random
from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from functools import cached_property
from itertools import accumulate
from math import exp, sqrt
from typing import Any

from benchmarks.raters import CORRELATION, geometric
from benchmarks.verdicts.every_answer import Answer, engine_with, loaded_at
from response_feedback.analysis.calendar import DAY, INSTANT
from response_feedback.analysis.decision.decide import decide
from response_feedback.analysis.decision.models import Choice, Decision
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.guardrails import breaches
from response_feedback.analysis.sums.guardrails import Guardrails
from response_feedback.answers.turn_facts import Turn
from response_feedback.settings import USUAL_MINIMUM_N

MONDAY = datetime(2026, 6, 1, tzinfo=UTC)
QUESTION = DecisionQuestion.model_validate(
    {"dimension": "model", "control": "dear", "candidate": "cheap"}
    | {"from": f"{MONDAY:%F}", "slowAfterMs": "10000"}
)

Steps = Mapping[float, float]  # The candidate's share from each time on, in days.
ONE_STEP: Steps = {0: 0.1, 14: 0.5}
THREE_STEPS: Steps = {0: 0.05, 7: 0.1, 14.5: 0.25, 21: 0.5}
HALVES: Steps = {0: 0.5}


class User:
    def __init__(self, rng: random.Random, number: int, correlation: float = CORRELATION) -> None:
        self._rng, self.number, self._loyalty = rng, number, sqrt(correlation)
        self.place = rng.random()  # The candidate has the users whose place is under its share.
        self._own_draws: dict[str, float] = {}

    def meets(self, event: str, rate: float) -> bool:
        """At whatever rate, two of one user's answers have that correlation."""
        own = self._own_draws.setdefault(event, self._rng.random())
        return (own if self._rng.random() < self._loyalty else self._rng.random()) < rate

    @cached_property
    def cost_factor(self) -> float:
        return self._rng.lognormvariate(0, 0.5)


def ramp(rng: random.Random, steps: Steps, *, harm: float, change: float) -> list[Choice]:
    """42 days of 300 thumbs. The whole fleet's down rate changes with the step of day 14."""
    changed_at, weekends = (14, 0) if steps is ONE_STEP else (14.5, 0.15)

    def answers() -> Iterator[Answer]:
        for day, user, is_candidate in _traffic(rng, steps, days=42, a_day=300, users=6000):
            rate = 0.3 + (change if day >= changed_at else -change) / 2 + weekends * (day % 7 >= 5)
            is_down = user.meets("down", rate + harm * is_candidate)
            yield Answer(user.number, _turn(day, is_candidate=is_candidate), is_down)

    with engine_with(answers()) as engine:
        return [look.decision for look in _decision(engine, 42).history]


def equal_arms_with_outages(rng: random.Random) -> bool:
    """Whether they are ever rolled back. One outage begins ten minutes after a step at noon."""
    starts = [14.5 + 10 / 1440, *(rng.uniform(0, 90) for _ in range(5))]

    def answers() -> Iterator[Answer]:
        steps = {0: 0.1, 14.5: 0.5}
        for day, user, is_candidate in _traffic(rng, steps, days=90, a_day=1000, users=5000):
            outage = 0.6 * any(0 <= day - start < 0.25 for start in starts)
            has_failed = user.meets("failed", 0.01 + outage)
            turn = _turn(
                day,
                is_candidate=is_candidate,
                outcome="error" if has_failed else "completed",
                tool_errors=int(user.meets("tools", 0.05 + outage)),
                duration_ms=20_000 if user.meets("slow", 0.1 + outage) else 2000,
            )
            is_rated = not has_failed and rng.random() < 0.05
            yield Answer(user.number, turn, user.meets("down", 0.2) if is_rated else None)

    with engine_with(answers()) as engine:
        by_thumbs = [look.decision for look in _decision(engine, 90).history]
        return "rollBack" in by_thumbs or any(_is_breached(engine, day) for day in range(1, 90))


def five_in_100_fail_against_one(rng: random.Random) -> bool:
    """Whether it is rolled back within 7 days. Each arm has 500 users, and 500 answers a day."""

    def turn(day: float, user: User, *, is_candidate: bool) -> Turn:
        has_failed = user.meets("failed", 0.05 if is_candidate else 0.01)
        return _turn(day, is_candidate=is_candidate, outcome="error" if has_failed else "completed")

    with engine_with(_of_500_users_an_arm(rng, turn)) as engine:
        return any(_decision(engine, day).decision == "rollBack" for day in range(1, 8))


def saving_is_covered(rng: random.Random) -> bool:
    def turn(day: float, user: User, *, is_candidate: bool) -> Turn:
        usd = (0.01 if is_candidate else 0.03) * user.cost_factor * rng.lognormvariate(0, 1)
        return _turn(day, is_candidate=is_candidate, cost_usd=usd)

    with engine_with(_of_500_users_an_arm(rng, turn)) as engine:
        saving = _decision(engine, 7).saving
    truth = 0.02 * exp((0.5**2 + 1**2) / 2)
    return bool(saving and saving.low <= truth <= saving.high)


def _of_500_users_an_arm(rng: random.Random, turn: Callable[..., Turn]) -> Iterator[Answer]:
    for day, user, is_candidate in _traffic(rng, HALVES, days=7, a_day=1000, users=1000):
        yield Answer(user.number, turn(day, user, is_candidate=is_candidate))


def _traffic(
    rng: random.Random, steps: Steps, *, days: int, a_day: int, users: int
) -> Iterator[tuple[float, User, bool]]:
    """Each answer's time, its user, and whether the candidate gave it. Users come back."""
    people = [User(rng, number) for number in range(users)]
    odds = list(accumulate(geometric(2)(rng) for _ in people))
    for user in rng.choices(people, cum_weights=odds, k=days * a_day):
        day = rng.uniform(0, days)
        yield day, user, user.place < steps[max(start for start in steps if start <= day)]


def _turn(day: float, *, is_candidate: bool, **facts: Any) -> Turn:
    model = "cheap" if is_candidate else "dear"
    return Turn(MONDAY + day * DAY, 0.05, "full", model, None, None, False, None)._replace(**facts)


def _decision(engine: Engine, days: int) -> Decision:
    now = MONDAY + days * DAY - INSTANT
    return decide(QUESTION, loaded_at(now, engine, QUESTION), now, USUAL_MINIMUM_N)


def _is_breached(engine: Engine, days: int) -> bool:
    """The rest of a decision would double the time."""
    loaded = loaded_at(MONDAY + days * DAY - INSTANT, engine, QUESTION)
    return bool(breaches(Guardrails(QUESTION, loaded, "model").of("cheap", "dear").guardrails))
