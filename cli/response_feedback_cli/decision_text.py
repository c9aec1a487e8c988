"""A decision in a terminal."""

from collections.abc import Iterator

from response_feedback.analysis.decision.models import ArmSignals, DailyResult, Decision
from response_feedback.analysis.wording import percent, printable
from response_feedback_cli.guardrail_text import guardrail_table
from response_feedback_cli.report_phrases import sample_notes
from response_feedback_cli.score_text import need_lines, score_lines
from response_feedback_cli.terminal import aligned, in_points, wrapped

DAYS_SHOWN = 14


def decision_lines(decision: Decision) -> Iterator[str]:
    yield wrapped(decision.sentence)
    yield from _notes(decision, said=decision.sentence)
    yield from need_lines(decision)
    reasons = (one.sentence for one in decision.missing)
    yield from _tables(decision, said=" ".join([decision.sentence, *reasons]))
    yield from _supporting_lines(decision)


def evidence_lines(decision: Decision) -> Iterator[str]:
    """The notes and the tables, for figures whose verdict is not the one that counts."""
    yield from _notes(decision)
    yield from _tables(decision)


def _notes(decision: Decision, said: str = "") -> Iterator[str]:
    if decision.price_note:
        yield wrapped(decision.price_note)
    yield from map(wrapped, sample_notes(decision.completeness))
    for warning in decision.warnings:
        if warning.sentence not in said:
            yield wrapped(warning.sentence, "Warning: ")


def _tables(decision: Decision, said: str = "") -> Iterator[str]:
    yield from score_lines(decision, arm_names(decision), said)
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
        rows = [heading, *map(_look, decision.history[-DAYS_SHOWN:])]
        if decision.decide_by:  # These figures are the thumbs', so no verdict stands beside them.
            yield "The down rate of the thumbs alone, day by day:"
            rows = [row[:-1] for row in rows]
        yield from aligned(rows)
    if len(decision.history) > DAYS_SHOWN:
        yield "--json has the earlier days."


def _signs(arm: str, signs: ArmSignals) -> tuple[str, ...]:
    rates = signs.copy_rate, signs.retry_rate, signs.rated_share
    shown = (f"{percent(rate.value)} (n={rate.n:,})" if rate else "not tracked" for rate in rates)
    return arm, f"{signs.answers:,}", *shown


def _look(look: DailyResult) -> tuple[str, ...]:
    sizes = f"{look.of_candidate.n:,}", f"{look.of_control.n:,}"
    return str(look.date), *sizes, in_points(look.difference), look.decision
