"""A decision in a terminal."""

from collections.abc import Iterator

from response_feedback.analysis.decision.models import ArmSignals, DailyResult, Decision
from response_feedback.analysis.guardrails import Duration, Guardrail, Status
from response_feedback.analysis.wording import percent, printable
from response_feedback_cli.report_phrases import sample_notes
from response_feedback_cli.terminal import aligned, in_points, wrapped

DAYS_SHOWN = 14
_STATUSES: dict[Status, str] = {
    "breached": "breached",
    "looksWorse": "looks worse",
    "unclear": "not yet proved",
    "holds": "holds",
    "oneSided": "only one side records it",
    "off": "off",
    "tooFew": "too few answers",
    "notTracked": "not tracked",
    "notRead": "could not be read",
}


def decision_lines(decision: Decision) -> Iterator[str]:
    yield wrapped(decision.sentence)
    if decision.price_note:
        yield wrapped(decision.price_note)
    yield from map(wrapped, sample_notes(decision.completeness))
    for warning in decision.warnings:
        if warning.sentence not in decision.sentence:
            yield wrapped(warning.sentence, "Warning: ")
    yield ""
    arms = printable(decision.candidate), printable(decision.control)
    heading = "guardrail", *arms, "difference, points", "status"
    rows = [heading, *map(_guardrail, decision.guardrails)]
    if durations := decision.durations:
        rows.append(("median, 95th percentile", *(_duration(one) for _, one in durations), "", ""))
    yield from aligned(rows)
    # Supporting signs and past days rest on the thumbs, so unread ones would show as zeros.
    if decision.completeness and decision.completeness.thumbs.unread:
        return
    if signs := decision.signs:
        yield ""
        yield from aligned(
            [
                ("supporting signs", "answers", "copied", "retried", "rated"),
                _signs(decision.candidate, signs.candidate),
                _signs(decision.control, signs.control),
            ]
        )
    if decision.history:
        yield ""
        heading = ("up to", "candidate n", "control n", "difference, points", "decision")
        yield from aligned([heading, *map(_look, decision.history[-DAYS_SHOWN:])])
    if len(decision.history) > DAYS_SHOWN:
        yield "--json has the earlier days."


def _guardrail(one: Guardrail) -> tuple[str, ...]:
    sides = one.of_candidate, one.of_control
    rates = (f"{percent(side.rate)} (n={side.n:,})" if side else "" for side in sides)
    return one.label, *rates, in_points(one.difference), _STATUSES[one.status]


def _duration(duration: Duration | None) -> str:
    if duration is None:
        return "not tracked"
    return f"{duration.median_ms:,} ms, {duration.p95_ms:,} ms (n={duration.n:,})"


def _signs(arm: str, signs: ArmSignals) -> tuple[str, ...]:
    rates = signs.copy_rate, signs.retry_rate, signs.rated_share
    shown = (f"{percent(rate.value)} (n={rate.n:,})" if rate else "not tracked" for rate in rates)
    return printable(arm), f"{signs.answers:,}", *shown


def _look(look: DailyResult) -> tuple[str, ...]:
    sizes = f"{look.of_candidate.n:,}", f"{look.of_control.n:,}"
    return str(look.date), *sizes, in_points(look.difference), look.decision
