"""Put the report together from tallies."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import NamedTuple

from response_feedback.analysis.dimensions import ARM_ORDERS, Dimension, RatedAnswer
from response_feedback.analysis.question import Question, Scope, Span
from response_feedback.analysis.report.arms import (
    by_size,
    compare_groups,
    shown_reasons,
    unrated_arm,
)
from response_feedback.analysis.report.findings import findings
from response_feedback.analysis.report.models import (
    Arm,
    Coverage,
    Filters,
    FleetReport,
    SnapshotState,
    Totals,
    Window,
)
from response_feedback.analysis.report.notes import (
    baseline_notes,
    filter_notes,
    known_arms,
    time_notes,
)
from response_feedback.analysis.report.references import baselines
from response_feedback.analysis.report.trend import daily, weekly
from response_feedback.analysis.tallies import Read, Tallies, tally
from response_feedback.analysis.traffic import TrafficTallies
from response_feedback.thumbs.thumb import Reason


class AnswersInWindow(NamedTuple):
    answers: Sequence[RatedAnswer]
    complete_after: datetime | None = None
    sessions_omitted: int = 0
    thumbs_omitted: int = 0

    @property
    def is_cut_short(self) -> bool:
        return bool(self.complete_after or self.sessions_omitted)


Gathered = AnswersInWindow  # Its released name.


class FromSnapshot(NamedTuple):
    state: SnapshotState
    thumbs: Tallies | None = None
    traffic: TrafficTallies | None = None
    # Sessions that `thumbs` counts and that also have live thumbs. True if it counts one as joined.
    sessions_counted: Mapping[str, bool] | None = None


def all_tallies(
    question: Scope, gathered: AnswersInWindow, snapshot: FromSnapshot | None
) -> Tallies:
    live = tally(gathered.answers, question, snapshot.sessions_counted if snapshot else None)
    if not (snapshot and snapshot.thumbs):
        return live
    snapshot.thumbs.add(live)
    return snapshot.thumbs


def window_of(span: Span) -> Window:
    return Window(start=span.start.isoformat(), end=span.end.isoformat(), days=span.days)


def fleet_report(
    question: Question,
    span: Span,
    gathered: AnswersInWindow,
    minimum_n: int,
    snapshot: FromSnapshot | None = None,
    has_time: Callable[[], bool] = lambda: True,
) -> FleetReport:
    tallies = all_tallies(question, gathered, snapshot)
    traffic = snapshot.traffic if snapshot else None
    grouped = {name: tallies.arms_of(name) for name in question.listed_dimensions()}
    sizes = {name: {key: arm.n for key, arm in arms.items()} for name, arms in grouped.items()}
    chosen, removed = baselines(question.baseline, sizes, tallies.left_out)
    references = {name: by_size(arms)[0] for name, arms in sizes.items() if arms} | chosen
    thumbs = sum(day.n for day in tallies.days.values())
    reasons: Counter[Reason | None] = sum((d.reasons for d in tallies.days.values()), Counter())

    def listed(name: Dimension) -> list[Arm]:
        arms, margin = {}, question.margin / 100
        if name in references:
            arms = compare_groups(
                grouped[name], references[name], minimum_n=minimum_n, margin=margin
            )
        keys = by_size(sizes[name])
        if traffic:
            keys += [key for key in by_size(traffic.answers_by_arm(name)) if key not in arms]
            arms = {
                key: (arms.get(key) or unrated_arm(key, minimum_n)).model_copy(
                    update={"traffic": traffic.of_arm(name, key)}
                )
                for key in keys
            }
        return [arms[key] for key in ARM_ORDERS.get(name) or keys if key in arms]

    def choices(name: Dimension) -> list[str]:
        return sorted(known_arms(name, tallies) | (traffic.known_arms(name) if traffic else set()))

    raw = {name: listed(name) for name in grouped}
    days = daily(tallies.days, gathered.complete_after or span.start, span.end, minimum_n)
    found, unfinished = findings(question, tallies, traffic, chosen, minimum_n, has_time)
    return FleetReport(
        findings=found,
        notes=[
            *filter_notes(question, tallies, traffic),
            *baseline_notes(removed),
            *time_notes(unfinished),
        ],
        window=window_of(span),
        filters=Filters(**question.filters()),
        split_at=question.split_at.isoformat() if question.split_at else None,
        totals=Totals(up=thumbs - reasons.total(), down=reasons.total(), thumbs=thumbs),
        coverage=_coverage(tallies.read, gathered, filtered_out=tallies.read.thumbs - thumbs),
        arms=raw,
        references=references,
        untracked={
            name: tallies.read.joined_and_admitted - sum(arms.values())
            for name, arms in sizes.items()
        },
        reasons=shown_reasons(reasons),
        daily=days,
        weekly=weekly(tallies.days, days, minimum_n),
        known_arms={name: choices(name) for name in grouped},
        minimum_n=minimum_n,
        margin_points=question.margin,
        traffic=traffic.of_fleet(grouped) if traffic else None,
        snapshot=snapshot.state if snapshot else None,
    )


def _coverage(read: Read, gathered: AnswersInWindow, filtered_out: int) -> Coverage:
    return Coverage(
        thumbs=read.thumbs,
        joined=read.joined,
        unjoined=read.thumbs - read.joined,
        join_rate=round(read.joined / read.thumbs, 4) if read.thumbs else None,
        filtered_out=filtered_out,
        sessions_with_feedback=read.sessions,
        sessions_joined=read.sessions_joined,
        sessions_omitted=gathered.sessions_omitted,
        thumbs_omitted=gathered.thumbs_omitted,
        truncated=gathered.is_cut_short,
        complete_after=gathered.complete_after.isoformat() if gathered.complete_after else None,
    )
