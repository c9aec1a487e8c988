"""The phrases from which findings, decisions and drops make their sentences."""

from collections.abc import Callable, Collection, Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal

from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.measures import Measure
from response_feedback.analysis.models import Caution, Compared, Difference, Saving, Shortage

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
    candidate: Compared,
    control: Compared,
    gap: Difference | None,
    within: Sequence[Dimension],
    warnings: Iterable[Caution],
) -> str:
    alike = f" for the same {_in_a_list(within)}" if within else ""
    if gap is None or candidate.down_rate is None or control.down_rate is None:
        none = "no thumbs that could be read" if is_cut_short(warnings) else "no thumbs"
        return " against ".join(_thumbs(side) if side.n else none for side in (candidate, control))
    return (
        f"{percent(candidate.down_rate)} down (n={candidate.n:,}) against "
        f"{percent(control.down_rate)} (n={control.n:,}){alike}, {difference_phrase(gap)}"
    )


def is_cut_short(warnings: Iterable[Caution]) -> bool:
    return any(one.code == "cutShort" for one in warnings)


def level_phrase(measure: Measure, level: float, answers: str) -> str:
    if measure.is_mean:
        return f"{answers} have a mean {measure.words} of {percent(level)}"
    return f"{percent(level)} of {answers} {measure.words}"


def difference_phrase(gap: Difference) -> str:
    return f"a difference of {points(gap.value)} points ({points(gap.low)} to {points(gap.high)})"


def within_the_margin(margin_points: float) -> str:
    """Of an arm that is worse, in the report and the decision alike."""
    return f"but no worse than the margin of {margin_points:g} points allows"


def shortage_sentence(
    short: Shortage, within: Sequence[Dimension], quote: Quote, needed: int | None = None
) -> str:
    if short.of == "overlap":
        return f"They need more rated answers with the same {_in_a_list([*within, 'day'])}."
    if short.of == "people":
        return f"{quote(short.arm)} needs thumbs from more people."
    amount = f"about {needed:,} more thumb{'s' * (needed != 1)}" if needed else "more thumbs"
    return f"{quote(short.arm)} needs {amount}."


def saving_sentence(saving: Saving, subject: str, if_cheaper: str = "saves") -> str:
    each = "an answer" if saving.basis == "allAnswers" else "a rated answer"
    if saving.low == saving.high == 0:
        return f"{subject} costs the same for {each}."
    if not saving.is_clear:
        less, more = for_one_answer(saving.high), for_one_answer(saving.low)
        return f"{subject} is not clearly cheaper: {each} costs from {less} less to {more} more."
    monthly = f", or {dollars(saving.per_month_usd)} a month" if saving.per_month_usd else ""
    verb = if_cheaper if saving.per_answer_usd > 0 else "costs an extra"
    return f"{subject} {verb} {for_one_answer(saving.per_answer_usd)} {each}{monthly}."


def rolling_back_sentence(saving: Saving, arm: str) -> str:
    """Of an arm that does harm, whose dollars must not read as a reason to keep it."""
    return saving_sentence(saving, "Rolling back" if saving.low > 0 else arm, "will cost")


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
    return f"${rounded(abs(usd), 0 if abs(usd) >= 100 else 2):,}"


def for_one_answer(usd: float) -> str:
    """An answer can cost a fraction of a cent."""
    return f"${rounded(abs(usd), 6 if abs(usd) < 0.001 else 4):,}"


def points(difference: float) -> str:
    return f"{rounded(difference + 0.0, 3).scaleb(2):+}"  # Adding 0 turns -0.0 into 0.0.


def percent(rate: float, decimals: int = 1) -> str:
    return f"{rounded(rate, decimals + 2):%}"


def rounded(figure: float, decimals: int) -> Decimal:
    """As a browser rounds it: from its digits as they are written, with a half away from zero."""
    return Decimal(str(figure)).quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)


def _thumbs(side: Compared) -> str:
    people = "1 person" if side.users == 1 else f"{side.users:,} people"
    return f"{side.n:,} thumb{'s' * (side.n != 1)} from {people}"


def _in_a_list(dimensions: Sequence[Dimension]) -> str:
    return listed([in_words(name) for name in dimensions])
