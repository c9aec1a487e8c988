"""Thumbs, counted by user and group. The statistics see only these, whatever their source."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date
from functools import partial
from typing import NamedTuple, Self

from response_feedback.rules.fleet.dimensions import Dimension, RatedAnswer, dimensions
from response_feedback.rules.fleet.question import Question
from response_feedback.rules.thumbs import Reason

# Costs are added as whole units, so that a mean does not depend on the order of the sum.
UNITS_PER_USD = 1e10


class Vote(NamedTuple):
    """All that the arithmetic needs of an answer. Flat, because each dimension reads it again."""

    user_id: str
    is_down: bool
    reason: Reason | None
    cost_usd: float | None


@dataclass
class Group:
    """The thumbs of one arm, or of one day."""

    by_user: dict[str, tuple[int, int]] = field(default_factory=dict)  # Ups and downs.
    reasons: Counter[Reason | None] = field(default_factory=Counter)  # Of the downs.
    cost_n: int = 0
    cost_units: float = 0

    @classmethod
    def of(cls, votes: Sequence[Vote]) -> Self:
        thumbs = Counter([vote.user_id for vote in votes])
        downs = Counter([vote.user_id for vote in votes if vote.is_down])
        costs = [vote.cost_usd for vote in votes if vote.cost_usd is not None]
        return cls(
            {user: (given - downs[user], downs[user]) for user, given in thumbs.items()},
            Counter([vote.reason for vote in votes if vote.is_down]),
            len(costs),
            sum([round(cost * UNITS_PER_USD) for cost in costs]),
        )

    @property
    def n(self) -> int:
        return sum(map(sum, self.by_user.values()))

    @property
    def mean_cost_usd(self) -> float | None:
        return self.cost_units / self.cost_n / UNITS_PER_USD if self.cost_n > 0 else None

    def add(self, other: "Group", times: int) -> None:
        for user, (ups, downs) in other.by_user.items():
            own_ups, own_downs = self.by_user.pop(user, (0, 0))
            tally = max(own_ups + times * ups, 0), max(own_downs + times * downs, 0)
            if any(tally):
                self.by_user[user] = tally
        self.reasons.update({reason: times * n for reason, n in other.reasons.items()})
        self.cost_n += times * other.cost_n
        self.cost_units += times * other.cost_units


class Read(NamedTuple):
    """Of every thumb in the window, before the filters."""

    thumbs: int = 0
    joined: int = 0
    sessions: int = 0
    sessions_joined: int = 0
    joined_and_admitted: int = 0


@dataclass
class Tallies:
    read: Read = field(default_factory=Read)
    days: defaultdict[date, Group] = field(default_factory=partial(defaultdict, Group))
    arms: defaultdict[tuple[Dimension, str], Group] = field(
        default_factory=partial(defaultdict, Group)
    )

    def add(self, other: "Tallies", times: int = 1) -> None:
        """-1 takes them away."""
        pairs = zip(self.read, other.read, strict=True)
        self.read = Read(*(own + times * theirs for own, theirs in pairs))
        for day, group in other.days.items():
            self.days[day].add(group, times)
        for arm, group in other.arms.items():
            self.arms[arm].add(group, times)

    def arms_of(self, dimension: Dimension) -> dict[str, Group]:
        found = self.arms.items()
        return {key: group for (name, key), group in found if name == dimension and group.by_user}


def tally(
    answers: Sequence[RatedAnswer], question: Question, counted: Mapping[str, bool] | None = None
) -> Tallies:
    """`counted` has the sessions that other tallies count, and whether they count as joined."""
    counted = counted or {}
    sorters = dimensions(question.split_at).items()
    by_day: dict[date, list[Vote]] = defaultdict(list)
    by_arm: dict[tuple[Dimension, str], list[Vote]] = defaultdict(list)
    joined_and_admitted = 0
    for thumb, turn in answers:
        if not question.admits(turn):
            continue
        cost_usd = turn.cost_usd if turn else None
        vote = Vote(thumb.message.user_id, thumb.value == -1, thumb.reason, cost_usd)
        by_day[thumb.updated_at.astimezone(UTC).date()].append(vote)
        if turn:
            joined_and_admitted += 1
            for name, arm_of in sorters:
                if key := arm_of(turn):
                    by_arm[name, key].append(vote)

    joined = [thumb.message.session_id for thumb, turn in answers if turn]
    sessions = {thumb.message.session_id for thumb, _ in answers} - counted.keys()
    sessions_joined = {session_id for session_id in joined if not counted.get(session_id)}
    tallies = Tallies(
        Read(len(answers), len(joined), len(sessions), len(sessions_joined), joined_and_admitted)
    )
    tallies.days.update({day: Group.of(votes) for day, votes in by_day.items()})
    tallies.arms.update({arm: Group.of(votes) for arm, votes in by_arm.items()})
    return tallies
