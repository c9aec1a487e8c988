"""What one arm saves against another, like for like. docs/statistics.md gives the method."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from math import fsum, sqrt
from operator import add
from typing import Literal, NamedTuple

from response_feedback.analysis.models import Saving
from response_feedback.analysis.statistics.intervals import ALPHA, t_for_users
from response_feedback.analysis.statistics.periods import (
    Slot,
    first_in_use,
    period_starts,
    ran_together,
)

DAYS_IN_A_MONTH, DAYS_OF_PACE = 30, 7
SLIGHT_SHARE = 0.05  # Of an arm's answers.
AS_BUSY = 0.9


class Spend(NamedTuple):
    succeeded: int
    priced_successes: int
    cost_n: int
    cost_usd: float  # Failures' too.

    @property
    def mean_usd(self) -> float:
        return self.cost_usd / self.priced_successes


class ArmSpend(NamedTuple):
    answers: int
    cost_n: int
    known_usd: float | None
    several_models: int
    first_at: datetime
    last_at: datetime
    effective_users: float
    relative_variance: float  # Of its plain mean, by user, over that mean squared.
    by_day: Mapping[int, Mapping[Hashable, Spend]]  # And then by kind of work.
    stands_for: float = 1  # In a sample, each answer stands for this many.
    estimated: int = 0  # Of the `cost_n` costs.

    @property
    def all_answers(self) -> int:
        return round(self.answers * self.stands_for)

    def succeeded_on(self, day: int) -> dict[Hashable, int]:
        """By kind of work, for those that have any."""
        spends = self.by_day.get(day, {})
        return {kind: one.succeeded for kind, one in spends.items() if one.succeeded}


Spending = Mapping[str, ArmSpend]
Basis = Literal["allAnswers", "ratedAnswers"]


class _Stratum(NamedTuple):
    kind: Hashable
    candidate: Spend
    control: Spend

    @property
    def saved_usd(self) -> float:
        return (self.control.mean_usd - self.candidate.mean_usd) * self.candidate.succeeded


class ArmCosts(NamedTuple):
    """Of one dimension's arms."""

    rated: Callable[[], Spending]  # Summed on first use.
    every_answer: Spending
    whole_days: range  # Of `every_answer`.
    minimum_n: int
    ended_on: date | None = None  # It is set for a window in the past.

    def saving(self, arm: str, reference: str) -> tuple[Saving | None, Sequence[ArmSpend]]:
        """Also the spending of the two arms that it rests on, or that rules it out."""
        for basis, candidate, control in self._sources(arm, reference):
            if are_unpriced([candidate, control]):
                return None, [candidate, control]
            has_users = min(candidate.effective_users, control.effective_users) > 1
            if has_users and (strata := self._strata(candidate, control)):
                return self._saving(basis, candidate, control, strata), [candidate, control]
        return None, []

    def is_dearer(self, arm: str, than: str) -> bool:
        """Like for like where that can be told, since a cheap model can get the long questions.

        By rated answers alone, so that a reference does not change when the snapshot is down.
        """
        candidate, control = self.rated()[arm], self.rated()[than]
        if strata := self._strata(candidate, control):
            return exact_usd(fsum(one.saved_usd for one in strata)) < 0
        if candidate.known_usd is None or control.known_usd is None:
            return False
        return candidate.known_usd / candidate.cost_n > control.known_usd / control.cost_n

    def _sources(self, *arms: str) -> Iterator[tuple[Basis, ArmSpend, ArmSpend]]:
        sources: Mapping[Basis, Callable[[], Spending]] = {
            "allAnswers": lambda: self.every_answer,
            "ratedAnswers": self.rated,
        }
        for basis, spending in sources.items():
            candidate, control = map(spending().get, arms)
            if candidate and control and min(candidate.answers, control.answers) >= self.minimum_n:
                yield basis, candidate, control

    def _strata(self, candidate: ArmSpend, control: ArmSpend) -> list[_Stratum]:
        """Those in which both arms have a price. None, unless they hold enough costs."""
        periods = _periods(candidate, control)
        of_candidate, of_control = _by_period(candidate, periods), _by_period(control, periods)
        strata = [
            _Stratum(key[1], of_candidate[key], of_control[key])
            for key in of_candidate.keys() & of_control.keys()
        ]
        return strata if min(_known_costs(strata)) >= self.minimum_n else []

    def _saving(
        self, basis: Basis, candidate: ArmSpend, control: ArmSpend, strata: Sequence[_Stratum]
    ) -> Saving:
        succeeded = sum(one.candidate.succeeded for one in strata)
        each = fsum(one.saved_usd for one in strata) / succeeded
        reach, (n, reference_n) = _reach(candidate, control, strata), _known_costs(strata)
        saving = Saving(
            per_answer_usd=_rounded(each, 6),
            low=_rounded(each - reach, 6),
            high=_rounded(each + reach, 6),
            per_month_usd=None,
            per_month_if_all_usd=None,
            basis=basis,
            n=n,
            reference_n=reference_n,
        )
        days = _days_of_pace(candidate, self.whole_days) if basis == "allAnswers" else None
        if not (days and saving.is_clear):
            return saving
        now, more = (_a_month(one, days, strata) for one in (candidate, control))
        # If the rest of the work points the other way, no one figure is what finishing is worth.
        if_all = now + more if exact_usd(now * more) >= 0 else None
        return saving.model_copy(
            update={
                "per_month_usd": _rounded(now, 2),
                "pace_until": self.ended_on,
                "per_month_if_all_usd": if_all and _rounded(if_all, 2),
            }
        )


