"""Put the report together from the sums of a loaded window."""

from collections import Counter
from collections.abc import Callable, Mapping

from response_feedback.analysis.dimensions import RELEASE, Dimension, declaration
from response_feedback.analysis.load.arms import ArmColumn
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import Difference, Filters, Window
from response_feedback.analysis.question import Question
from response_feedback.analysis.report.arms import (
    by_size,
    raw_differences,
    shown_arm,
    shown_reasons,
)
from response_feedback.analysis.report.findings import findings
from response_feedback.analysis.report.models import Arm, Coverage, FleetReport, Totals
from response_feedback.analysis.report.references import baselines
from response_feedback.analysis.report.scores import summaries
from response_feedback.analysis.report.trend import daily, overall, releases, weekly
from response_feedback.analysis.report.wording import baseline_notes, split_notes, time_notes
from response_feedback.analysis.sums.estimates import estimates_in_report
from response_feedback.analysis.sums.groups import Group, Groups
from response_feedback.analysis.sums.scores import Agreements
from response_feedback.analysis.sums.totals import filter_notes, price_note, thumb_totals
from response_feedback.analysis.sums.traffic import TrafficSums

# The host's own admin page reads releases under this name, with an arm for thumbs that have none.
HOSTS_RELEASE = "version"
_UNSTAMPED = ArmColumn("unstamped", {"unstamped": -1})


def report_on(
    question: Question, loaded: Loaded, minimum_n: int, has_time: Callable[[], bool] = lambda: True
) -> FleetReport:
    engine, calendar, complete = loaded.engine, question.calendar, loaded.completeness
    columns, unread = loaded.arms.columns, complete.thumbs.unread
    unstamped = f"CASE WHEN joined AND {columns[RELEASE].name} IS NULL THEN -1 END"
    groups = Groups(engine, loaded.arms.column_names(), {_UNSTAMPED.name: unstamped})
    sizes = {name: _sizes(groups.of(column)) for name, column in columns.items()}
    chosen, removed = baselines(question.baseline, sizes, loaded.arms.known(), unread)
    references = {name: by_size(arms)[0] for name, arms in sizes.items() if arms} | chosen
    traffic, totals = TrafficSums(question, loaded), thumb_totals(engine)
    differences = _raw_differences(loaded, groups, references, minimum_n)
    arms = {
        name: _listed(name, groups.of(column), differences.get(name, {}), traffic, minimum_n)
        for name, column in columns.items()
    }
    versions = groups.of(columns[RELEASE]) | groups.of(_UNSTAMPED)
    arms[HOSTS_RELEASE] = [shown_arm(k, versions[k], minimum_n) for k in by_size(_sizes(versions))]
    # Only the days that were read: a day that was cut off is unknown, not empty.
    cut_at = complete.thumbs_cut_at
    days = daily(engine, calendar.days_of(cut_at or loaded.span.start, loaded.span.end), minimum_n)
    reasons = Counter(dict(engine.rows("SELECT reason, count(*) FROM thumbs WHERE hit GROUP BY 1")))
    agreements, of_fleet = Agreements(loaded), traffic.of_fleet()
    found, unfinished = findings(question, loaded, groups, chosen, agreements, minimum_n, has_time)
    notes = [*filter_notes(question, loaded), *baseline_notes(removed), *time_notes(unfinished)]
    split_at = question.local_split
    if len(sizes.get("period", ())) < 2:
        notes += split_notes(split_at, loaded.span, is_unread=bool(unread))
    return FleetReport(
        findings=found,
        notes=notes,
        window=Window.of(loaded.span, calendar),
        completeness=complete,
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
            sessions_omitted=complete.sessions_omitted,
            thumbs_omitted=complete.thumbs_omitted,
            truncated=bool(unread),
            complete_after=calendar.local(cut_at).isoformat() if cut_at else None,
        ),
        arms=arms,
        references=references,
        untracked={name: totals.kept_and_joined - sum(sizes[name].values()) for name in sizes},
        reasons=shown_reasons(reasons),
        daily=days,
        weekly=weekly(engine, days, minimum_n),
        overall=overall(engine, minimum_n),
        releases=releases(loaded),
        known_arms={name: sorted(known) for name, known in loaded.arms.known().items()},
        minimum_n=minimum_n,
        margin_points=question.margin,
        guard_margin_points=question.guard_margin,
        slow_after_ms=question.slow_after_ms,
        traffic=of_fleet,
        scores=list(summaries(loaded, of_fleet, agreements)),
        snapshot=complete.snapshot,
        price_note=price_note(loaded),
        estimated_costs=estimates_in_report(engine),
    )


def _sizes(groups: Mapping[str, Group]) -> dict[str, int]:
    return {key: group.rate.n for key, group in groups.items()}


def _raw_differences(
    loaded: Loaded, groups: Groups, references: Mapping[Dimension, str], minimum_n: int
) -> dict[Dimension, dict[str, Difference]]:
    pairs = {}
    for name, reference in references.items():
        column = loaded.arms.columns[name]
        others = groups.of(column).keys() - {reference}
        pairs[name] = {key: (column.codes[key], column.codes[reference]) for key in others}
    influences = groups.shared_influences(
        codes for by_arm in pairs.values() for codes in by_arm.values()
    )
    return {
        name: raw_differences(
            groups.of(loaded.arms.columns[name]),
            reference,
            {key: influences[codes] for key, codes in pairs[name].items()},
            minimum_n,
        )
        for name, reference in references.items()
    }


def _listed(
    name: Dimension,
    rated: Mapping[str, Group],
    differences: Mapping[str, Difference],
    sums: TrafficSums,
    minimum_n: int,
) -> list[Arm]:
    """The arms that nobody rated come last."""
    traffic = sums.by_arm(name, also=rated)
    keys = by_size(_sizes(rated))
    keys += by_size({key: one.answers for key, one in traffic.items() if key not in rated})
    return [
        shown_arm(key, rated.get(key), minimum_n, differences.get(key), traffic.get(key))
        for key in declaration(name).arm_order or keys
        if key in keys
    ]
