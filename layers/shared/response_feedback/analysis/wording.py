"""The phrases from which findings, decisions and drops make their sentences."""

from collections.abc import Callable, Collection, Sequence

from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.models import Compared, Difference, Saving, Shortage

Quote = Callable[[str], str]  # Marks an arm's name, which comes from the table.

MOST_ARMS_NAMED = 50
LIST_PRICES = (
    "Some or all of these dollars are list prices, worked out from token counts. "
    "Your bill can differ."
)


def quoted(arm: str) -> str:
    return f'"{arm}"'


def printable(text: str) -> str:
    """A name from the table must not be able to start a line, or to steer a terminal."""
    return "".join(letter if letter.isprintable() else "?" for letter in text)


def in_words(dimension: Dimension) -> str:
    return declaration(dimension).in_words or dimension


def figures_phrase(
    ours: Compared, theirs: Compared, gap: Difference | None, within: Sequence[Dimension] = ()
) -> str:
    alike = f" for the same {_in_a_list(within)}" if within else ""
    if gap is None:
        return f"{_thumbs(ours)} against {_thumbs(theirs)}"
    return (
        f"{ours.down_rate:.1%} down (n={ours.n:,}) against {theirs.down_rate:.1%} (n={theirs.n:,})"
        f"{alike}, a difference of {points(gap.value)} points "
        f"({points(gap.low)} to {points(gap.high)})"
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


def points(difference: float) -> str:
    return f"{difference * 100:+.1f}"


def _thumbs(side: Compared) -> str:
    people = "1 person" if side.users == 1 else f"{side.users:,} people"
    return f"{side.n:,} thumb{'s' * (side.n != 1)} from {people}" if side.n else "no thumbs"


def _in_a_list(dimensions: Sequence[Dimension]) -> str:
    return listed([in_words(name) for name in dimensions])
