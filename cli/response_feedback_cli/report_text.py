"""The fleet report as tables in a terminal."""

from collections.abc import Iterator

from response_feedback.analysis.models import FleetTraffic, Traffic, TrafficRate
from response_feedback.analysis.report.models import Arm, FleetReport
from response_feedback.analysis.wording import percent, printable, rounded
from response_feedback_cli.report_phrases import why_no_thumbs, window_phrase
from response_feedback_cli.terminal import aligned, in_points, wrapped

_COLUMNS = ("n", "users", "down (95%)", "vs reference", "$/answer")
_TRAFFIC_COLUMNS = (
    *("answers", "cost", "mean"),
    *("rateable n", "rated", "copied", "continued", "retried", "rework"),
)


def print_report(report: FleetReport) -> None:
    window, totals, coverage = report.window, report.totals, report.coverage
    print(window_phrase(window))
    if coverage.sessions_omitted:
        print(
            f"Sessions whose costs could not be read: {coverage.sessions_omitted:,}. "
            f"Their {coverage.thumbs_omitted:,} thumbs are in no comparison."
        )
    if report.snapshot and report.snapshot.detail:
        print(f"Snapshot {report.snapshot.status}: {printable(report.snapshot.detail)}")
    for note in filter(None, [*report.notes, report.price_note]):
        print(wrapped(note))
    if report.findings:
        print("\nFindings", *(wrapped(one.sentence, "- ") for one in report.findings), "", sep="\n")
    if traffic := report.traffic:
        print(*_traffic_lines(traffic, window.timezone), sep="\n")
    elif report.snapshot:
        print("Traffic is not shown, so every figure is of rated answers only.")
    if not totals.thumbs:
        print(why_no_thumbs(report))
        if not (traffic and traffic.answers):
            return
    else:
        print(
            f"{totals.thumbs:,} thumbs: {totals.up:,} up, {totals.down:,} down. "
            f"{coverage.unjoined - coverage.thumbs_omitted:,} in the window have no cost record."
        )
    print("\nThe raw comparison, which counts every thumb alike:")
    for dimension, arms in report.arms.items():
        if not arms:
            print(f"\n{dimension}: not tracked")
            continue
        rows = [(dimension, *_COLUMNS), *(_cells(arm, report.minimum_n) for arm in arms)]
        print("", *aligned(rows), sep="\n")
        if untracked := report.untracked[dimension]:
            print(f"Not tracked for {untracked:,} more.")
        if traffic:
            rows = [(printable(a.key), *_traffic_cells(a.traffic)) for a in arms if a.traffic]
            print("", *aligned([("every answer", *_TRAFFIC_COLUMNS), *rows]), sep="\n")
            if untracked := traffic.untracked[dimension]:
                print(f"Not tracked for {untracked:,} more.")
    if report.reasons:
        print("\nReasons: " + ", ".join(f"{code} {n:,}" for code, n in report.reasons.items()))
    print(f"\n{report.caveat}")


def _cells(arm: Arm, minimum_n: int) -> tuple[str, ...]:
    return (
        printable(arm.key),
        f"{arm.n:,}",
        f"{arm.users:,}",
        f"n below {minimum_n}"
        if arm.down_rate is None or arm.low is None or arm.high is None
        else f"{percent(arm.down_rate)} ({percent(arm.low, 0)}–{percent(arm.high, 0)})",
        "reference" if arm.verdict == "reference" else in_points(arm.difference),
        "not tracked" if arm.mean_cost_usd is None else f"{rounded(arm.mean_cost_usd, 4)}",
    )


def _traffic_lines(traffic: FleetTraffic, zone_name: str) -> Iterator[str]:
    apart, as_of = traffic.apart, traffic.as_of[:16].replace("T", " ")
    yield f"Every answer up to {as_of} {zone_name}, from {traffic.users:,} users:"
    yield from aligned([_TRAFFIC_COLUMNS, _traffic_cells(traffic)])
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


def _traffic_cells(traffic: Traffic) -> tuple[str, ...]:
    rates = traffic.rated_share, traffic.copy_rate, traffic.continue_rate, traffic.retry_rate
    return (
        f"{traffic.answers:,}",
        _usd(traffic.cost_usd, at_least=traffic.cost_n < traffic.answers),
        _usd(traffic.mean_cost_usd),
        f"{traffic.rated_share.n if traffic.rated_share else 0:,}",
        *map(_share, rates),
        _usd(traffic.rework_usd, at_least=traffic.rework_incomplete),
    )


def _share(rate: TrafficRate | None) -> str:
    return percent(rate.value) if rate else "not tracked"


def _usd(usd: float | None, *, at_least: bool = False) -> str:
    if usd is None:
        return "not tracked"
    return "at least " * at_least + f"${rounded(usd, 4 if 0 < usd < 1 else 2):,}"
