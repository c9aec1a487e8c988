"""One look at a rollout for each day, on all its thumbs up to that day."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from math import ceil

from response_feedback.analysis.decision.models import Choice, Look
from response_feedback.analysis.models import Difference
from response_feedback.analysis.question import MOST_DAYS
from response_feedback.analysis.shortage import as_compared
from response_feedback.analysis.statistics.any_time import interval_at_any_time
from response_feedback.analysis.statistics.comparison import Comparison, Raters, compare
from response_feedback.analysis.statistics.intervals import Interval
from response_feedback.analysis.strata import ByStratum, ByUser, add_users

# Each look counts every earlier thumb again. Past this many in all, days are skipped.
MOST_TALLIES_IN_A_HISTORY = 3_000_000

ByDay = dict[date, ByStratum[ByUser]]


def choose(
    comparison: Comparison | None, margin: float, minimum_n: int
) -> tuple[Choice, Interval | None]:
    if not (comparison and comparison.has_enough(minimum_n)):
        return "wait", None
    gap = interval_at_any_time(comparison)
    if gap.high < margin:
        return "keep", gap
    return "rollBack" if gap.low > 0 else "wait", gap


def looks(
    candidate: ByDay, control: ByDay, first: date, last: date, margin: float, minimum_n: int
) -> Iterator[tuple[Look, Comparison | None]]:
    days = (last - first).days + 1
    by_day = [*candidate.values(), *control.values()]
    tallies = sum(len(by_user) for strata in by_day for by_user in strata.values())
    step = max(ceil(tallies * days / MOST_TALLIES_IN_A_HISTORY), 1)
    ours: ByStratum[ByUser] = defaultdict(dict)
    theirs: ByStratum[ByUser] = defaultdict(dict)
    for days_left in reversed(range(days)):
        day = last - timedelta(days=days_left)
        for so_far, arm in ((ours, candidate), (theirs, control)):
            for stratum, by_user in arm.get(day, {}).items():
                add_users(so_far[stratum], by_user)
        if days_left % step:
            continue
        comparison = compare(Raters(ours), Raters(theirs))
        choice, gap = choose(comparison, margin, minimum_n)
        of_candidate, of_control = as_compared(comparison, (ours, theirs), minimum_n)
        look = Look(
            date=day,
            decision=choice,
            difference=Difference.of(gap) if gap else None,
            of_candidate=of_candidate,
            of_control=of_control,
        )
        yield look, comparison


def days_until_decided(
    comparison: Comparison, days_so_far: float, margin: float, minimum_n: int
) -> int | None:
    for more in range(1, MOST_DAYS + 1):
        later = comparison.grown((days_so_far + more) / days_so_far)
        if choose(later, margin, minimum_n)[0] != "wait":
            return more
    return None
