"""Set recent thumbs against the weeks before, overall and by model, agent and release."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from urllib.parse import urlencode

from response_feedback.analysis.dimensions import Dimension, RatedAnswer, dimensions
from response_feedback.analysis.models import Compared, Difference
from response_feedback.analysis.statistics.comparison import Comparison, Raters, compare
from response_feedback.analysis.tallies import Vote, by_user_of
from response_feedback.analysis.watch.models import Drop, LeadingReason, WatchResult
from response_feedback.analysis.watch.wording import drop_sentence
from response_feedback.jobs import GET_FLEET
from response_feedback.thumbs.thumb import Reason

# Each recent window, with its error rate at one look. These were chosen by simulation, for hourly
# looks all year. The short one changes faster, so it is strict, and finds only a steep drop.
RECENT = {timedelta(days=1): 0.00001, timedelta(days=3): 0.0006}
LOOKS_BACK = max(RECENT) + timedelta(weeks=3)
NEW_FOR = timedelta(weeks=1)
# Of two that explain a drop equally well, the first is named first.
WATCHED = ("appVersion", "model", "agent")


class Series(NamedTuple):
    dimension: Dimension | None = None
    arm: str | None = None


OVERALL = Series()


class Rated(NamedTuple):
    at: datetime
    vote: Vote
    series: tuple[Series, ...]


class Dropped(NamedTuple):
    drop: Drop
    # The series that hold most of its downs. Whoever was told of one of those knows of this drop.
    part_of: set[Series]


def as_rated(answers: Sequence[RatedAnswer]) -> list[Rated]:
    sorters = dimensions(None, merged=True)
    return [
        Rated(
            thumb.updated_at,
            Vote(thumb.message.user_id, thumb.value == -1, thumb.reason, None),
            (
                OVERALL,
                *(Series(name, arm) for name in WATCHED if turn and (arm := sorters[name](turn))),
            ),
        )
        for thumb, turn in answers
    ]


def watch(
    thumbs: Sequence[Rated], now: datetime, minimum_n: int
) -> tuple[WatchResult, list[Dropped]]:
    recent_from = now - max(RECENT)
    earlier: dict[Series, list[Rated]] = defaultdict(list)
    recent: dict[Series, list[Rated]] = defaultdict(list)
    for thumb in thumbs:
        period = earlier if thumb.at < recent_from else recent
        for series in thumb.series:
            period[series].append(thumb)

    looks = {
        series: found
        for series, own in recent.items()
        if len(own) >= minimum_n and (found := list(_looks(series, own, earlier, now, minimum_n)))
    }
    dropped, in_all = [], sum(len(recent[series]) for series in looks)
    for series, found in looks.items():
        share = len(recent[series]) / in_all  # Of the error rate: a larger series matters more.
        gap, look = max(
            ((look.comparison.interval(RECENT[look.length] * share), look) for look in found),
            key=lambda pair: pair[0].low,
        )
        if gap.low > 0:
            dropped.append(_described(series, look, Difference.of(gap), recent[series], now))
    order = (*WATCHED, None)
    dropped.sort(
        key=lambda one: (-one.drop.difference.low, order.index(one.drop.dimension), one.drop.arm)
    )
    result = WatchResult(
        checked_at=now,
        dropped=bool(dropped),
        drops=[one.drop for one in dropped],
        series=len(looks),
        recent_thumbs=len(recent[OVERALL]),
        earlier_thumbs=len(earlier[OVERALL]),
    )
    return result, dropped


class _Look(NamedTuple):
    comparison: Comparison
    thumbs: list[Rated]
    length: timedelta
    is_new: bool


def _looks(
    series: Series,
    recent: list[Rated],
    earlier: dict[Series, list[Rated]],
    now: datetime,
    minimum_n: int,
) -> Iterator[_Look]:
    own, fleet = earlier[series], earlier[OVERALL]
    # A bad arm would soon pass for normal if it were set against its own first days.
    is_young = _has_any_before(fleet, now - NEW_FOR) and not _has_any_before(own, now - NEW_FOR)
    is_new = len(own) < minimum_n or is_young
    usual = _raters([one for one in fleet if series not in one.series] if is_new else own)
    for length in RECENT:
        within = [one for one in recent if one.at >= now - length]
        comparison = compare(_raters(within), usual)
        if comparison and comparison.has_enough(minimum_n):
            yield _Look(comparison, within, length, is_new)


def _has_any_before(thumbs: Sequence[Rated], moment: datetime) -> bool:
    return any(one.at < moment for one in thumbs)


def _raters(thumbs: Sequence[Rated]) -> Raters:
    return Raters({(): by_user_of([one.vote for one in thumbs])})


def _described(
    series: Series, look: _Look, gap: Difference, recent: list[Rated], now: datetime
) -> Dropped:
    since = (
        _onset(recent, look.comparison).astimezone(UTC).replace(minute=0, second=0, microsecond=0)
    )
    downs = [one for one in look.thumbs if one.vote.is_down]
    holders = Counter(holder for one in downs for holder in one.series)
    query = {"from": f"{now - LOOKS_BACK:%Y-%m-%d}", "splitAt": f"{since:%Y-%m-%dT%H:%M}Z"}
    if series.dimension and series.arm and not look.is_new:
        query[series.dimension] = series.arm
    drop = Drop(
        hours=look.length // timedelta(hours=1),
        dimension=series.dimension,
        arm=series.arm,
        is_new=look.is_new,
        since=since,
        difference=gap,
        recent=Compared.of(look.comparison.arm),
        earlier=Compared.of(look.comparison.reference),
        leading_reason=_leading_reason(downs),
        query=f"{GET_FLEET.path}?{urlencode(query, safe=':')}",
    )
    return Dropped(
        drop.model_copy(update={"sentence": drop_sentence(drop)}),
        {holder for holder, held in holders.items() if held > len(downs) / 2},
    )


def _onset(recent: Sequence[Rated], comparison: Comparison) -> datetime:
    """The thumb from which the higher rate fits better than the usual one. A user counts once."""
    halfway = (comparison.arm.rate + comparison.reference.rate) / 2
    given = Counter(one.vote.user_id for one in recent)
    excess, sums = 0.0, []
    for one in sorted(recent, key=lambda one: one.at, reverse=True):
        excess += (one.vote.is_down - halfway) / given[one.vote.user_id]
        sums.append((excess, one.at))
    return max(sums)[1]


def _leading_reason(downs: Sequence[Rated]) -> LeadingReason | None:
    """By people, so that one user cannot choose it."""
    given = {(one.vote.user_id, one.vote.reason) for one in downs}
    people: Counter[Reason] = Counter(reason for _, reason in given if reason)
    if not people:
        return None
    reason = min(people, key=lambda reason: (-people[reason], reason))
    return LeadingReason(
        reason=reason, users=people[reason], of_users=len({user for user, _ in given})
    )
