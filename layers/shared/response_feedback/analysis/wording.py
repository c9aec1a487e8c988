"""The phrases from which findings, decisions and drops make their sentences."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date, datetime, time
from decimal import ROUND_HALF_UP, Decimal

from response_feedback.analysis.dimensions import MARKED_ARM, PERIOD, STAGE, Dimension, declaration
from response_feedback.analysis.measures import Measure
from response_feedback.analysis.models import Caution, Compared, Difference, Saving, Shortage

Quote = Callable[[str], str]  # Marks an arm's name, which comes from the table.

MOST_ARMS_NAMED = 50
IF_ALL = "a month if it took all the traffic"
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


def side_name(
    dimension: Dimension, arm: str, names: Mapping[str, str], split_at: datetime | None
) -> str:
    """An arm as a decision's sentences have it. `names` are what a rollout's sides were given."""
    if dimension == MARKED_ARM.name and arm not in names:
        return "the candidate" if arm == "candidate" else arm
    if dimension == PERIOD and split_at:
        sides = {"after": f"the change of {moment_phrase(split_at)}", "before": "the time before"}
        return sides.get(arm, quoted(arm))
    return quoted(names.get(arm, arm))


def opening(phrase: str) -> str:
    """To start a sentence. A name keeps its case, as it is inside quotes."""
    return phrase[:1].upper() + phrase[1:]


def figures_phrase(
    candidate: Compared,
    control: Compared,
    gap: Difference | None,
    within: Sequence[Dimension],
    warnings: Iterable[Caution],
) -> str:
    if gap is None or candidate.down_rate is None or control.down_rate is None:
        is_unread = is_cut_short(warnings)
        if not (candidate.n or control.n):
            return "no thumb could be read" if is_unread else "neither side has a thumb"
        none = "no thumbs that could be read" if is_unread else "no thumbs"
        return " against ".join(_thumbs(side) if side.n else none for side in (candidate, control))
    alike = f" for the same {listed(kinds)}" if (kinds := _kinds_of_work(within)) else ""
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


def points_phrase(margin_points: float) -> str:
    return f"{margin_points:g} {'point' if margin_points == 1 else 'points'}"


def margin_phrase(margin_points: float) -> str:
    return f"the margin of {points_phrase(margin_points)}"


def within_the_margin(margin_points: float) -> str:
    """Of an arm that is worse, in the report and the decision alike."""
    return f"but no worse than {margin_phrase(margin_points)} allows"


def shortage_sentence(
    short: Shortage, within: Sequence[Dimension], quote: Quote, needed: int | None = None
) -> str:
    if short.of == "overlap":
        alike = listed([*_kinds_of_work(within), "day"])
        return f"They need more rated answers with the same {alike}."
    return f"{opening(quote(short.arm))} needs {lack_phrase(short, needed)}."


def lack_phrase(short: Shortage, needed: int | None) -> str:
    if short.of == "people":
        return "thumbs from more people"
    return f"about {counted(needed, 'more thumb')}" if needed else "more thumbs"


def saving_sentence(saving: Saving, subject: str, if_cheaper: str = "saves") -> str:
    each, subject = _each_answer(saving), opening(subject)
    if saving.low == saving.high == 0:
        return f"{subject} costs the same for {each}."
    if not saving.is_clear:
        less, more = for_one_answer(saving.high), for_one_answer(saving.low)
        return f"{subject} is not clearly cheaper: {each} costs from {less} less to {more} more."
    monthly = (
        f", or {_a_month(saving.per_month_usd, saving.pace_until)}" if saving.per_month_usd else ""
    )
    verb = if_cheaper if saving.per_answer_usd > 0 else "costs an extra"
    return f"{subject} {verb} {for_one_answer(saving.per_answer_usd)} {each}{monthly}."


def going_back_sentence(saving: Saving, arm: str, going_back: str = "Rolling back") -> str:
    """Of an arm that does harm, whose dollars must not read as a reason to keep it."""
    return saving_sentence(saving, going_back if saving.low > 0 else arm, "would cost")


def with_all_traffic(saving: Saving) -> float | None:
    """None also for an arm that has all the traffic already, so that nothing is said twice."""
    if_all = saving.per_month_if_all_usd
    return if_all if if_all and if_all != saving.per_month_usd else None


def if_all_phrase(saving: Saving) -> str:
    """Its size with all the traffic, or for one answer if that is not known."""
    if if_all := saving.per_month_if_all_usd:
        return f"{dollars(if_all)} {IF_ALL}"
    return f"{for_one_answer(saving.per_answer_usd)} an answer"


def dollar_line(saving: Saving | None, *, does_harm: bool) -> str:
    """A row's dollars, or nothing if they are not clear."""
    if not (saving and saving.is_clear):
        return ""
    amounts = [_a_month(saving.per_month_usd, saving.pace_until)] if saving.per_month_usd else []
    if not does_harm and (if_all := with_all_traffic(saving)):
        amounts.append(f"{dollars(if_all)} {IF_ALL}")
    each = f"{for_one_answer(saving.per_answer_usd)} {_each_answer(saving)}"
    if_cheaper = "Going back would cost" if does_harm else "It saves"
    verb = if_cheaper if saving.per_answer_usd > 0 else "It costs an extra"
    return f"{verb} {', or '.join(amounts) or each}."


def known_arms_sentence(dimension: Dimension, arms: Collection[str]) -> str:
    if not arms:
        return f"No rated answer in this window has a tracked {in_words(dimension)}."
    more = len(arms) - MOST_ARMS_NAMED
    named = ", ".join(sorted(arms)[:MOST_ARMS_NAMED]) + (f" and {more:,} more" if more > 0 else "")
    return f"Known in this window: {named}."


def moment_phrase(moment: datetime) -> str:
    """Such as "Dec 15", or "Dec 15 at 09:30"."""
    day = f"{moment:%b} {moment.day}"
    return day if moment.time() == time.min else f"{day} at {moment:%H:%M}"


def counted(count: float, noun: str) -> str:
    """Such as "1 hour", "1,200 more thumbs" and "2 people". The noun is given in the singular."""
    figure = f"{rounded(count, 1):,}".removesuffix(".0")
    return f"{figure} {noun if figure == '1' else plural(noun)}"


def plural(noun: str) -> str:
    return noun.replace("person", "people") if noun.endswith("person") else f"{noun}s"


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
    return f"{counted(side.n, 'thumb')} from {counted(side.users, 'person')}"


def _each_answer(saving: Saving) -> str:
    return "an answer" if saving.basis == "allAnswers" else "a rated answer"


def _a_month(usd: float, until: date | None) -> str:
    share = f"its share up to {until}" if until else "today's share"
    return f"{dollars(usd)} a month at {share}"


def _kinds_of_work(dimensions: Sequence[Dimension]) -> list[str]:
    """A rollout's stage is held equal too, but is no kind of work."""
    return [in_words(name) for name in dimensions if name != STAGE.name]
