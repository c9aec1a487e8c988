"""The report in words. The route, the command, the page and the mail all show these."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.guardrail_wording import breach_sentences, doubt_sentences
from response_feedback.analysis.guardrails import breaches, rates_that_look_worse
from response_feedback.analysis.report.models import Finding
from response_feedback.analysis.score_wording import score_sentence
from response_feedback.analysis.wording import (
    Quote,
    figures_phrase,
    in_words,
    points,
    quoted,
    rolling_back_sentence,
    saving_sentence,
    shortage_sentence,
    within_the_margin,
)

_REVERSED_BY = {
    "mix": "the two got different kinds of work",
    "heavyRaters": "a few people gave many of the thumbs",
    "time": "the two got their traffic on different days",
}


def finding_sentence(
    finding: Finding, margin_points: float, quote: Quote = quoted, as_code: Quote = str
) -> str:
    """`as_code` marks a score's name, which needs no quotes."""
    subject = f"{in_words(finding.dimension)} {quote(finding.arm)}"
    subject, reference = subject[0].upper() + subject[1:], quote(finding.reference)
    stands = {
        "worse": "is worse than",
        "better": "is better than",
        "noWorse": f"is no worse, within {margin_points:g} points, than",
        "unclear": "cannot yet be told from" if finding.difference else "cannot be compared with",
    }[finding.verdict]
    lead = f"{subject} {stands} {reference}"
    if finding.slightly_worse:
        lead += f", {within_the_margin(margin_points)}"
    # The commonest score stands for the rest, unless one of those is worse.
    scores = [one for one in finding.scores if one.verdict == "worse"]
    scores = scores or [one for one in finding.scores if one.difference][:1]
    of_scores = [score_sentence(one, margin_points, as_code) for one in scores]
    parts = breach_sentences(finding.guardrails, subject, reference)
    if finding.worse_by_score or (scores and not (parts or finding.difference)):
        opening = lead if finding.worse_by_score else f"{subject} is set against {reference}"
        parts, of_scores = [f"{opening}.", *of_scores], []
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
    if finding.short:
        parts.append(shortage_sentence(finding.short, finding.within, quote, finding.thumbs_needed))
    if finding.saving:
        does_harm = finding.worse_by_score or breaches(finding.guardrails)
        say = rolling_back_sentence if does_harm else saving_sentence
        parts.append(say(finding.saving, quote(finding.arm) if len(parts) > 1 else "It"))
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