def are_unpriced(spends: Iterable[ArmSpend]) -> bool:
    return any(one.answers - one.cost_n > SLIGHT_SHARE * one.answers for one in spends)


def _periods(candidate: ArmSpend, control: ArmSpend) -> Mapping[int, int]:
    """Empty for arms that did not run together, whose days are then all one period."""
    slots = []
    for day in candidate.by_day.keys() | control.by_day.keys():
        sides = candidate.succeeded_on(day), control.succeeded_on(day)
        if kinds := len(sides[0].keys() | sides[1].keys()):
            slots.append(Slot(day, sum(sides[0].values()), sum(sides[1].values()), kinds))
    return period_starts(slots) if ran_together(slots) else {}


def _by_period(arm: ArmSpend, periods: Mapping[int, int]) -> dict[tuple[int, Hashable], Spend]:
    summed: dict[tuple[int, Hashable], Spend] = {}
    for day in sorted(arm.by_day):
        period = periods.get(day, day) if periods else 0
        for kind, spend in arm.by_day[day].items():
            earlier = summed.get((period, kind))
            summed[period, kind] = Spend(*map(add, earlier, spend)) if earlier else spend
    return {key: spend for key, spend in summed.items() if spend.priced_successes}


def _known_costs(strata: Sequence[_Stratum]) -> tuple[int, int]:
    return sum(one.candidate.cost_n for one in strata), sum(one.control.cost_n for one in strata)


def _reach(candidate: ArmSpend, control: ArmSpend, strata: Sequence[_Stratum]) -> float:
    """Each arm's variance by user, raised for what its strata leave out or weigh unevenly.

    It takes the arms for independent, so with a split by conversation it is wider than it need be.
    """
    succeeded = sum(one.candidate.succeeded for one in strata)
    weights, variance = [one.candidate.succeeded / succeeded for one in strata], 0.0
    sides = (
        (candidate, [one.candidate for one in strata]),
        (control, [one.control for one in strata]),
    )
    for arm, spends in sides:
        weighed = list(zip(weights, spends, strict=True))
        mean = fsum(weight * one.mean_usd for weight, one in weighed)
        unevenness = arm.cost_n * fsum(weight**2 / one.cost_n for weight, one in weighed)
        variance += mean**2 * arm.relative_variance * unevenness
    users = min(candidate.effective_users, control.effective_users)
    return t_for_users(users, ALPHA) * sqrt(variance)


def _days_of_pace(arm: ArmSpend, whole_days: range) -> range:
    """The last seven whole days, or those since the arm came into use."""
    daily = {day: sum(arm.succeeded_on(day).values()) for day in arm.by_day}
    first = first_in_use(daily)
    # A first day that is quieter than the next was only part of one.
    if first + 1 in whole_days and daily[first] < AS_BUSY * daily.get(first + 1, 0):
        first += 1
    return range(max(first, whole_days.start), whole_days.stop)[-DAYS_OF_PACE:]


def _a_month(arm: ArmSpend, days: range, strata: Sequence[_Stratum]) -> float:
    """What is saved on that arm's work, if the cheaper arm does it."""
    saved: dict[Hashable, list[float]] = defaultdict(list)
    compared: Counter[Hashable] = Counter()
    for one in strata:
        saved[one.kind].append(one.saved_usd)
        compared[one.kind] += one.candidate.succeeded
    recent: Counter[Hashable] = Counter()
    for day in days:
        recent.update(arm.succeeded_on(day))
    usd = fsum(fsum(saved[kind]) / n * recent[kind] for kind, n in compared.items())
    return usd * arm.stands_for * DAYS_IN_A_MONTH / len(days)


def exact_usd(usd: float) -> float:
    """Costs have ten decimals. The rest depends on the order of the sum, and can tip a rounding."""
    return round(usd, 10)


def _rounded(usd: float, digits: int) -> float:
    return round(exact_usd(usd), digits) + 0.0  # Adding 0 turns -0.0 into 0.0.
