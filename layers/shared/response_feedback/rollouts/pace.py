"""How quickly the fleet's recent thumbs would have told two equal arms from the margin."""

from datetime import UTC, datetime
from typing import NamedTuple

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.decision.decide import arms_of
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.statistics.two_rates import TwoRates
from response_feedback.analysis.sums.pairs import Pair, compare

LOOKS_BACK = 28 * DAY


class Forecast(NamedTuple):
    comparison: TwoRates
    by_chance: float  # That part of its variance.


class Pace(NamedTuple):
    halves: TwoRates  # Of one half of the people with the other, as in a trial of equal arms.
    days: float

    @property
    def thumbs(self) -> int:
        return sum(side.n for side in self.halves)

    @property
    def users(self) -> int:
        return sum(side.users for side in self.halves)

    @property
    def down_rate(self) -> float:
        return sum(side.rate * side.n for side in self.halves) / self.thumbs

    def as_after(self, even_days: float, days: float) -> Forecast:
        """After `days`, whose uneven splits were worth `even_days` of an even one.

        Part of the variance is chance, which more thumbs remove. The rest lies between people,
        and stays, because the same people come back.
        """
        of_chance = 1 / self.thumbs
        of_people = max(1 / sum(side.effective_n for side in self.halves) - of_chance, 0)
        variance = (of_chance * self.days + of_people * days) / even_days
        n = int(self.thumbs * even_days / self.days / 2)
        side = self.halves.arm._replace(rate=self.down_rate, n=n, effective_n=1 / variance / 2)
        return Forecast(TwoRates(side, side), of_chance * self.days / even_days / variance)


def pace_of(question: DecisionQuestion, loaded: Loaded, now: datetime, least: int) -> Pace | None:
    """None if either half has under `least` thumbs."""
    where, column = "true", loaded.arms.columns[question.dimension]
    arms = arms_of(question, loaded)
    if set(arms) & column.codes.keys():  # Arms that exist show how much of the traffic takes part.
        where = f"({' OR '.join(map(column.holds, arms))})"
    (halves,) = compare(loaded.engine, [Pair("person % 2 = 0", "person % 2 = 1", where=where)])
    if not (halves and halves.has_enough(least)):
        return None
    ((first_at,),) = loaded.engine.rows(f"SELECT min(rated_at) FROM thumbs WHERE {where}")
    return Pace(halves, max((now - first_at.replace(tzinfo=UTC)) / DAY, 1))
