"""Put the report together from the sums of a loaded window."""

from collections import Counter
from collections.abc import Callable, Mapping

from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.models import Filters, Window
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.arms import (
    by_size,
    compare_groups,
    shown_reasons,
    unrated_arm,
)
from response_feedback.analysis.report.findings import findings
from response_feedback.analysis.report.models import Arm, Coverage, FleetReport, Totals
from response_feedback.analysis.report.references import baselines
from response_feedback.analysis.report.trend import daily, overall, releases, weekly
from response_feedback.analysis.report.wording import baseline_notes, split_notes, time_notes
from response_feedback.analysis.sums.groups import Groups
from response_feedback.analysis.sums.totals import (
    filter_notes,
    known_arms,
    price_note,
    thumb_totals,
)
from response_feedback.analysis.sums.traffic import TrafficSums


def report_on(
    question: Question, loaded: Loaded, minimum_n: int, has_time: Callable[[], bool] = lambda: True
) -> FleetReport:
    engine, calendar, live = loaded.engine, question.calendar, loaded.live
    groups, totals = Groups(engine, loaded.arms.columns()), thumb_totals(engine)
    sizes = {
        name: {key: group.rate.n for key, group in groups.of(column).items()}
        for name, column in loaded.arms.raw.items()
    }
    chosen, removed = baselines(question.baseline, sizes, loaded.arms.known())
    references = {name: by_size(arms)[0] for name, arms in sizes.items() if arms} | chosen
    traffic = None
    if every_answer := loaded.snapshot.traffic:
        traffic = TrafficSums(engine, question, every_answer, every_answer.arms.raw)
    compared = _compared(question, loaded, groups, references, minimum_n)
    # Only the days that were read: a day that was cut off is unknown, not empty.
    read = calendar.days_of(live.complete_after or loaded.span.start, loaded.span.end)
    days = daily(engine, read, minimum_n)
    weeks = weekly(engine, days, minimum_n)
    reasons = Counter(dict(engine.rows("SELECT reason, count(*) FROM thumbs WHERE hit GROUP BY 1")))
    found, unfinished = findings(question, loaded, groups, chosen, minimum_n, has_time)
    notes = [*filter_notes(question, loaded), *baseline_notes(removed), *time_notes(unfinished)]
    split_at = question.split_at and calendar.local(question.split_at)
    notes += split_notes(split_at, loaded.span, is_compared=len(sizes.get("period", ())) > 1)
    if every_answer and every_answer.note:
        notes.append(every_answer.note)
    return FleetReport(
        findings=found,
        notes=notes,
        window=Window.of(loaded.span, calendar),
        filters=Filters(**question.filters()),
        split_at=split_at.isoformat() if split_at else None,
        totals=Totals(up=totals.kept - reasons.total(), down=reasons.total(), thumbs=totals.kept),
        coverage=Coverage(
            thumbs=totals.thumbs,
            joined=totals.joined,
            unjoined=totals.thumbs - totals.joined,
            join_rate=round(totals.joined / totals.thumbs, 4) if totals.thumbs else None,
            filtered_out=totals.thumbs - totals.kept,
            sessions_with_feedback=totals.sessions,
            sessions_joined=totals.sessions_joined,
            sessions_omitted=live.sessions_omitted,
            thumbs_omitted=live.thumbs_omitted,
            truncated=live.is_cut_short,
            complete_after=calendar.local(live.complete_after).isoformat()
            if live.complete_after
            else None,
        ),
        arms={name: _listed(name, compared.get(name, {}), traffic, minimum_n) for name in sizes},
        references=references,
        untracked={name: totals.kept_and_joined - sum(sizes[name].values()) for name in sizes},
        reasons=shown_reasons(reasons),
        daily=days,
        weekly=weeks,
        overall=overall(engine, minimum_n),
        releases=releases(loaded),
        known_arms={name: sorted(arms) for name, arms in known_arms(loaded).items()},
        minimum_n=minimum_n,
        margin_points=question.margin,
        guard_margin_points=question.guard_margin,
        slow_after_ms=question.slow_after_ms,
        traffic=traffic.of_fleet() if traffic else None,
        snapshot=loaded.snapshot.state,
        price_note=price_note(loaded),
    )


def _compared(
    question: Question,
    loaded: Loaded,
    groups: Groups,
    references: Mapping[Dimension, str],
    minimum_n: int,
) -> dict[Dimension, dict[str, Arm]]:
    pairs = {}
    for name, reference in references.items():
        column = loaded.arms.raw[name]
        others = groups.of(column).keys() - {reference}
        pairs[name] = {key: (column.codes[key], column.codes[reference]) for key in others}
    influences = groups.shared_influences(
        codes for by_arm in pairs.values() for codes in by_arm.values()
    )
    return {
        name: compare_groups(
            groups.of(loaded.arms.raw[name]),
            reference,
            {key: influences[codes] for key, codes in pairs[name].items()},
            minimum_n=minimum_n,
            margin=question.margin / 100,
        )
        for name, reference in references.items()
    }


def _listed(
    name: Dimension, arms: dict[str, Arm], traffic: TrafficSums | None, minimum_n: int
) -> list[Arm]:
    """With a snapshot, also the arms that nobody rated."""
    keys = by_size({key: arm.n for key, arm in arms.items()})
    if traffic:
        keys += [key for key in by_size(traffic.answers_by_arm(name)) if key not in arms]
        arms = {
            key: (arms.get(key) or unrated_arm(key, minimum_n)).model_copy(
                update={"traffic": traffic.of_arm(name, key)}
            )
            for key in keys
        }
    return [arms[key] for key in declaration(name).arm_order or keys if key in arms]
