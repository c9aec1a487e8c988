"""Thumbs, counted by user and group. The statistics see only these, whatever their source."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date
from functools import cached_property, partial
from typing import NamedTuple, Self

from response_feedback.analysis.dimensions import Dimension, RatedAnswer
from response_feedback.analysis.question import DAY, Breakdown, Scope
from response_feedback.analysis.savings import Spend, Spending
from response_feedback.analysis.statistics.intervals import DownRate
from response_feedback.analysis.strata import ByUser, CellKey, add_users
from response_feedback.answers.turn_facts import Turn
from response_feedback.thumbs.thumb import Reason

# Costs are added as whole units, so that a mean does not depend on the order of the sum.
UNITS_PER_USD = 1e10


class Vote(NamedTuple):
    """All that the arithmetic needs of an answer. Flat, because each dimension reads it again."""

    user_id: str
    is_down: bool
    reason: Reason | None
    cost_usd: float | None
    scores: str | None = None


def by_user_of(votes: Sequence[Vote]) -> ByUser:
    thumbs = Counter([vote.user_id for vote in votes])
    downs = Counter([vote.user_id for vote in votes if vote.is_down])
    return {user: (given - downs[user], downs[user]) for user, given in thumbs.items()}


@dataclass
class Group:
    """The thumbs of one arm, or of one day."""

    by_user: ByUser = field(default_factory=dict)
    reasons: Counter[Reason | None] = field(default_factory=Counter)  # Of the downs.
    cost_n: int = 0
    cost_units: float = 0
    scores: Counter[str] = field(default_factory=Counter)  # Packed, of the judged thumbs.

    @classmethod
    def of(cls, votes: Sequence[Vote]) -> Self:
        costs = [vote.cost_usd for vote in votes if vote.cost_usd is not None]
        return cls(
            by_user_of(votes),
            Counter([vote.reason for vote in votes if vote.is_down]),
            len(costs),
            sum([round(cost * UNITS_PER_USD) for cost in costs]),
            Counter([vote.scores for vote in votes if vote.scores is not None]),
        )

    @cached_property
    def rate(self) -> DownRate:
        """For a group that has a thumb, once all have been added."""
        return DownRate(self.by_user)

    @property
    def n(self) -> int:
        return sum(map(sum, self.by_user.values()))

    @property
    def mean_cost_usd(self) -> float | None:
        return self.cost_units / self.cost_n / UNITS_PER_USD if self.cost_n > 0 else None

    def add(self, other: "Group", times: int) -> None:
        add_users(self.by_user, other.by_user, times)
        self.reasons.update({reason: times * n for reason, n in other.reasons.items()})
        self.scores.update({scores: times * n for scores, n in other.scores.items()})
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
    # For like-for-like comparisons. These have merged arms.
    cells: defaultdict[Breakdown, defaultdict[CellKey, ByUser]] = field(
        default_factory=lambda: defaultdict(lambda: defaultdict(dict))
    )
    spending: Spending = field(default_factory=Spending)
    # The merged arms of the thumbs that the filters left out.
    left_out: set[tuple[Dimension, str]] = field(default_factory=set)

    def add(self, other: "Tallies", times: int = 1) -> None:
        """-1 takes them away."""
        pairs = zip(self.read, other.read, strict=True)
        self.read = Read(*(own + times * theirs for own, theirs in pairs))
        for day, group in other.days.items():
            self.days[day].add(group, times)
        for arm, group in other.arms.items():
            self.arms[arm].add(group, times)
        for breakdown, cells in other.cells.items():
            for key, by_user in cells.items():
                add_users(self.cells[breakdown][key], by_user, times)
        self.spending.add(other.spending, times)
        self.left_out |= other.left_out

    def arms_of(self, dimension: Dimension) -> dict[str, Group]:
        found = self.arms.items()
        return {key: group for (name, key), group in found if name == dimension and group.by_user}


def tally(
    answers: Sequence[RatedAnswer], question: Scope, counted: Mapping[str, bool] | None = None
) -> Tallies:
    """`counted` has the sessions that other tallies count, and whether they count as joined."""
    sorters = question.listed_dimensions().items()
    by_day: dict[date, list[Vote]] = defaultdict(list)
    by_arm: dict[tuple[Dimension, str], list[Vote]] = defaultdict(list)
    joined: list[_Joined] = []
    left_out = []
    for thumb, turn in answers:
        if not question.admits(turn):
            left_out.append(turn)
            continue
        cost_usd = turn.cost_usd if turn else None
        vote = Vote(thumb.message.user_id, thumb.value == -1, thumb.reason, cost_usd, thumb.scores)
        day = thumb.updated_at.astimezone(UTC).date()
        by_day[day].append(vote)
        if turn:
            joined.append(_Joined(vote, day, turn))
            for name, arm_of in sorters:
                if key := arm_of(turn):
                    by_arm[name, key].append(vote)

    tallies = Tallies(_read(answers, counted or {}, joined_and_admitted=len(joined)))
    tallies.days.update({day: Group.of(votes) for day, votes in by_day.items()})
    tallies.arms.update({arm: Group.of(votes) for arm, votes in by_arm.items()})
    tallies.left_out = {
        (name, key)
        for name, arm_of in question.merged_dimensions.items()
        for turn in left_out
        if turn and (key := arm_of(turn))
    }
    _add_cells(tallies, joined, question)
    return tallies


class _Joined(NamedTuple):
    vote: Vote
    day: date
    turn: Turn


def _read(
    answers: Sequence[RatedAnswer], counted: Mapping[str, bool], joined_and_admitted: int
) -> Read:
    joined = [thumb.message.session_id for thumb, turn in answers if turn]
    sessions = {thumb.message.session_id for thumb, _ in answers} - counted.keys()
    sessions_joined = {session_id for session_id in joined if not counted.get(session_id)}
    return Read(len(answers), len(joined), len(sessions), len(sessions_joined), joined_and_admitted)


def _add_cells(tallies: Tallies, joined: Sequence[_Joined], question: Scope) -> None:
    names = question.cell_dimensions()
    sorters = [question.merged_dimensions[name] for name in names]
    alike: dict[tuple[CellKey, date], list[_Joined]] = defaultdict(list)
    for one in joined:
        alike[tuple([arm_of(one.turn) for arm_of in sorters]), one.day].append(one)

    breakdowns = question.breakdowns()
    votes: dict[tuple[Breakdown, CellKey], list[Vote]] = defaultdict(list)
    for (key, day), found in alike.items():
        costs = [one.vote.cost_usd for one in found if one.vote.cost_usd is not None]
        times = [one.turn.answered_at for one in found]
        spend = Spend(len(found), len(costs), sum(costs), min(times), max(times))
        tallies.spending.cells[key].append(spend)
        arms = dict(zip(names, key, strict=True)) | {DAY: day.isoformat()}
        for breakdown in breakdowns:
            votes[breakdown, tuple(map(arms.get, breakdown))] += [one.vote for one in found]
    for (breakdown, key), in_cell in votes.items():
        tallies.cells[breakdown][key] = by_user_of(in_cell)
