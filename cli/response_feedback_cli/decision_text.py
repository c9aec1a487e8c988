"""A decision in a terminal."""

from collections.abc import Iterator

from response_feedback.analysis.decision.models import ArmSignals, DailyResult, Decision
from response_feedback.analysis.wording import percent, printable
from response_feedback_cli.guardrail_text import guardrail_table
from response_feedback_cli.report_phrases import sample_notes
from response_feedback_cli.terminal import aligned, in_points, wrapped

DAYS_SHOWN = 14


def decision_lines(decision: Decision) -> Iterator[str]:
    yield wrapped(decision.sentence)
    yield from evidence_lines(decision, said=decision.sentence)
    yield from _supporting_lines(decision)


def evidence_lines(decision: Decision, said: str = "") -> Iterator[str]:
    """The notes and the guardrails, less the warnings that have been `said`."""
    if decision.price_note:
        yield wrapped(decision.price_note)
    yield from map(wrapped, sample_notes(decision.completeness))
    for warning in decision.warnings:
        if warning.sentence not in said:
            yield wrapped(warning.sentence, "Warning: ")
    yield ""
    yield from guardrail_table(decision.guardrails, arm_names(decision), decision.durations)


def arm_names(decision: Decision) -> list[str]:
    """The candidate's, and control's."""
    return [
        printable(decision.names.get(arm, arm)) for arm in (decision.candidate, decision.control)
    ]


def _supporting_lines(decision: Decision) -> Iterator[str]:
    candidate, control = arm_names(decision)
    # Supporting signs and past days rest on the thumbs, so unread ones would show as zeros.
    if decision.completeness and decision.completeness.thumbs.unread:
        return
    if signs := decision.signs:
        yield ""
        yield from aligned(
            [
                ("supporting signs", "answers", "copied", "retried", "rated"),
                _signs(candidate, signs.candidate),
                _signs(control, signs.control),
            ]
        )
    if decision.history:
        yield ""
        heading = ("up to", f"{candidate} n", f"{control} n", "difference, points", "decision")
        yield from aligned([heading, *map(_look, decision.history[-DAYS_SHOWN:])])
    if len(decision.history) > DAYS_SHOWN:
        yield "--json has the earlier days."


def _signs(arm: str, signs: ArmSignals) -> tuple[str, ...]:
    rates = signs.copy_rate, signs.retry_rate, signs.rated_share
    shown = (f"{percent(rate.value)} (n={rate.n:,})" if rate else "not tracked" for rate in rates)
    return arm, f"{signs.answers:,}", *shown


def _look(look: DailyResult) -> tuple[str, ...]:
    sizes = f"{look.of_candidate.n:,}", f"{look.of_control.n:,}"
    return str(look.date), *sizes, in_points(look.difference), look.decision
