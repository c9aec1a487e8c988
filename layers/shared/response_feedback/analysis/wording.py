"""Findings and decisions in words. The route, the command, the page and the mail all show these."""

from collections.abc import Callable, Collection, Sequence

from response_feedback.analysis.decision.models import Decision
from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.models import (
    Compared,
    Difference,
    Finding,
    Saving,
    Shortage,
)

Quote = Callable[[str], str]  # Marks an arm's name, which comes from the table.

MOST_ARMS_NAMED = 50
_WORDS = {
    "turnClass": "turn class",
    "appVersion": "release",
    "agentSwitch": "agent switch",
    "callsSinceCompaction": "calls since compaction",
}
_REVERSED_BY = {
    "mix": "the two got different kinds of work",
    "heavyRaters": "a few people gave many of the thumbs",
}


def quoted(arm: str) -> str:
    return f'"{arm}"'


def printable(text: str) -> str:
    """A name from the table must not be able to start a line, or to steer a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def in_words(dimension: Dimension) -> str:
    return _WORDS.get(dimension, dimension)


def finding_sentence(finding: Finding, margin_points: float, quote: Quote = quoted) -> str:
    subject = f"{in_words(finding.dimension)} {quote(finding.arm)}"
    stands = {
        "worse": "is worse than",
        "better": "is better than",
        "noWorse": f"is no worse, within {margin_points:g} points, than",
        "unclear": "cannot yet be told from" if finding.difference else "cannot be compared with",
    }[finding.verdict]
    figures = figures_phrase(
        finding.of_arm, finding.of_reference, finding.difference, finding.within
    )
    parts = [f"{subject[0].upper()}{subject[1:]} {stands} {quote(finding.reference)}: {figures}."]
    if finding.reversed_by and finding.raw_difference:
        parts.append(
            f"The raw difference, {_points(finding.raw_difference.value)}, points the other way, "
            f"because {_REVERSED_BY[finding.reversed_by]}."
        )
    if finding.short:
        parts.append(shortage_sentence(finding.short, finding.within, quote, finding.thumbs_needed))
    if finding.saving:
        parts.append(
            saving_sentence(finding.saving, quote(finding.arm) if len(parts) > 1 else "It")
        )
    return " ".join(parts)


def decision_sentence(decision: Decision) -> str:
    candidate, control = quoted(decision.candidate), quoted(decision.control)
    margin, saving = f"the margin of {decision.margin_points:g} points", decision.saving
    keep = "is surely a little worse" if decision.slightly_worse else "is no worse"
    is_past = decision.difference and decision.difference.low * 100 > decision.margin_points
    reach = "by more than" if is_past else "perhaps by more than"
    why_wait = "It is too early" if decision.short else "Too few of the days were read"
    lead = {
        "keep": f"Keep {candidate}. It {keep} than {control}, within {margin}",
        "rollBack": f"Roll back {candidate}. It is worse than {control}, {reach} {margin}",
        "wait": f"Wait. {why_wait} to tell {candidate} from {control}",
    }[decision.decision]
    figures = figures_phrase(
        decision.of_candidate, decision.of_control, decision.difference, decision.within
    )
    parts = [f"{lead}: {figures}."]
    if decision.short:
        parts.append(shortage_sentence(decision.short, decision.within, quoted))
    if days := decision.days_needed:
        parts.append(f"At this pace, that takes about {days:,} more day{'s' * (days != 1)}.")
    elif decision.short and decision.difference:
        parts.append("At this pace, that takes over a year.")
    parts.append(
        saving_sentence(saving, candidate)
        if saving
        else "Too few costs are known to give a saving."
    )
    if saving and saving.per_month_if_all_usd:
        verb = "save" if saving.per_month_if_all_usd > 0 else "cost an extra"
        monthly = dollars(saving.per_month_if_all_usd)
        parts.append(f"With both arms' traffic, it would {verb} {monthly} a month.")
    return " ".join(parts)


def figures_phrase(
    ours: Compared, theirs: Compared, gap: Difference | None, within: Sequence[Dimension] = ()
) -> str:
    alike = f" for the same {_in_a_list(within)}" if within else ""
    if gap is None:
        return f"{_thumbs(ours)} against {_thumbs(theirs)}"
    return (
        f"{ours.down_rate:.1%} down (n={ours.n:,}) against {theirs.down_rate:.1%} (n={theirs.n:,})"
        f"{alike}, a difference of {_points(gap.value)} points "
        f"({_points(gap.low)} to {_points(gap.high)})"
    )


def shortage_sentence(
    short: Shortage, within: Sequence[Dimension], quote: Quote, needed: int | None = None
) -> str:
    if short.of == "overlap":
        return f"No two of their rated answers have the same {_in_a_list(within)}."
    if short.of == "people":
        return f"{quote(short.arm)} needs thumbs from more people."
    amount = f"about {needed:,} more thumb{'s' * (needed != 1)}" if needed else "more thumbs"
    return f"{quote(short.arm)} needs {amount}."


def saving_sentence(saving: Saving, subject: str) -> str:
    each = "an answer" if saving.basis == "allAnswers" else "a rated answer"
    if not saving.per_answer_usd:
        return f"{subject} costs the same for {each}."
    monthly = (
        "" if saving.per_month_usd is None else f", or {dollars(saving.per_month_usd)} a month"
    )
    verb = "saves" if saving.per_answer_usd > 0 else "costs an extra"
    return f"{subject} {verb} {_for_one_answer(saving.per_answer_usd)} {each}{monthly}."


def known_arms_sentence(dimension: Dimension, arms: Collection[str]) -> str:
    if not arms:
        return f"No rated answer in this window has a tracked {in_words(dimension)}."
    more = len(arms) - MOST_ARMS_NAMED
    named = ", ".join(sorted(arms)[:MOST_ARMS_NAMED]) + (f" and {more:,} more" if more > 0 else "")
    return f"Known in this window: {named}."


def listed(words: Sequence[str]) -> str:
    *first, last = words
    return f"{', '.join(first)} and {last}" if first else last


def dollars(usd: float) -> str:
    """Without its sign."""
    return f"${abs(usd):,.{0 if abs(usd) >= 100 else 2}f}"


def _for_one_answer(usd: float) -> str:
    """An answer can cost a fraction of a cent."""
    return f"${abs(usd):,.{6 if abs(usd) < 0.001 else 4}f}"


def _points(difference: float) -> str:
    return f"{difference * 100:+.1f}"


def _thumbs(side: Compared) -> str:
    people = "1 person" if side.users == 1 else f"{side.users:,} people"
    return f"{side.n:,} thumb{'s' * (side.n != 1)} from {people}" if side.n else "no thumbs"


def _in_a_list(dimensions: Sequence[Dimension]) -> str:
    return listed([in_words(name) for name in dimensions])
