"""Plain lines: why a verdict is what it is, for someone who knows no statistics.

Each gives the arm's figure and then the reference's, and names neither. It has no range, no
dollars and no flag, because the console and the commands both show it.
"""

from collections.abc import Sequence

from response_feedback.analysis.guardrails import Guardrail
from response_feedback.analysis.measures import measure_named
from response_feedback.analysis.models import Compared, LeftOut, Shortage
from response_feedback.analysis.scores import ComparedScore
from response_feedback.analysis.wording import counted, percent, rounded

THUMBS_UNREAD = "Not all thumbs could be read, so the two cannot be judged."
SURE_BUT_SLIGHT = "The gap is real, but within the margin."


def after(opening: str, line: str) -> str:
    """Our lines begin with a word or a figure, and never with a name."""
    return f"{opening} {line[0].lower()}{line[1:]}"


def plain_percents(*rates: float) -> list[str]:
    """In whole numbers, unless that would hide a small rate, or a gap between two."""

    def written(rate: float, least_decimals: int) -> str:
        to_an_end = min(rate, 1 - rate)
        needed = 2 if to_an_end < 0.001 else 1 if rate < 0.1 or to_an_end < 0.01 else 0
        figure = percent(rate, max(needed, least_decimals)).removesuffix("%")
        return f"{float(figure):g}%"

    whole = [written(rate, 0) for rate in rates]
    return whole if len(set(whole)) == len(set(rates)) else [written(rate, 1) for rate in rates]


def shares_phrase(noun: str, words: str, *sides: tuple[float, int]) -> str:
    """Each side is a rate and its n. Any second is set against the first."""
    (its, n), *others = _written(sides)
    against = "".join(f", against {theirs} of {other_n:,}" for theirs, other_n in others)
    return f"{its} of {counted(n, noun)} {words}{against}"


def means_phrase(score: str, *sides: tuple[float, int]) -> str:
    (its, n), *others = _written(sides)
    against = "".join(f", against {theirs} for {other_n:,}" for theirs, other_n in others)
    return f"{counted(n, 'answer')} scored {its} on {score}{against}"


def _written(sides: Sequence[tuple[float, int]]) -> list[tuple[str, int]]:
    rates, sizes = zip(*sides, strict=True)
    return list(zip(plain_percents(*rates), sizes, strict=True))


def thumbs_phrase(arm: Compared, reference: Compared) -> str:
    if arm.down_rate is None or reference.down_rate is None:
        if not (arm.n or reference.n):
            return "Neither side has a thumb"
        its, theirs = (
            f"{side.n:,} from {counted(side.users, 'person')}" if side.n else "none"
            for side in (arm, reference)
        )
        return f"There are too few thumbs to compare: {its}, against {theirs}"
    sides = (arm.down_rate, arm.n), (reference.down_rate, reference.n)
    return shares_phrase("thumb", "were down", *sides)


def score_phrase(score: ComparedScore, name: str | None = None) -> str:
    arm, reference, name = score.of_candidate, score.of_control, name or score.id.text
    if arm.mean is None or reference.mean is None:
        return f"Too few answers have the score {name}: {arm.n:,} against {reference.n:,}"
    return means_phrase(name, (arm.mean, arm.n), (reference.mean, reference.n))


def guardrail_line(guardrail: Guardrail) -> str:
    """Of one that is breached, or that lacks proof."""
    measure, status = measure_named(guardrail.measure), guardrail.status
    name = f'the guardrail "{guardrail.label}"'
    if status == "oneSided":
        return f"Only one side records {name}, so the two cannot be compared."
    if ratio := guardrail.ratio:
        sureness = "" if status == "breached" else ", but this may be chance"
        return (
            f"Its {counted(ratio.of_candidate.n, 'answer')} {measure.words} "
            f"{rounded(ratio.value, 2).normalize():,f} times as "
            f"{'long' if ratio.unit == 'ms' else 'much'} on average as the other side's "
            f"{ratio.of_control.n:,}. The limit is {ratio.limit:g} times{sureness}."
        )
    arm, reference = guardrail.of_candidate, guardrail.of_control
    if status == "tooFew" or not (arm and reference):
        return f"There are too few answers or users to judge {name}."
    sides = (arm.rate, arm.n), (reference.rate, reference.n)
    figures = shares_phrase("answer", measure.words, *sides)
    if status == "breached":
        return f"{figures}."
    if status == "looksWorse":
        return f"{figures}. That looks worse than the margin allows, but may be chance."
    return f"{figures}. That is too few to rule out harm."


def within_the_margin_line(harm: float) -> str:
    """`harm` is how much worse the arm's figure is, which the verdict must not seem to deny."""
    return "The gap is within the margin." if harm > 0 else "Any harm is within the margin."


def too_wide_line(harm: float) -> str:
    return "That gap may be chance." if harm > 0 else "That is too few to rule out harm."


def left_out_line(arm: Compared, left_out: LeftOut) -> str:
    thumbs = arm.out_of or arm.n
    compared = thumbs - left_out.candidate
    return (
        f"{f'Only {compared:,}' if compared else 'None'} of its {counted(thumbs, 'thumb')} "
        "can be compared, as the two sides mostly did different work, or at different times."
    )


def unclear_thumbs_line(
    sides: Sequence[Compared], short: Shortage | None, left_out: LeftOut
) -> str:
    arm, reference = sides
    if short and short.of == "overlap":
        return left_out_line(arm, left_out)
    if arm.down_rate is None or reference.down_rate is None:
        return f"{thumbs_phrase(arm, reference)}."
    return f"{thumbs_phrase(arm, reference)}. {too_wide_line(arm.down_rate - reference.down_rate)}"
