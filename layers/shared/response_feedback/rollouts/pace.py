"""How precise a trial of two equal arms would be after so many days, at the app's recent pace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import floor
from typing import NamedTuple

from response_feedback.analysis.statistics.guardrails import (
    CAP_QUANTILE,
    LEAST_CAP,
    PlainMean,
    Sides,
    by_user,
)
from response_feedback.analysis.statistics.two_rates import (
    MOST_THUMBS_FROM_ONE_USER,
    Side,
    TwoRates,
    clustered,
)
from response_feedback.state.assignment import SplitBy


class Alike(NamedTuple):
    """The sums of the users who each have `n` rows. A product is of two rows' deviations."""

    n: int
    users: float
    squares: float
    pairs_in_a_conversation: float  # Each pair counts twice.
    products_in_a_conversation: float
    pairs_across: float  # These are of one user, in two conversations.
    products_across: float


class _Whole(NamedTuple):
    """Of all the rows that would have come by some day, on both sides together."""

    n: float
    independent_n: float
    effective_users: float
    variance_by_user: float
    variance_by_conversation: float


@dataclass(frozen=True)
class Pace:
    """One measure's recent rows: thumbs, or answers."""

    rate: float  # Of harm.
    days: float
    sums: Sequence[Alike]  # The fewest rows come first.
    is_of_thumbs: bool = False

    @property
    def n(self) -> int:
        return round(sum(one.n * one.users for one in self.sums))

    @property
    def users(self) -> int:
        return round(sum(one.users for one in self.sums))

    @property
    def a_day(self) -> float:
        return self.n / max(self.days, 1)

    def users_on_a_side(self, days: float, share: float, split_by: SplitBy) -> float:
        if split_by == "conversation":
            return self._users_after(days * share)
        return share * self._users_after(days)

    def rates_after(self, days: int, evenness: float, split_by: SplitBy) -> TwoRates:
        """`evenness` is what its uneven splits were worth, as a part of an even one."""
        if self.is_of_thumbs:
            sides = self.sides_after(days, evenness, split_by)
            return clustered(sides.with_users, sum(one.variance for one in sides.plain))
        return by_user(self.sides_after(days, evenness, split_by))

    def sides_after(self, days: int, evenness: float, split_by: SplitBy) -> Sides:
        whole, part, is_paired = self._whole(days), evenness / 2, split_by == "conversation"
        n, independent_n = int(whole.n * part), whole.independent_n * part
        variance = whole.variance_by_conversation if is_paired else whole.variance_by_user
        plain = PlainMean(
            value=self.rate,
            n=n,
            users=int(self.users_on_a_side(days, part, split_by)),
            variance=variance / part,
            independent_n=independent_n,
            effective_users=whole.effective_users * (evenness if is_paired else part),
        )
        side = Side(self.rate, n, n, independent_n, n)
        return Sides(TwoRates(side, side), (plain, plain))

    def _whole(self, days: int) -> _Whole:
        if days not in self._wholes:
            self._wholes[days] = self._grown(days / max(self.days, 1))
        return self._wholes[days]

    @cached_property
    def _wholes(self) -> dict[int, _Whole]:
        return {}

    def _grown(self, times: float) -> _Whole:
        """Conversations grow in number with the days, so pairs across them grow with the square."""
        size = squared_weights = within = pairs_within = across = pairs_across = 0.0
        for one, weight in self._weighted(times):
            rows, once, twice = one.n * one.users, weight**2 * times, (weight * times) ** 2
            size += weight * rows * times
            squared_weights += once * rows
            within += once * (one.squares + one.products_in_a_conversation)
            pairs_within += once * (rows + one.pairs_in_a_conversation)
            across += twice * one.products_across
            pairs_across += twice * one.pairs_across
        across = max(across, 0)
        # What a user's conversations have in common is on both sides, and so drops out.
        in_common = across / pairs_across * pairs_within if pairs_across else 0
        return _Whole(
            n=self.n * times,
            independent_n=size**2 / squared_weights,
            effective_users=size**2 / (pairs_within + pairs_across),
            variance_by_user=(within + across) / size**2,
            variance_by_conversation=(within - in_common) / size**2,
        )

    def _weighted(self, times: float) -> Iterator[tuple[Alike, float]]:
        most = (
            MOST_THUMBS_FROM_ONE_USER if self.is_of_thumbs else max(LEAST_CAP, self._busy * times)
        )
        for one in self.sums:
            # As many rows as the user of one of those rows would then have.
            others = (one.pairs_in_a_conversation + one.pairs_across * times) / (one.n * one.users)
            yield one, min(1, most / (1 + others))

    @cached_property
    def _busy(self) -> int:
        left: float = floor(CAP_QUANTILE * self.users)
        for one in self.sums:
            if (left := left - one.users) <= 0:
                break
        return one.n

    def _users_after(self, days: float) -> float:
        """Past the days that were seen, newcomers arrive as those who came only once did."""
        times, users = days / max(self.days, 1), 0.0
        for one in self.sums:
            conversations = one.n / (1 + one.pairs_in_a_conversation / (one.n * one.users))
            if times <= 1:
                users += one.users * (1 - (1 - times) ** conversations)
            else:
                users += one.users * (times if conversations < 1.5 else 1)
        return users
