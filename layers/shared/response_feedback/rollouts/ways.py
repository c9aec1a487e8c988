"""When a run of two equal arms would be kept, if it is decided and split in some way."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from math import ceil, inf
from typing import Literal, NamedTuple

from response_feedback.analysis.decision.daily import choose
from response_feedback.analysis.guardrails import LEAST_ANSWERS, LEAST_USERS, Margins, judged
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.rollouts.conditions import A_WHOLE_WEEK
from response_feedback.rollouts.history import History, ScoreHistory
from response_feedback.rollouts.pace import Pace
from response_feedback.state.assignment import SplitBy

# A run is kept at its first lucky look. In simulations, that is worth this part of the margin.
LUCK = 0.15

Slowest = Literal["firstWeek", "stages", "thumbs", "score", "guardrails", "agreement"]


class Trial(NamedTuple):
    history: History
    score: ScoreHistory | None  # None if the thumbs decide, or a score that nobody has sent.
    pace: Pace | None  # Of what decides.
    is_trusted: bool
    split_by: SplitBy
    stages: Sequence[float]
    hold_days: float | None  # None if something else splits the traffic.
    margin_points: float
    minimum_n: int

    @property
    def least_days(self) -> int:
        """Whatever the traffic."""
        return max(ceil(len(self.stages) * (self.hold_days or 0)), A_WHOLE_WEEK.days)

    def days(self) -> tuple[int | None, Slowest]:
        """The days are None if they are over a year. It must have a pace."""
        first_days = {name: _first_day(is_met) for name, is_met in self._conditions()}
        slowest = max(first_days, key=first_days.__getitem__)
        return first_days[slowest] if first_days[slowest] <= MOST_DAYS else None, slowest

    def fits(self, days: int) -> bool:
        return bool(self.pace) and all(is_met(days) for _, is_met in self._conditions())

    def _conditions(self) -> Iterator[tuple[Slowest, Callable[[int], bool]]]:
        """Of two that take equally long, the first is named."""
        lengths = [self._days_at(share) for share in self.stages]
        yield "firstWeek", lambda days: days >= A_WHOLE_WEEK.days
        yield "stages", lambda days: days >= sum(lengths)
        if inf in lengths:
            return

        def evenness(days: int) -> float:
            """A day at a share s is worth 4s(1 - s) days of an even split."""
            even_days, left = 0.0, float(days)
            for share, length in zip(self.stages, [*lengths[:-1], inf], strict=True):
                even_days += 4 * share * (1 - share) * min(length, left)
                left = max(left - length, 0)
            return even_days / days

        if pace := self.pace:
            deciding: Slowest = "score" if self.score else "thumbs"
            yield deciding, lambda days: self._says_keep(pace, days, evenness(days))
        yield "guardrails", lambda days: self._guardrails_hold(days, evenness(days))
        if (score := self.score) and not (self.is_trusted or score.agreement.status == "shown"):
            needed = score.agreement.more_needed
            yield (
                "agreement",
                lambda days: needed is not None and days * score.rated_a_day >= needed,
            )

    def _days_at(self, share: float) -> float:
        """A stage lasts for its hold, and until each side has had enough answers and users."""
        answers, smaller = self.history.answers, min(share, 1 - share)
        if self.hold_days is None or not answers:
            return self.hold_days or 0

        def has_enough(hours: int) -> bool:
            users = answers.users_on_a_side(hours / 24, smaller, self.split_by)
            return users >= LEAST_USERS and answers.a_day * hours / 24 * smaller >= LEAST_ANSWERS

        days = bisect_left(range(24 * MOST_DAYS), True, key=has_enough) / 24
        return max(days, self.hold_days) if days < MOST_DAYS else inf

    def _says_keep(self, pace: Pace, days: int, evenness: float) -> bool:
        rates = pace.rates_after(days, evenness, self.split_by)
        return choose(rates, self._lucky_margin, self.minimum_n)[0] == "keep"

    def _guardrails_hold(self, days: int, evenness: float) -> bool:
        margins = Margins(breach=1, proof=self._lucky_margin)
        for measure, pace in self.history.guardrails.items():
            sides = pace.sides_after(days, evenness, self.split_by)
            if judged(measure, sides, margins, same_hours=True).lacks_proof:
                return False
        return True

    @property
    def _lucky_margin(self) -> float:
        return self.margin_points / 100 * (1 + LUCK)


def _first_day(is_met: Callable[[int], bool]) -> int:
    """It is the day after the year's last if there is none."""
    return 1 + bisect_left(range(1, MOST_DAYS + 1), True, key=is_met)
