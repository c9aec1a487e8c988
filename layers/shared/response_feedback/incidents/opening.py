"""Turn a drop into an incident: find its cause, and freeze its baseline."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from response_feedback.analysis.calendar import Calendar
from response_feedback.analysis.dimensions import RELEASE
from response_feedback.analysis.models import Compared
from response_feedback.analysis.sql import literal
from response_feedback.incidents.cause import Explanation, Inquiry
from response_feedback.incidents.drops import Fallen
from response_feedback.incidents.evidence import Evidence, during
from response_feedback.incidents.expected import expected_from
from response_feedback.incidents.horizons import (
    DAY_HOURS,
    QUICK,
    SLOW,
    WEEKDAYS,
    Horizon,
    Period,
    Tallies,
)
from response_feedback.incidents.kept_rollouts import kept_rollouts_in
from response_feedback.incidents.models import Baseline, Kind, Slice, Took, Tracked
from response_feedback.incidents.partitions import Partition, leaving_out, without_the_past
from response_feedback.incidents.series import (
    OVERALL,
    TOOLS_FAILED,
    Series,
    is_watched,
)
from response_feedback.incidents.wording import start_of_hour

STEEPER_THAN_A_DECLINE = 0.1
MIX_EXPLAINS = 0.5  # Of the rise.
COINCIDES_FROM_SHARE, MOST_COINCIDING = 0.1, 2
WITHDRAWN_BELOW = 0.1  # Of an arm's share.
ERRORS_LEFT = 0.25  # The part of the extra tool errors that may remain once a tool is mended.
WEEKDAY_SHRINKS_BY = 10
LEAST_USUAL = 100  # Answers, for the earlier weeks to serve as the baseline of an outage.


class Diagnosis(NamedTuple):
    kind: Kind
    series: Series
    horizon: Horizon
    inquiry: Inquiry
    explanation: Explanation


def diagnose(
    partition: Partition, fallen: Sequence[Fallen], *, mix_is_told: bool
) -> Diagnosis | None:
    """None if the drop is no news."""
    evidence, tallies = partition.evidence, partition.evidence.tallies
    sudden = [one for one in fallen if one.test.horizon is not SLOW]
    horizon, fallen = (QUICK, sudden) if sudden else (SLOW, fallen)
    lead = next((one for one in fallen if one.test.series == OVERALL), fallen[0])
    if lead.test.horizon.is_short and tallies.of(OVERALL, horizon.usual).n < LEAST_USUAL:
        horizon = lead.test.horizon  # The app has no earlier weeks yet.
    is_steep = any(one.gap.low > STEEPER_THAN_A_DECLINE for one in sudden)
    is_told = "drop" in partition.told or ("decline" in partition.told and not is_steep)
    recent = list(evidence.cells(horizon.recent, by_hour=True))
    usual = list(evidence.cells(horizon.usual, by_hour=False))
    young = {one for one in tallies.ages if tallies.is_young(one)}
    inquiry = Inquiry(recent, expected_from(usual, recent, young), evidence.noise.design_effect)
    explanation = inquiry.what_stands_out() if is_told else inquiry.explanation()
    if explanation is None:
        return None
    test, rates, gap = lead
    looked_at = inquiry.since(test.series, test.horizon.recent.older - 1)
    by_the_mix = looked_at.usual_rate - rates.reference.rate if looked_at.size else 0
    if by_the_mix > MIX_EXPLAINS * gap.value and not inquiry.any_part_got_worse:
        # A new arm that was only given the harder work has changed nothing.
        if mix_is_told or test.is_new:
            return None
        series = partition.series if test.series == OVERALL else test.series
        return Diagnosis("mix", series, horizon, inquiry, explanation)
    named = explanation.suspect.series
    kind: Kind = "decline" if horizon is SLOW else "drop"
    return Diagnosis(
        kind, partition.series if named == OVERALL else named, horizon, inquiry, explanation
    )


def incident_from(
    diagnosis: Diagnosis,
    partition: Partition,
    whole: Evidence,
    others: Sequence[Tracked],
    calendar: Calendar,
    minimum_n: int,
) -> Tracked:
    kind, series, horizon, inquiry, explanation = diagnosis
    evidence = leaving_out(without_the_past(whole, others), partition.left_out)
    tallies, own = evidence.tallies, evidence.holds(series)
    is_new = tallies.is_new(series, minimum_n) or not tallies.of(series, horizon.usual).n
    is_new |= series == TOOLS_FAILED and inquiry.expected.tool_errors_jumped
    is_new &= tallies.usual(series, horizon.usual, is_new=True).n > 0

    age = explanation.suspect.age if kind == "drop" else horizon.recent.older - 1
    start = start_of_hour(evidence.moment(age + 1), calendar)
    since = f"rated_at >= {literal(start)}"
    lately = f"{own} AND {since}"
    recent = evidence.figures(lately)
    share = recent.n / evidence.figures(since).n
    baseline = _frozen(evidence, series, horizon.usual, share, partition.left_out, is_new=is_new)
    hours = [one for one in evidence.hours(series) if one.is_own and one.age <= age]
    usual_rate = sum(one.size * baseline.rates[one.weekday] for one in hours)
    before = f"{'NOT ' * is_new}{own} AND {during(horizon.usual)}"
    usual, took = evidence.figures(before), None
    if evidence.slow_after_ms:
        took = Took(recent_ms=evidence.mean_ms(lately), usual_ms=evidence.mean_ms(before))
    # Answers with tool errors are always rated badly, so the question is whose they are.
    worse = evidence if series in (OVERALL, TOOLS_FAILED) else evidence.where(own)
    rollouts = kept_rollouts_in(worse, Period(0, age + 1), horizon.usual, inquiry.expected)
    cause = None if kind == "mix" else _cause(series, explanation, evidence)
    grew = inquiry.expected.grew_most() if kind == "mix" else OVERALL
    return Tracked(
        kind=kind,
        counts=evidence.counts,
        start=start,
        opened_at=evidence.now,
        series=Slice.of(series),
        is_new=is_new,
        cause=cause,
        alike=[Slice.of(one) for one in explanation.alike if kind != "mix"],
        coincides_with=list(_coinciding(diagnosis, whole.tallies))[:MOST_COINCIDING],
        grew=Slice.of(grew) if grew.arm else None,
        recent=recent,
        usual=Compared(
            n=usual.n,
            users=usual.users,
            down_rate=round(usual_rate / sum(one.size for one in hours), 4),
        ),
        took=took,
        kept_rollouts=[] if kind == "mix" else list(rollouts),
        leading_reason=evidence.leading_reason(lately),
        baseline=baseline,
    )


def _cause(series: Series, explanation: Explanation, evidence: Evidence) -> Slice | None:
    arm = explanation.gathered_in or (OVERALL if series == TOOLS_FAILED else series)
    measure = Slice.of(series).measure or (None if evidence.is_of_thumbs else evidence.counts)
    return Slice(**arm._asdict(), measure=measure) if arm.arm or measure else None


def _coinciding(diagnosis: Diagnosis, tallies: Tallies) -> Iterator[Slice]:
    """Arms that first ran within a day of the start, and that people would therefore suspect."""
    suspect, alike, gathered_in = diagnosis.explanation
    everything = diagnosis.inquiry.since(OVERALL, suspect.age).size
    blamed = (diagnosis.series, gathered_in, TOOLS_FAILED, *alike)
    for series in sorted(tallies.ages, key=lambda one: one.dimension != RELEASE):
        if (
            diagnosis.kind == "drop"
            and is_watched(series)
            and series not in blamed
            and (series.dimension == RELEASE or diagnosis.series == OVERALL)
            and tallies.is_young(series)
            and abs(tallies.ages[series] - suspect.age) <= DAY_HOURS
            and diagnosis.inquiry.since(series, suspect.age).size
            > COINCIDES_FROM_SHARE * everything
        ):
            yield Slice.of(series)


def _frozen(
    evidence: Evidence,
    series: Series,
    period: Period,
    share: float,
    left_out: list[Slice],
    *,
    is_new: bool,
) -> Baseline:
    tallies = evidence.tallies

    def rates(of: Series, *, of_the_rest: bool) -> list[float]:
        flat, *days = (
            tallies.usual(of, period, one, is_new=of_the_rest) for one in (None, *WEEKDAYS)
        )
        prior = WEEKDAY_SHRINKS_BY * flat.hits / flat.size
        return [(day.hits + prior) / (day.size + WEEKDAY_SHRINKS_BY) for day in days]

    def usual_share(weekday: int | None) -> float:
        everything = tallies.of(OVERALL, period, weekday).n
        return tallies.of(series, period, weekday).n / everything if everything else 0

    fleet_rates = rates(OVERALL, of_the_rest=False)
    if series != OVERALL and tallies.usual(series, period, is_new=True).n:
        # Its work may go to the other arms, or may go away.
        fleet_rates = list(map(max, fleet_rates, rates(series, of_the_rest=True)))
    gone_below = WITHDRAWN_BELOW
    if series == TOOLS_FAILED:
        gone_below = is_new * (ERRORS_LEFT + (1 - ERRORS_LEFT) * usual_share(None) / share)
    return Baseline(
        rates=rates(series, of_the_rest=is_new),
        size=tallies.usual(series, period, is_new=is_new).size,
        fleet_rates=fleet_rates,
        # An agent that nobody uses on Sundays has not been withdrawn.
        shares=[share if is_new else min(share, usual_share(day)) for day in WEEKDAYS],
        gone_below=gone_below,
        noise=evidence.noise,
        left_out=left_out,
        slow_after_ms=dict(evidence.slow_after_ms),
    )
