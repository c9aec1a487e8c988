"""What an agent's author may know. docs/privacy.md gives the rules, and what still shows.

The cap on each person's thumbs leaves one hint: five downs among nine thumbs from five people
suggest that one person gave them all, though not who.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from datetime import date, datetime
from functools import partial
from itertools import combinations_with_replacement
from typing import Literal, NamedTuple

from response_feedback.analysis.authors.models import (
    FEWEST_PEOPLE,
    MOST_THUMBS_A_MONTH,
    AgentFeedback,
    Month,
)
from response_feedback.analysis.calendar import DAY, Calendar, Days, monday_of, month_up_to
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import Difference, shown_rate
from response_feedback.analysis.sql import between, values
from response_feedback.analysis.statistics.intervals import ALPHA
from response_feedback.analysis.sums.pairs import Pair, compare
from response_feedback.analysis.sums.shares import shares, thumbs_by_user
from response_feedback.thumbs.thumb import REASONS, Reason

LOOKS_IN_A_MONTH = 5  # The figures change once a week.
_COUNTED = "counted_for_authors"  # The only table that a figure comes from.


class _Given(NamedTuple):
    thumbs: int = 0
    people: int = 0


def two_months(now: datetime, calendar: Calendar) -> tuple[Days, Days]:
    """Last month and this one, which is the month of the latest completed week."""
    this = month_up_to(monday_of(calendar.day_of(now)) - DAY)
    return month_up_to(this.first - DAY), this


def agent_feedback(
    loaded: Loaded,
    agent_id: str,
    caller_id: str,
    months: tuple[Days, Days],
    calendar: Calendar,
    minimum_n: int,
) -> AgentFeedback:
    engine, caller = loaded.engine, loaded.relation.key.pseudonym(caller_id)
    is_callers = f"person IN (SELECT person FROM raters WHERE rater = {caller})"
    of_others = f"{loaded.arms.columns['agent'].holds(agent_id)} AND NOT {is_callers}"
    engine.table(_COUNTED, " UNION ALL ".join(_first_thumbs(of_others, one) for one in months))
    (last, earlier), (this, recent) = (_month(engine, one, minimum_n) for one in months)
    change: Literal["worse", "better", "unclear"] = "unclear"
    gap, (comparison,) = None, compare(engine, [Pair(recent, earlier)], _COUNTED)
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
        timezone=calendar.zone_name,
    )


def _first_thumbs(where: str, month: Days) -> str:
    """The first, and not any five, so that a later week changes no earlier figure."""
    return (
        f"SELECT person, day, hit, reason FROM thumbs WHERE {where} AND {between('day', *month)} "
        "QUALIFY row_number() OVER (PARTITION BY person ORDER BY rated_at, session, hit, reason) "
        f"<= {MOST_THUMBS_A_MONTH}"
    )


def _month(engine: Engine, days: Days, minimum_n: int) -> tuple[Month, str]:
    """Also the days whose thumbs it shows, as a condition."""
    given = _given_in_each_run(engine, days.weeks())
    batches = list(_batches(days.weeks(), lambda run: given(run, None)))
    if not batches:
        return Month(first_day=days.first, last_day=days.last), "false"
    shown = f"({between('day', days.first, batches[-1].last)})"
    rate = shown_rate(shares(engine, thumbs_by_user("0", shown, rows=_COUNTED))[0], minimum_n)
    reasons: Counter[Reason] = Counter()
    for reason in REASONS:
        with_reason = partial(given, reason=reason)
        reasons[reason] = sum(with_reason(run).thumbs for run in _batches(batches, with_reason))
    month = Month(
        first_day=days.first,
        last_day=days.last,
        n=rate.n,
        down=rate.down,
        down_rate=rate.down_rate,
        low=rate.low,
        high=rate.high,
        reasons=dict((+reasons).most_common()),
    )
    return month, shown


def _batches(in_order: Iterable[Days], given: Callable[[Days], _Given]) -> Iterator[Days]:
    """Thumbs wait until enough people have joined them. Any that are still waiting are left out.

    So a figure grows only by whole batches, and its growth rests on enough people too.
    """
    waiting_since: date | None = None
    for days in in_order:
        waiting = Days(waiting_since or days.first, days.last)
        waiting_since = waiting.first
        if given(waiting).people >= FEWEST_PEOPLE:
            yield waiting
            waiting_since = None


def _given_in_each_run(engine: Engine, weeks: list[Days]) -> Callable[..., _Given]:
    """For any run of those weeks: all its thumbs, or its downs with one reason."""
    runs = values((one.first, other.last) for one, other in combinations_with_replacement(weeks, 2))
    in_runs = (
        f"count(*), count(DISTINCT person) FROM {_COUNTED} "
        f"JOIN {runs} AS runs(first_day, last_day) ON day BETWEEN first_day AND last_day"
    )
    rows = engine.rows(
        f"SELECT first_day, last_day, NULL, {in_runs} GROUP BY 1, 2 UNION ALL "
        f"SELECT first_day, last_day, reason, {in_runs} WHERE hit AND reason IS NOT NULL "
        "GROUP BY 1, 2, 3"
    )
    found = {(Days(first, last), reason): _Given(*sums) for first, last, reason, *sums in rows}
    return lambda run, reason: found.get((run, reason), _Given())
