"""A decision in a terminal."""

from collections.abc import Iterator

from response_feedback.analysis.decision.models import ArmSigns, Decision, Look
from response_feedback.analysis.wording import printable
from response_feedback_cli.terminal import aligned, points, wrapped

DAYS_SHOWN = 14


def decision_lines(decision: Decision) -> Iterator[str]:
    yield wrapped(decision.sentence)
    if decision.price_note:
        yield wrapped(decision.price_note)
    for warning in decision.warnings:
        yield wrapped(warning.sentence, "Warning: ")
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


def _signs(arm: str, signs: ArmSigns) -> tuple[str, ...]:
    rates = signs.copy_rate, signs.retry_rate, signs.rated_share
    shown = (f"{rate.value:.1%} (n={rate.n:,})" if rate else "not tracked" for rate in rates)
    return printable(arm), f"{signs.answers:,}", *shown


def _look(look: Look) -> tuple[str, ...]:
    sizes = f"{look.of_candidate.n:,}", f"{look.of_control.n:,}"
    return str(look.date), *sizes, points(look.difference), look.decision
