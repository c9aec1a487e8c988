"""Put the report together from rated answers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from response_feedback.errors import InvalidInput
from response_feedback.rules.fleet.arms import (
    Arms,
    Vote,
    compare,
    down_rate,
    largest_first,
    reasons,
    shown_rate,
)
from response_feedback.rules.fleet.dimensions import (
    ARM_ORDERS,
    ArmOf,
    Dimension,
    RatedAnswer,
    dimensions,
)
from response_feedback.rules.fleet.models import Coverage, Day, Filters, FleetReport, Totals, Window
from response_feedback.rules.fleet.question import Question, Span


class AnswersInWindow(NamedTuple):
    answers: Sequence[RatedAnswer]
    complete_after: datetime | None = None
    sessions_omitted: int = 0
    thumbs_omitted: int = 0


Gathered = AnswersInWindow  # Its released name.


def fleet_report(
    question: Question, span: Span, gathered: AnswersInWindow, minimum_n: int
) -> FleetReport:
    answers = [answer for answer in gathered.answers if question.admits(answer.turn)]
    by_day, grouped = _sort(answers, dimensions(question.split_at))
    votes = [vote for day in by_day.values() for vote in day]
    down = sum(vote.is_down for vote in votes)
    joined = sum(turn is not None for _, turn in answers)
    references = _references(grouped, question.baseline)
    return FleetReport(
        window=Window(start=span.start.isoformat(), end=span.end.isoformat(), days=span.days),
        filters=Filters(**question.filters()),
        split_at=question.split_at.isoformat() if question.split_at else None,
        totals=Totals(up=len(votes) - down, down=down, thumbs=len(votes)),
        coverage=_coverage(gathered, filtered_out=len(gathered.answers) - len(answers)),
        arms={
            name: compare(
                arms,
                references[name],
                minimum_n=minimum_n,
                margin=question.margin / 100,
                order=ARM_ORDERS.get(name, ()),
            )
            if arms
            else []
            for name, arms in grouped.items()
        },
        references=references,
        untracked={name: joined - sum(map(len, arms.values())) for name, arms in grouped.items()},
        reasons=reasons(votes),
        daily=_daily(by_day, gathered.complete_after or span.start, span.end, minimum_n),
        minimum_n=minimum_n,
        margin_points=question.margin,
    )


def _sort(
    answers: Sequence[RatedAnswer], sorters: Mapping[Dimension, ArmOf]
) -> tuple[Mapping[date, Sequence[Vote]], Mapping[Dimension, Arms]]:
    """Into days and into arms, in one pass."""
    by_day: dict[date, list[Vote]] = defaultdict(list)
    grouped: dict[Dimension, dict[str, list[Vote]]] = {name: defaultdict(list) for name in sorters}
    for thumb, turn in answers:
        cost_usd = turn.cost_usd if turn else None
        vote = Vote(thumb.message.user_id, thumb.value == -1, thumb.reason, cost_usd)
        by_day[thumb.updated_at.astimezone(UTC).date()].append(vote)
        if turn:
            for name, arm_of in sorters.items():
                if key := arm_of(turn):
                    grouped[name][key].append(vote)
    return by_day, grouped


def _references(grouped: Mapping[Dimension, Arms], baseline: str | None) -> dict[Dimension, str]:
    references = {name: largest_first(arms)[0] for name, arms in grouped.items() if arms}
    for wanted in filter(None, (part.strip().casefold() for part in (baseline or "").split(","))):
        named = {
            name: key
            for name, arms in grouped.items()
            for key in arms
            if wanted in (key.casefold(), f"{name}:{key}".casefold())
        }
        if references and not named:
            raise InvalidInput("baseline: names no arm that has thumbs in this window")
        references |= named
    return references


def _coverage(gathered: AnswersInWindow, filtered_out: int) -> Coverage:
    thumbs = len(gathered.answers)
    joined = [thumb for thumb, turn in gathered.answers if turn]
    return Coverage(
        thumbs=thumbs,
        joined=len(joined),
        unjoined=thumbs - len(joined),
        join_rate=round(len(joined) / thumbs, 4) if thumbs else None,
        filtered_out=filtered_out,
        sessions_with_feedback=len({thumb.message.session_id for thumb, _ in gathered.answers}),
        sessions_joined=len({thumb.message.session_id for thumb in joined}),
        sessions_omitted=gathered.sessions_omitted,
        thumbs_omitted=gathered.thumbs_omitted,
        truncated=bool(gathered.complete_after or gathered.sessions_omitted),
        complete_after=gathered.complete_after.isoformat() if gathered.complete_after else None,
    )


def _daily(
    by_day: Mapping[date, Sequence[Vote]], start: datetime, end: datetime, minimum_n: int
) -> list[Day]:
    """Only the days that were read: a day that was cut off is unknown, not empty."""
    rates = {day: down_rate(votes) for day, votes in by_day.items()}
    days = [start.date() + timedelta(days=n) for n in range((end.date() - start.date()).days + 1)]
    return [Day(date=day, **dict(shown_rate(rates.get(day), minimum_n))) for day in days]
