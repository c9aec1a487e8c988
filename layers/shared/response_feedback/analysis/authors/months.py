"""What an agent's author may know. docs/authors.md gives the reason for each rule."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import UTC, date, datetime, time, timedelta
from typing import Literal, NamedTuple

from pydantic import Field

from response_feedback.analysis.dimensions import RatedAnswer
from response_feedback.analysis.models import Difference
from response_feedback.analysis.question import Span
from response_feedback.analysis.report.arms import shown_rate
from response_feedback.analysis.report.trend import monday_of
from response_feedback.analysis.statistics.comparison import Raters, compare
from response_feedback.analysis.statistics.intervals import ALPHA, DownRate
from response_feedback.analysis.tallies import Vote, by_user_of
from response_feedback.model import Output
from response_feedback.thumbs.thumb import REASONS, Reason

FEWEST_PEOPLE = 5
LOOKS_IN_A_MONTH = 5  # The figures change once a week.
_DAY = timedelta(days=1)

ByWeek = dict[date, list[Vote]]  # By each week's Monday.


class Month(Output):
    """The completed weeks whose Sunday is in one month. All is null until it may be shown."""

    first_day: date
    last_day: date
    n: int | None = None
    down: int | None = None
    down_rate: float | None = Field(default=None, description="Also null below the minimum n.")
    low: float | None = None
    high: float | None = None
    reasons: dict[Reason, int] | None = Field(
        default=None, description="Downs, for the reasons that enough people gave."
    )


class AgentFeedback(Output):
    agent_id: str
    this_month: Month
    last_month: Month
    change: Literal["worse", "better", "unclear"]
    difference: Difference | None = Field(
        description="This month minus last, with each user's weight capped."
    )
    fewest_people: int = FEWEST_PEOPLE
    minimum_n: int


class Weeks(NamedTuple):
    """Whole weeks, from a Monday to a Sunday."""

    first_day: date
    last_day: date


def two_months(now: datetime) -> tuple[Weeks, Weeks]:
    """Last month and this one, which is the month of the latest completed week."""
    this = _month_up_to(monday_of(now.astimezone(UTC).date()) - _DAY)
    return _month_up_to(this.first_day - _DAY), this


def span_of(last: Weeks, this: Weeks) -> Span:
    start = datetime.combine(last.first_day, time.min, UTC)
    end = datetime.combine(this.last_day, time.max, UTC)
    return Span(start, end, (end - start).days + 1)


def by_agent(answers: Iterable[RatedAnswer]) -> dict[str, ByWeek]:
    found: dict[str, ByWeek] = defaultdict(lambda: defaultdict(list))
    for thumb, turn in answers:
        if turn and turn.agent:
            vote = Vote(thumb.message.user_id, thumb.value == -1, thumb.reason, None)
            found[turn.agent][monday_of(thumb.updated_at.astimezone(UTC).date())].append(vote)
    return dict(found)


def agent_feedback(
    agent_id: str, votes: ByWeek, caller: str, months: tuple[Weeks, Weeks], minimum_n: int
) -> AgentFeedback:
    def shown_in(month: Weeks) -> list[list[Vote]]:
        mondays = sorted(day for day in votes if month.first_day <= day <= month.last_day)
        others = ([vote for vote in votes[day] if vote.user_id != caller] for day in mondays)
        return list(_batches(others))

    earlier, recent = map(shown_in, months)
    last, this = _month(months[0], earlier, minimum_n), _month(months[1], recent, minimum_n)
    change: Literal["worse", "better", "unclear"] = "unclear"
    gap, comparison = None, compare(_raters(recent), _raters(earlier))
    if comparison and comparison.has_enough(minimum_n):
        gap = comparison.interval(ALPHA / LOOKS_IN_A_MONTH)
        # The author sees the plain rates, so a verdict must agree with those too.
        rise = (this.down_rate or 0) - (last.down_rate or 0)
        if gap.low > 0 and rise > 0:
            change = "worse"
        elif gap.high < 0 and rise < 0:
            change = "better"
    return AgentFeedback(
        agent_id=agent_id,
        this_month=this,
        last_month=last,
        change=change,
        difference=Difference.of(gap) if gap else None,
        minimum_n=minimum_n,
    )


def _month_up_to(sunday: date) -> Weeks:
    return Weeks(monday_of(sunday.replace(day=1)), sunday)


def _batches(in_order: Iterable[Sequence[Vote]]) -> Iterator[list[Vote]]:
    """Votes wait until enough people have joined them. Any that are still waiting are left out.

    So a figure grows only by whole batches, and its growth rests on enough people too.
    """
    waiting: list[Vote] = []
    for votes in in_order:
        waiting += votes
        if len({vote.user_id for vote in waiting}) >= FEWEST_PEOPLE:
            yield waiting
            waiting = []


def _month(weeks: Weeks, batches: Sequence[Sequence[Vote]], minimum_n: int) -> Month:
    if not batches:
        return Month(first_day=weeks.first_day, last_day=weeks.last_day)
    rate = shown_rate(DownRate(by_user_of(_together(batches))), minimum_n)
    reasons: Counter[Reason] = Counter()
    for reason in REASONS:
        given = (
            [one for one in batch if one.is_down and one.reason == reason] for batch in batches
        )
        reasons[reason] = len(_together(_batches(given)))
    return Month(
        first_day=weeks.first_day,
        last_day=weeks.last_day,
        n=rate.n,
        down=rate.down,
        down_rate=rate.down_rate,
        low=rate.low,
        high=rate.high,
        reasons=dict((+reasons).most_common()),
    )


def _together(batches: Iterable[Sequence[Vote]]) -> list[Vote]:
    return [vote for batch in batches for vote in batch]


def _raters(batches: Iterable[Sequence[Vote]]) -> Raters:
    return Raters({(): by_user_of(_together(batches))})
