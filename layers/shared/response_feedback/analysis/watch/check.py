"""Set recent thumbs against the weeks before, overall and by model, agent and release."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlencode

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.models import Compared, Difference
from response_feedback.analysis.sql import literal
from response_feedback.analysis.statistics.comparison import Comparison
from response_feedback.analysis.statistics.intervals import Interval
from response_feedback.analysis.sums.pairs import Pair, compare
from response_feedback.analysis.watch.models import Drop, WatchResult
from response_feedback.analysis.watch.question import WATCHED, WatchQuestion
from response_feedback.analysis.watch.series import (
    OVERALL,
    Counts,
    Series,
    counts,
    holders,
    holds,
    leading_reason,
    onset,
)
from response_feedback.analysis.watch.wording import drop_sentence
from response_feedback.errors import TableUnavailable
from response_feedback.jobs import GET_FLEET

# Each recent window, with its error rate at one look. These were chosen by simulation, for hourly
# looks all year. The short one changes faster, so it is strict, and finds only a steep drop.
RECENT = {timedelta(days=1): 0.00001, timedelta(days=3): 0.0006}
LOOKS_BACK = max(RECENT) + timedelta(weeks=3)
NEW_FOR = timedelta(weeks=1)


class Look(NamedTuple):
    series: Series
    length: timedelta
    is_new: bool  # And so set against the rest of the fleet.


class Dropped(NamedTuple):
    drop: Drop
    # The series that hold most of its downs. Whoever was told of one of those knows of this drop.
    part_of: set[Series]


def span_before(now: datetime) -> Span:
    return Span(now - LOOKS_BACK, now, LOOKS_BACK.days)


def watch(
    question: WatchQuestion, loaded: Loaded, minimum_n: int
) -> tuple[WatchResult, list[Dropped]]:
    now = loaded.span.end
    found = counts(loaded, now - max(RECENT))
    looks = list(looks_to_take(found, now, minimum_n))
    comparisons = compare(loaded.engine, [_pair(loaded, look) for look in looks])
    usable = {
        look: comparison
        for look, comparison in zip(looks, comparisons, strict=True)
        if comparison and comparison.has_enough(minimum_n)
    }
    if loaded.live.is_cut_short and not usable:
        raise TableUnavailable("Too few thumbs could be read in time to check them.")
    dropped = [
        _described(question, loaded, look, usable[look], gap) for look, gap in drops(usable, found)
    ]
    order = (*WATCHED, None)
    dropped.sort(
        key=lambda one: (-one.drop.difference.low, order.index(one.drop.dimension), one.drop.arm)
    )
    overall = found.get(OVERALL, Counts(0, 0, now))
    result = WatchResult(
        checked_at=now,
        dropped=bool(dropped),
        drops=[one.drop for one in dropped],
        series=len({look.series for look in usable}),
        recent_thumbs=overall.recent,
        earlier_thumbs=overall.earlier,
        truncated=loaded.live.is_cut_short,
        timezone=question.calendar.zone_name,
    )
    return result, dropped


def looks_to_take(found: Mapping[Series, Counts], now: datetime, minimum_n: int) -> Iterator[Look]:
    for series, own in found.items():
        # A bad arm would soon pass for normal if it were set against its own first days.
        is_young = found[OVERALL].first_at < now - NEW_FOR <= own.first_at
        if own.recent >= minimum_n:
            yield from (
                Look(series, length, own.earlier < minimum_n or is_young) for length in RECENT
            )


def drops(
    usable: Mapping[Look, Comparison], found: Mapping[Series, Counts]
) -> Iterator[tuple[Look, Interval]]:
    """The clearest look at each series that has surely got worse."""
    sizes = {look.series: found[look.series].recent for look in usable}
    for series, size in sizes.items():
        share = size / sum(sizes.values())  # Of the error rate: a larger series matters more.
        gaps = {
            look: comparison.interval(RECENT[look.length] * share)
            for look, comparison in usable.items()
            if look.series == series
        }
        clearest = max(gaps, key=lambda look: gaps[look].low)
        if gaps[clearest].low > 0:
            yield clearest, gaps[clearest]


def _in_the_last(length: timedelta, loaded: Loaded, series: Series) -> str:
    return f"({holds(loaded, series)} AND rated_at >= {literal(loaded.span.end - length)})"


def _pair(loaded: Loaded, look: Look) -> Pair:
    own, is_earlier = (
        holds(loaded, look.series),
        f"rated_at < {literal(loaded.span.end - max(RECENT))}",
    )
    usual = f"NOT {own}" if look.is_new else own
    return Pair(_in_the_last(look.length, loaded, look.series), f"({usual} AND {is_earlier})")


def _described(
    question: WatchQuestion, loaded: Loaded, look: Look, comparison: Comparison, gap: Interval
) -> Dropped:
    series, calendar = look.series, question.calendar
    halfway = (comparison.arm.rate + comparison.reference.rate) / 2
    began = onset(loaded, _in_the_last(max(RECENT), loaded, series), halfway)
    since = calendar.local(began).replace(minute=0, second=0, microsecond=0)
    looked_at = _in_the_last(look.length, loaded, series)
    query = {
        "from": str(calendar.day_of(loaded.span.start)),
        "splitAt": f"{since.astimezone(UTC):%Y-%m-%dT%H:%M}Z",
    }
    if calendar.zone_name != question.usual_zone:
        query["timeZone"] = calendar.zone_name
    if series.dimension and series.arm and not look.is_new:
        query[series.dimension] = series.arm
    drop = Drop(
        hours=look.length // timedelta(hours=1),
        dimension=series.dimension,
        arm=series.arm,
        is_new=look.is_new,
        since=since,
        difference=Difference.of(gap),
        recent=Compared.of(comparison.arm),
        earlier=Compared.of(comparison.reference),
        leading_reason=leading_reason(loaded, looked_at),
        query=f"{GET_FLEET.path}?{urlencode(query, safe=':')}",
    )
    sentence = drop_sentence(drop, calendar.zone_name)
    return Dropped(drop.model_copy(update={"sentence": sentence}), holders(loaded, looked_at))
