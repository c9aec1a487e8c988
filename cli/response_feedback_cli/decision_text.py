"""A decision in a terminal."""

from collections.abc import Iterator

from response_feedback.analysis.decision.advice import thumbs_alone_would_keep
from response_feedback.analysis.decision.models import ArmSignals, DailyResult, Decision
from response_feedback.analysis.decision.wording import (
    dollar_sentences,
    lead_sentence,
    waiting_sentences,
)
from response_feedback.analysis.guardrail_wording import one_sided_sentences, unchecked_sentences
from response_feedback.analysis.measures import DOWN
from response_feedback.analysis.wording import is_cut_short, percent, printable
from response_feedback_cli.cells import NOT_READ, fitted, rate_cell
from response_feedback_cli.guardrail_text import guardrail_row, guardrail_table
from response_feedback_cli.report_phrases import VERDICTS, sample_notes
from response_feedback_cli.score_text import missing_sentence, need_lines, score_lines, score_row
from response_feedback_cli.terminal import aligned, in_points, wrapped

DAYS_SHOWN = 14
DECISIONS = {"keep": "keep", "rollBack": "roll back", "wait": "wait"}


def brief_lines(decision: Decision) -> Iterator[str]:
    """The verdict, why, the dollars, what is missing, what to do, and then the measures."""
    yield wrapped(f"{lead_sentence(decision)} {decision.summary}")
    yield wrapped(" ".join(dollar_sentences(decision, goes_back=decision.does_harm)))
    missing = list(_missing(decision))
    yield from map(wrapped, [*missing, _advice(decision)])
    yield from _notes(decision, said=" ".join([decision.summary, *missing]))
    yield from ("", *measure_lines(decision, decision.lead_measure), "")
    yield "--verbose adds the reasoning, and the figures day by day."


def _advice(decision: Decision) -> str:
    flag = " For that, give `--thumbs-only`." * thumbs_alone_would_keep(decision)
    return decision.advice + flag


def _missing(decision: Decision) -> Iterator[str]:
    obstacle = decision.obstacle
    if obstacle and obstacle.code in ("cutShort", "notRead"):  # These say what to do about it.
        yield obstacle.sentence
    if decision.decision == "keep":
        yield from unchecked_sentences(decision.guardrails)
    elif decision.decision == "wait":
        yield from filter(None, [missing_sentence(decision)])
        yield from (one.sentence for one in decision.missing if one.needs_a_person)
        yield from one_sided_sentences(decision.guardrails)
        yield from filter(None, [" ".join(waiting_sentences(decision))])


def decision_lines(decision: Decision) -> Iterator[str]:
    yield from map(wrapped, [decision.sentence, _advice(decision)])
    yield from _notes(decision, said=decision.sentence)
    yield from need_lines(decision)
    reasons = (one.sentence for one in decision.missing)
    yield from _tables(decision, said=" ".join([decision.sentence, *reasons]))
    yield from supporting_lines(decision)


def measure_lines(decision: Decision, lead: str) -> Iterator[str]:
    """One table, with a row for each measure that is tracked. `lead` names the first."""
    rows = {DOWN.name: _thumbs_row(decision)}
    rows |= {one.measure: score_row(one) for one in decision.scores}
    rows |= {
        one.measure: guardrail_row(one) for one in decision.guardrails if one.status != "notTracked"
    }
    table = [
        ("measure", "status", *arm_names(decision), "difference (range)"),
        *(rows[measure] for measure in sorted(rows, key=lambda measure: measure != lead)),
    ]
    return fitted(table)


def _thumbs_row(decision: Decision) -> tuple[str, ...]:
    gap, sides = decision.difference, (decision.of_candidate, decision.of_control)
    if is_cut_short(decision.warnings):
        return DOWN.label, NOT_READ, "", "", ""
    status = VERDICTS[decision.thumbs_verdict].lower() if gap else "too few"
    return DOWN.label, status, *(rate_cell(one.down_rate, one.n) for one in sides), in_points(gap)


def evidence_lines(decision: Decision) -> Iterator[str]:
    """The notes and the tables, for figures whose verdict is not the one that counts."""
    yield from _notes(decision)
    yield from _tables(decision)


def _notes(decision: Decision, said: str = "") -> Iterator[str]:
    if decision.price_note:
        yield wrapped(decision.price_note)
    if decision.estimated_costs:
        yield wrapped(decision.estimated_costs.sentence)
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


def supporting_lines(decision: Decision) -> Iterator[str]:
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
    return str(look.date), *sizes, in_points(look.difference), DECISIONS[look.decision]
