"""`rollout status`: what happened, why, and what to do, on one screen."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.measures import measure_named
from response_feedback.analysis.wording import counted, listed
from response_feedback.rollouts.models import Rollout
from response_feedback.rollouts.standing.models import ChecklistItem, Lead
from response_feedback_cli.decision_text import measure_lines
from response_feedback_cli.rollout_phrases import (
    days_phrase,
    dollars_sentence,
    time_of,
    title,
    unsent_sentences,
)
from response_feedback_cli.terminal import SCREEN_COLUMNS, SCREEN_LINES, filled, on_a_screen

_FOOTER_LINES = 1
_AROUND_THE_ROWS = 3  # A table has a gap, a caption and a heading.
_LEAST_ROWS = 2  # These are the lead and the thumbs.


class Paragraph(NamedTuple):
    text: str
    bullet: str = ""


def status_lines(rollout: Rollout) -> Iterator[str]:
    """Where it would not fit, the calmest measures give way first, and then the warnings."""
    opening, checklist = opening_paragraphs(rollout), checklist_paragraphs(rollout, folds=True)
    lead, caption, decision = rollout.lead, *_figures(rollout)
    room = SCREEN_LINES - _FOOTER_LINES - _height([*opening, *checklist])
    room -= (_AROUND_THE_ROWS + _LEAST_ROWS) * bool(lead)
    said = [*rollout.warnings, *(one.sentence for one in (decision.warnings if decision else ()))]
    warnings = [Paragraph(sentence, "Warning: ") for sentence in said]
    while warnings and _height(warnings) > room:
        warnings.pop()
    yield from (on_a_screen(*one) for one in (*opening, *warnings, *checklist))
    left_out = []
    if lead and decision:
        left_out = _calmest_first(decision, lead)[: _excess(decision, room - _height(warnings))]
        yield from ("", on_a_screen(caption))
        yield from measure_lines(_without(decision, left_out), lead.measure)
    more = (len(said) - len(warnings), "more warning"), (len(left_out), "more measure")
    rest = [*(counted(n, noun) for n, noun in more if n), "its terms", "its days", "its history"]
    yield on_a_screen(f"--verbose adds {listed(rest)}.")


def opening_paragraphs(rollout: Rollout) -> list[Paragraph]:
    dollars = dollars_sentence(rollout)
    if dollars and rollout.decision and rollout.decision.price_note:
        dollars = f"{dollars.removesuffix('.')}, at list prices."
    if dollars and rollout.decision and (estimated := rollout.decision.estimated_costs):
        dollars = f"{dollars} {estimated.sentence}"
    sentences = title(rollout), rollout.reason, rollout.advice, dollars, *unsent_sentences(rollout)
    return [Paragraph(one) for one in sentences if one]


def checklist_paragraphs(rollout: Rollout, *, folds: bool) -> list[Paragraph]:
    """If it `folds`, all that is met shares one line."""
    if not (items := rollout.checklist):
        return []
    heading = "What a keep needed" if rollout.state == "undecided" else "What a keep needs"
    if days := days_phrase(rollout.days_to_go):
        heading += f", with about {days} to go"
    shown = [one for one in items if not (folds and one.met)]
    widths = (
        max((len(one.label) for one in shown), default=0),
        max(len(days_phrase(one.days_to_go)) for one in items),
    )
    rows = [Paragraph(one.sentence, _bullet(one, *widths)) for one in shown]
    if met := [one.label.lower() for one in items if folds and one.met]:
        rows.append(Paragraph(", ".join(met).capitalize(), "[x] "))
    return [Paragraph(""), Paragraph(f"{heading}:"), *rows]


def _bullet(item: ChecklistItem, label_width: int, days_width: int) -> str:
    mark = "x" if item.met else "!" if item.needs_a_person else " "
    days = f"{days_phrase(item.days_to_go):>{days_width}}  " * bool(days_width)
    return f"[{mark}] {item.label:<{label_width}}  {days}"


def _figures(rollout: Rollout) -> tuple[str, Decision | None]:
    """The caption, and the figures that the lead is among."""
    lead, holdout = rollout.lead, rollout.holdout
    figures = holdout if holdout and lead and lead.figures == "holdout" else rollout
    if not (lead and (decision := figures.decision) and figures.checked_at):
        return "", rollout.decision
    stretch = "Its trial" if figures is rollout else "Since its keep"
    caption = f"{stretch}, up to {time_of(rollout, figures.checked_at)}"
    lately = {
        guardrail.measure: guardrail
        for one in figures.recent
        for guardrail in one.guardrails
        if (one.hours, guardrail.measure) == (lead.hours, lead.measure)
    }
    if lately:
        caption += f' ("{measure_named(lead.measure).label}" is of the last {lead.hours} hours)'
    guardrails = [lately.get(one.measure, one) for one in decision.guardrails]
    return f"{caption}:", decision.model_copy(update={"guardrails": guardrails})


def _calmest_first(decision: Decision, lead: Lead) -> list[str]:
    """The measures that can be left out."""
    concern = {
        one.measure: (one.status == "breached") * 2 + one.lacks_proof
        for one in reversed(decision.guardrails)
        if one.status != "notTracked"
    }
    for score in decision.scores:
        concern[score.measure] = (score.verdict == "worse") + (score is decision.deciding_score) * 3
    return sorted((one for one in concern if one != lead.measure), key=concern.__getitem__)


def _excess(decision: Decision, spare_lines: int) -> int:
    tracked = sum(one.status != "notTracked" for one in decision.guardrails)
    return max(1 + tracked + len(decision.scores) - _LEAST_ROWS - spare_lines, 0)


def _without(decision: Decision, measures: list[str]) -> Decision:
    guardrails = [one for one in decision.guardrails if one.measure not in measures]
    scores = [one for one in decision.scores if one.measure not in measures]
    return decision.model_copy(update={"guardrails": guardrails, "scores": scores})


def _height(paragraphs: Iterable[Paragraph]) -> int:
    return sum(filled(*one, SCREEN_COLUMNS).count("\n") + 1 for one in paragraphs)
