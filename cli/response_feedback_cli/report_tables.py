"""The fleet report's tables: every answer, the scores, and each dimension's raw figures."""

from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import Literal

from response_feedback.analysis.dimensions import PERIOD
from response_feedback.analysis.models import FleetTraffic, MeasuredRate, Traffic, TrafficRate
from response_feedback.analysis.report.models import Arm, FleetReport
from response_feedback.analysis.wording import counted, in_words, percent, printable, rounded
from response_feedback_cli.cells import NOT_READ
from response_feedback_cli.guardrail_text import untracked_sentences
from response_feedback_cli.report_phrases import (
    answers_phrase,
    thumbs_sentence,
)
from response_feedback_cli.score_text import summary_sentence
from response_feedback_cli.terminal import aligned, in_points, wrapped

_COLUMNS = ("n", "users", "down (95%)", "vs reference", "$/answer")
_TRAFFIC_COLUMNS = (
    *("answers", "spend", "$/answer", "copied", "continued"),
    *("rateable n", "rated", "retried", "spent on rework"),
)


def table_lines(report: FleetReport) -> Iterator[str]:
    totals, coverage = report.totals, report.coverage
    if traffic := report.traffic:
        yield from _traffic_lines(traffic, report)
    if report.scores:
        scores = (wrapped(summary_sentence(one), "- ") for one in report.scores)
        yield from ("Scores, where higher is better", *scores, "")
    if totals.thumbs:
        unjoined = coverage.unjoined - coverage.thumbs_omitted
        yield f"{thumbs_sentence(report)} With no cost record: {unjoined:,} in the window."
        yield "\nThe raw figures, which count every thumb alike:"
    else:
        yield thumbs_sentence(report)
        if not (traffic and traffic.answers):
            return
    for dimension in report.untracked:
        yield from _dimension_lines(report, dimension)
    if report.reasons:
        yield "\nReasons: " + ", ".join(f"{code} {n:,}" for code, n in report.reasons.items())
    yield f"\n{report.caveat}"


def _dimension_lines(report: FleetReport, dimension: str) -> Iterator[str]:
    name = "before and after" if dimension == PERIOD else in_words(dimension)
    if not (arms := report.arms[dimension]):
        lack = "none in what could be read" if report.completeness.thumbs.unread else "not tracked"
        yield f"\n{name}: {lack}"
        return
    if report.totals.thumbs:
        reference = report.references.get(dimension)
        rows = (_cells(arm, report.minimum_n, is_reference=arm.key == reference) for arm in arms)
        yield from ("", *aligned([(name, *_COLUMNS), *rows]))
        if untracked := report.untracked[dimension]:
            yield f"Not tracked for {untracked:,} more."
    if traffic := report.traffic:
        by_arm = {printable(arm.key): arm.traffic for arm in arms if arm.traffic}
        heading = "every answer" if report.totals.thumbs else name
        cells = ((arm, *_traffic_cells(one, report)) for arm, one in by_arm.items())
        yield from ("", *aligned([(heading, *_TRAFFIC_COLUMNS), *cells]))
        yield from _measure_lines("guardrails", by_arm, traffic)
        yield from _measure_lines("scores", by_arm, traffic)
        if untracked := traffic.untracked[dimension]:
            yield f"Not tracked for {untracked:,} more."


def _cells(arm: Arm, minimum_n: int, *, is_reference: bool) -> tuple[str, ...]:
    return (
        printable(arm.key),
        f"{arm.n:,}",
        f"{arm.users:,}",
        f"n below {minimum_n}"
        if arm.down_rate is None or arm.low is None or arm.high is None
        else f"{percent(arm.down_rate)} ({percent(arm.low, 0)}–{percent(arm.high, 0)})",
        "reference" if is_reference and not arm.below_floor else in_points(arm.difference),
        "not tracked" if arm.mean_cost_usd is None else f"{rounded(arm.mean_cost_usd, 4)}",
    )


def _traffic_lines(traffic: FleetTraffic, report: FleetReport) -> Iterator[str]:
    apart = traffic.apart
    yield f"Every answer {answers_phrase(report)}, from {counted(traffic.users, 'user')}:"
    yield from aligned(
        [("every answer", *_TRAFFIC_COLUMNS), ("all", *_traffic_cells(traffic, report))]
    )
    yield from _measure_lines("guardrails", {"all": traffic}, traffic)
    yield from map(wrapped, untracked_sentences(traffic))
    if apart.unpriced_answers:
        cost = _usd(apart.unpriced_answers_usd, at_least=True)
        yield f"Answers with a call of unknown cost: {apart.unpriced_answers:,}. Cost: {cost}."
    if apart.side_calls:
        cost = _usd(apart.side_calls_usd, at_least=apart.unpriced_side_calls > 0)
        yield f"Calls that belong to no answer: {apart.side_calls:,}. Cost: {cost}."
    if apart.undated_calls:
        cost = _usd(apart.undated_calls_usd)
        yield f"Calls with no believable time: {apart.undated_calls:,}. Cost: {cost}."
    yield f"All known spend: {_usd(traffic.total_usd)}.\n"


def _traffic_cells(traffic: Traffic, report: FleetReport) -> tuple[str, ...]:
    rated = traffic.rated_share
    of_thumbs = (
        *(f"{rated.n if rated else 0:,}", _share(rated), _share(traffic.retry_rate)),
        _usd(traffic.rework_usd, at_least=traffic.rework_incomplete),
    )
    return (
        f"{traffic.answers:,}",
        _usd(traffic.cost_usd, at_least=traffic.cost_n < traffic.answers),
        _usd(traffic.mean_cost_usd),
        *map(_share, (traffic.copy_rate, traffic.continue_rate)),
        *(NOT_READ if report.coverage.complete_after else cell for cell in of_thumbs),
    )


def _measure_lines(
    kind: Literal["guardrails", "scores"], by_arm: dict[str, Traffic], fleet: Traffic
) -> Iterator[str]:
    """A measure that the whole fleet does not track gets no column."""
    measures_of: Callable[[Traffic], list[MeasuredRate]] = attrgetter(kind)
    if not (labels := [one.label for one in measures_of(fleet) if one.rate]):
        return
    rows = [(kind, *map(str.lower, labels))]
    for arm, traffic in by_arm.items():
        rates = map({one.label: one.rate for one in measures_of(traffic)}.get, labels)
        rows.append((arm, *(_share(one) + (f" (n={one.n:,})" if one else "") for one in rates)))
    yield from ("", *aligned(rows))


def _share(rate: TrafficRate | None) -> str:
    return percent(rate.value) if rate else "not tracked"


def _usd(usd: float | None, *, at_least: bool = False) -> str:
    if usd is None:
        return "not tracked"
    return "at least " * at_least + f"${rounded(usd, 4 if 0 < usd < 1 else 2):,}"
