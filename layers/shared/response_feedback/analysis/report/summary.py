"""What a finding's row says: its plain line, the measure that it is about, and what to do."""

from datetime import datetime
from typing import NamedTuple

from response_feedback.analysis.dimensions import PERIOD, declaration
from response_feedback.analysis.guardrails import (
    Guardrail,
    gravest_breach,
    gravest_doubt,
    rates_that_look_worse,
)
from response_feedback.analysis.measures import DOWN
from response_feedback.analysis.models import Saving, Shortage
from response_feedback.analysis.plain_lines import (
    SURE_BUT_SLIGHT,
    THUMBS_UNREAD,
    after,
    guardrail_line,
    score_phrase,
    thumbs_phrase,
    unclear_thumbs_line,
    within_the_margin_line,
)
from response_feedback.analysis.report.models import Finding
from response_feedback.analysis.scores import ComparedScore
from response_feedback.analysis.wording import (
    Quote,
    is_cut_short,
    lack_phrase,
    moment_phrase,
    quoted,
)
from response_feedback.answers.facts import Reference


class Voice(NamedTuple):
    """How a finding's sentences write what they name."""

    split_at: datetime | None = None  # In the report's zone.
    quote: Quote = quoted
    as_code: Quote = str  # Marks a score's name, which needs no quotes.

    @property
    def split(self) -> str:
        return moment_phrase(self.split_at) if self.split_at else "the split"


def does_harm(finding: Finding) -> bool:
    has_worse_score = any(one.is_vouched_worse for one in finding.scores)
    return finding.verdict == "worse" or has_worse_score or bool(_leading_guardrail(finding))


def saving_to_show(finding: Finding) -> Saving | None:
    """A harmful arm that has ended has been gone back on already."""
    return None if finding.arm in finding.ended and finding.does_harm else finding.saving


def lead_measure(finding: Finding) -> str:
    lead = _leading_guardrail(finding) or _deciding_score(finding)
    return lead.measure if lead else DOWN.name


def plain_line(finding: Finding, voice: Voice) -> str:
    if guardrail := _leading_guardrail(finding):
        return _after_the_split(finding, voice, guardrail_line(guardrail))
    if score := _deciding_score(finding):
        figures = score_phrase(score, voice.as_code(score.id.text))
        return _after_the_split(finding, voice, f"{figures}.")
    sides = finding.of_arm, finding.of_reference
    if finding.verdict == "unclear" and is_cut_short(finding.warnings):
        return THUMBS_UNREAD
    if finding.verdict == "unclear" or not finding.difference:
        line = unclear_thumbs_line(sides, finding.short, finding.left_out)
        return _after_the_split(finding, voice, line) if finding.difference else line
    figures = thumbs_phrase(*sides)
    if is_after_a_split(finding):
        rated = {"noWorse": "no worse"}.get(finding.verdict, finding.verdict)
        figures = f"Answers after {voice.split} were rated {rated} than before: {figures}"
    weighed = SURE_BUT_SLIGHT if finding.slightly_worse else ""
    if finding.verdict == "noWorse":
        weighed = within_the_margin_line(finding.difference.value)
    if finding.verdict != "worse" and _is_partly_unread(finding):
        weighed = f"{weighed.removesuffix('.')}, but not" if weighed else "Not"
        weighed += " everything could be read."
    return f"{figures}. {weighed}".strip()


def advice(finding: Finding, voice: Voice) -> str:
    if finding.dimension == PERIOD and not is_after_a_split(finding):
        return 'Make "before" the baseline, to see whether the change did harm.'
    if finding.verdict == "worse":
        return _for_harm(finding, voice)
    if guardrail := _leading_guardrail(finding):
        return (
            f'Keep an eye on the guardrail "{guardrail.label}", and rely on this only if it holds.'
        )
    if worse := [one for one in finding.scores if one.verdict == "worse"]:
        return f"Find out why the score {voice.as_code(worse[0].id.text)} is worse."
    if _is_partly_unread(finding) and (is_cut_short(finding.warnings) or not finding.short):
        return "Do not rely on this until everything can be read."
    if finding.short:
        return for_a_shortage(finding, finding.short, voice)
    declared, saving = declaration(finding.dimension), finding.saving
    can_be_tried = declared.is_chosen and declared.reference is not Reference.PREDECESSOR
    if can_be_tried and not finding.ended:
        if saving and saving.low > 0:
            return "Give it more of the traffic, once a rollout has confirmed this."
        if finding.verdict == "better":
            return "Try it on more of the traffic, with a rollout."
    return "Nothing needs doing."


def for_a_shortage(finding: Finding, short: Shortage, voice: Voice) -> str:
    """An arm that gets no more answers is never asked for more thumbs."""
    lack = lack_phrase(short, finding.thumbs_needed)
    if short.of == "overlap":
        return "Give both the same kind of work at the same time, as a rollout does."
    if finding.dimension == PERIOD:
        if short.arm in finding.ended:
            return f"Start the window earlier, to take in more days before {voice.split}."
        return f"Take in more days after {voice.split}: it needs {lack}."
    if short.arm in finding.ended:
        return (
            f"{voice.quote(short.arm)} has stopped getting answers, so only a window that "
            "starts earlier can help."
        )
    return f"Take in more days: {voice.quote(short.arm)} needs {lack}."


def _for_harm(finding: Finding, voice: Voice) -> str:
    reference, saving = voice.quote(finding.reference), finding.saving
    if is_after_a_split(finding):
        return f"Find what changed around {voice.split}, and fix it or undo it."
    if not declaration(finding.dimension).is_chosen:
        return "Read its bad answers, to find what goes wrong in them."
    if finding.arm in finding.ended:
        return "It has stopped getting answers, so check that what took its place is better."
    if finding.slightly_worse and saving and saving.low > 0:
        return f"Weigh that small loss against what going back to {reference} would cost."
    return f"Fix it, or go back to {reference}."


def _leading_guardrail(finding: Finding) -> Guardrail | None:
    looking_worse = rates_that_look_worse(finding.guardrails) * (finding.verdict == "unclear")
    return gravest_breach(finding.guardrails) or gravest_doubt(looking_worse)


def _deciding_score(finding: Finding) -> ComparedScore | None:
    vouched = [one for one in finding.scores if finding.worse_by_score and one.is_vouched_worse]
    return max(vouched, key=lambda one: one.least_harm, default=None)


def _is_partly_unread(finding: Finding) -> bool:
    has_unread_answers = any(one.status == "notRead" for one in finding.guardrails)
    return has_unread_answers or is_cut_short(finding.warnings)


def is_after_a_split(finding: Finding) -> bool:
    return (finding.dimension, finding.arm) == (PERIOD, "after")


def _after_the_split(finding: Finding, voice: Voice, line: str) -> str:
    if finding.dimension != PERIOD:
        return line
    return after(f"{finding.arm.capitalize()} {voice.split},", line)
