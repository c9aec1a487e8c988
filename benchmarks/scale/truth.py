"""Set each result against what the synthetic data holds. Every function yields the faults."""

from collections.abc import Iterable, Iterator
from math import sqrt
from typing import Any

from benchmarks.scale.answers import (
    DOWN_RATE,
    FAILED_RATE,
    MEAN_SCORE,
    SCORE,
    TOOL_ERROR_RATE,
    Size,
)
from benchmarks.scale.large_fleet import thumbs_since_the_sweep
from benchmarks.scale.long_rollout import CountsByArm

_GUARDED_RATES = {"failed": FAILED_RATE, "toolErrors": TOOL_ERROR_RATE}
_NOT_COUNTED = ("notTracked", "notRead")


def of_report(report: Any, size: Size) -> Iterator[str]:
    yield from equal("the snapshot's status", report["snapshot"]["status"], "ok")
    yield from equal("answers", (report["traffic"] or {}).get("answers"), size.answers)
    yield from equal(
        "thumbs", report["totals"]["thumbs"], size.rated + thumbs_since_the_sweep(size)
    )
    if not report["findings"]:
        yield "the report has no findings"
    for finding in report["findings"]:
        yield from _uncounted(finding["guardrails"])


def of_scores(report: Any, size: Size) -> Iterator[str]:
    """The counts are exact, so they show whether the scores since the sweep found their answers."""
    yield from equal("the scores", [one["name"] for one in report["scores"]], [SCORE])
    failed = next(one for one in report["traffic"]["guardrails"] if one["measure"] == "failed")
    for score in report["scores"]:
        mean, agreement = score["mean"], score["agreement"]
        yield from equal("scored answers in the sample", mean["n"], failed["rate"]["n"])
        yield from _near(
            "the share that failed the judge", 1 - mean["value"], 1 - MEAN_SCORE, mean["n"]
        )
        yield from equal("rated and scored answers", agreement["n"], size.rated)
        yield from equal("the judge's agreement", agreement["status"], "shown")
    for finding in report["findings"]:
        yield from of_compared_scores(finding)


def of_compared_scores(verdict: Any) -> Iterator[str]:
    yield from equal("the scores compared", [one["name"] for one in verdict["scores"]], [SCORE])
    for side in (one["ofCandidate"] for one in verdict["scores"]):
        failing = side["mean"] and 1 - side["mean"]
        yield from _near("an arm's share that failed the judge", failing, 1 - MEAN_SCORE, side["n"])


def of_decision(decision: Any, days: int) -> Iterator[str]:
    yield from equal("the snapshot's status", decision["snapshot"]["status"], "ok")
    yield from equal("days in the history", len({day["date"] for day in decision["history"]}), days)
    yield from _of_comparison(decision)


def of_peer(rates: dict[str, float], size: Size, arms: int) -> Iterator[str]:
    yield from _near("the down rate", rates["down"], DOWN_RATE, size.rated // arms)
    for measure, rate in _GUARDED_RATES.items():
        yield from _near(measure, rates[measure], rate, size.answers // arms)


def of_step(check: Any, counts_by_arm: CountsByArm) -> Iterator[str]:
    yield from equal("what the step could not read", check["unread"], None)
    decision, stage = check["decision"], check["stage"]
    for arm, counts in counts_by_arm.items():
        yield from equal(f"answers of {arm}", stage and stage[arm]["answers"], counts["answers"])
        thumbs = decision[f"of{arm.title()}"]["n"] + decision["leftOut"][arm]
        yield from equal(f"thumbs of {arm}", thumbs, counts["thumbs"])
    yield from _of_comparison(decision)


def of_watch(check: Any) -> Iterator[str]:
    # A check gives no status for its snapshot. But the table has no thumb old enough to be here.
    if not check["earlierThumbs"]:
        yield "the watch did not read the snapshot"


def equal(what: str, found: object, expected: object) -> Iterator[str]:
    if found != expected:
        yield f"{what}: {found}, and should be {expected}"


def _of_comparison(decision: Any) -> Iterator[str]:
    yield from _uncounted(decision["guardrails"])
    if not (decision["durations"] or {}).get("candidate"):
        yield "the decision has no durations"
    thumbs = decision["ofCandidate"]
    yield from _near("the down rate", thumbs["downRate"], DOWN_RATE, thumbs["n"])
    for guardrail in decision["guardrails"]:
        measure, found = guardrail["measure"], guardrail["ofCandidate"]
        if found and measure in _GUARDED_RATES:
            yield from _near(measure, found["rate"], _GUARDED_RATES[measure], found["n"])


def _uncounted(guardrails: Iterable[Any]) -> Iterator[str]:
    """The data must have every guardrail's fact, because one that is not counted costs no time."""
    statuses = {guardrail["measure"]: guardrail["status"] for guardrail in guardrails}
    for measure in _GUARDED_RATES | statuses:
        if measure not in statuses or statuses[measure] in _NOT_COUNTED:
            yield f"the guardrail {measure} is {statuses.get(measure, 'missing')}"


def _near(what: str, found: float | None, rate: float, n: int) -> Iterator[str]:
    """Strata and samples of users add some error to the binomial's, so the allowance is wide."""
    allowance = max(rate / 10, 6 * sqrt(rate * (1 - rate) / max(n, 1)))
    if found is None or abs(found - rate) > allowance:
        yield f"{what}: {found}, and should be about {rate}"
