"""The report in words. The route, the command, the page and the mail all show these."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.guardrail_wording import (
    breach_sentences,
    doubt_sentences,
    said_once,
)
from response_feedback.analysis.guardrails import rates_that_look_worse
from response_feedback.analysis.report.models import Finding
from response_feedback.analysis.report.summary import (
    Voice,
    for_a_shortage,
    is_after_a_split,
    saving_to_show,
)
from response_feedback.analysis.score_wording import score_sentence
from response_feedback.analysis.wording import (
    figures_phrase,
    going_back_sentence,
    in_words,
    opening,
    points,
    points_phrase,
    quoted,
    saving_sentence,
    shortage_sentence,
    within_the_margin,
)

_REVERSED_BY = {
    "mix": "the two got different kinds of work",
    "heavyRaters": "a few people gave many of the thumbs",
    "time": "the two got their traffic on different days",
}


def finding_sentence(finding: Finding, margin_points: float, voice: Voice) -> str:
    quote, as_code = voice.quote, voice.as_code
    subject = opening(f"{in_words(finding.dimension)} {quote(finding.arm)}")
    reference, within = quote(finding.reference), f"within {points_phrase(margin_points)}"
    stands = {
        "worse": "is worse than",
        "better": "is better than",
        "noWorse": f"is no worse, {within}, than",
        "unclear": "cannot yet be told from" if finding.difference else "cannot be compared with",
    }[finding.verdict]
    lead = f"{subject} {stands} {reference}"
    if is_after_a_split(finding):
        subject, reference = f"The time after {voice.split}", "the time before"
        judged = "were scored" if finding.worse_by_score else "were rated"
        before = "those before" if finding.verdict == "unclear" else "before"
        lead = f"Answers after {voice.split} {stands.replace('is ', f'{judged} ', 1)} {before}"
    if finding.slightly_worse:
        lead += f", {within_the_margin(margin_points)}"
    # The commonest score stands for the rest, unless one of those is worse.
    scores = [one for one in finding.scores if one.verdict == "worse"]
    scores = scores or [one for one in finding.scores if one.difference][:1]
    of_scores = [score_sentence(one, margin_points, as_code) for one in scores]
    parts = said_once(breach_sentences(finding.guardrails, subject, reference), finding.warnings)
    if finding.worse_by_score or (scores and not (parts or finding.difference)):
        first = lead if finding.worse_by_score else f"{subject} is set against {reference}"
        parts, of_scores = [f"{first}.", *of_scores], []
    if parts:
        lead = "By the thumbs"
    figures = figures_phrase(
        finding.of_arm, finding.of_reference, finding.difference, finding.within, finding.warnings
    )
    # A breach needs no thumb, and "no thumbs" would be untrue of those that could not be read.
    if finding.of_arm.n or finding.of_reference.n or not parts:
        parts.append(f"{lead}: {figures}.")
    parts += of_scores
    parts += doubt_sentences(rates_that_look_worse(finding.guardrails), reference)
    parts += [warning.sentence for warning in finding.warnings]
    is_unread = any(one.status == "notRead" for one in finding.guardrails)
    if is_unread and finding.verdict in ("better", "noWorse"):
        parts.append("That is by thumbs alone, as not every answer could be read.")
    if finding.reversed_by and finding.raw_difference:
        parts.append(
            f"The raw difference, {points(finding.raw_difference.value)}, points the other way, "
            f"because {_REVERSED_BY[finding.reversed_by]}."
        )
    if (short := finding.short) and finding.ended:
        parts.append(for_a_shortage(finding, short, voice))
    elif short:
        parts.append(shortage_sentence(short, finding.within, quote, finding.thumbs_needed))
    if saving := saving_to_show(finding):
        arm = quote(finding.arm) if len(parts) > 1 else "It"
        arm = subject if is_after_a_split(finding) else arm
        if finding.does_harm:
            parts.append(going_back_sentence(saving, arm, f"Going back to {reference}"))
        else:
            parts.append(saving_sentence(saving, arm))
    return " ".join(parts)


def baseline_notes(removed: Iterable[tuple[Dimension, str]]) -> Iterator[str]:
    for name, key in dict.fromkeys(removed):
        yield (
            f"The filters leave out the baseline, {in_words(name)} {quoted(key)}, "
            "so the usual reference is used."
        )


def split_notes(split_at: datetime | None, window: Span, *, is_unread: bool) -> Iterator[str]:
    """These are for a split that does not have thumbs on both sides."""
    if not split_at:
        return
    split = f"The split, {split_at:%Y-%m-%d %H:%M},"
    if window.start < split_at <= window.end and is_unread:
        yield f"{split} is not compared, because the thumbs on both sides could not be read."
    elif window.start < split_at <= window.end:
        yield f"{split} has rated answers on at most one side, so there is nothing to compare."
    else:
        start, end = (f"{one.astimezone(split_at.tzinfo):%Y-%m-%d %H:%M}" for one in window[:2])
        yield f"{split} is outside this window, {start} to {end}. Move the split, or the window."


def time_notes(unfinished: Sequence[Dimension]) -> Iterator[str]:
    if unfinished:
        yield (
            f"Time ran out, so findings are missing for {', '.join(map(in_words, unfinished))}. "
            "Ask for fewer days, or use `response-feedback report`."
        )
