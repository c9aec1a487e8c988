"""What an app's recent tokens would cost on another model, against what they did cost."""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from math import fsum
from typing import NamedTuple

from pydantic import Field

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.decision.decide import arms_of
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.savings import DAYS_IN_A_MONTH, DAYS_OF_PACE
from response_feedback.analysis.sql import literal
from response_feedback.analysis.wording import counted, dollars, for_one_answer, percent
from response_feedback.model import Output

COLUMNS_FOR_A_PRICE = {
    "plain": "input_tokens",
    "cache_read": "coalesce(cache_read_tokens, 0)",
    "cache_written": "coalesce(cache_write_tokens, 0)",
    "written": "output_tokens",
    "model_calls": "coalesce(calls, 1)",
}
_LENGTH = "(plain + cache_read + cache_written)"
# Every call has some input, so a count of 0 is one that nobody took.
_IS_KNOWN = f"coalesce(cost_usd IS NOT NULL AND written IS NOT NULL AND {_LENGTH} > 0, false)"
_IT_WILL_DIFFER = (
    "Another model will write more or less, and counts tokens differently, so only a rollout can "
    "tell what it saves."
)


class Tokens(NamedTuple):
    plain: float  # The input that was neither read from a cache nor written to one.
    cache_read: float
    cache_written: float
    written: float


class ListPrice(NamedTuple):
    model: str  # As the list names it.
    dearer_above: Sequence[int]  # A call with more input than one of these has other prices.
    usd_for: Callable[[Tokens], float]  # Of one call.


class Dollars(Output):
    per_answer_usd: float
    per_month_usd: float | None = Field(
        description="For 30 days of such answers. Null with less than a day of them."
    )


class CandidateCost(Output):
    model: str = Field(description="As the price list names it.")
    n: int = Field(
        description="The last 7 days' answers whose tokens and cost are known. Both figures are "
        "of these. In a window of millions, they are a sample."
    )
    left_out: int = Field(description="The other answers that were read from that time.")
    actual: Dollars | None = Field(description="What they did cost. Null if n is 0.")
    at_list_prices: Dollars | None = Field(description="What their tokens would cost on it.")
    sentence: str


class _Tier(NamedTuple):
    """Answers whose calls all have the same prices, so that their mean can stand for them."""

    n: int
    cost_usd: float
    several_models: int
    estimated: int
    mean: Tokens


class _Recent(NamedTuple):
    tiers: list[_Tier]
    days: float
    unknown: int
    of_unknown_length: int  # Their calls are stored as one sum, which is above a tier's start.


def candidate_cost(price: ListPrice, question: DecisionQuestion, loaded: Loaded) -> CandidateCost:
    """The question must read `COLUMNS_FOR_A_PRICE`."""
    read, sampled_share = loaded.completeness.answers, loaded.answers.sampled_share
    recent = _Recent([], 0, 0, 0)
    if read.until:
        recent = _recent(price, _rows(question, loaded), loaded, read.until)
    n = sum(one.n for one in recent.tiers)

    def in_dollars(usd: float) -> Dollars:
        monthly = None
        if recent.days >= 1:  # A few hours can be a night's, or the day's busiest.
            monthly = round(usd / (sampled_share or 1) / recent.days * DAYS_IN_A_MONTH, 6)
        return Dollars(per_answer_usd=round(usd / n, 10), per_month_usd=monthly)

    actual = listed = None
    if n:
        actual = in_dollars(fsum(one.cost_usd for one in recent.tiers))
        listed = in_dollars(fsum(one.n * price.usd_for(one.mean) for one in recent.tiers))
        words = [*_figures(price.model, actual, listed), *_basis(n, recent, sampled_share)]
    else:
        words = [f"We cannot say what its tokens would cost on {price.model}."]
        if not (read.unread or recent.unknown or recent.of_unknown_length):
            words.append(f"No answer from the last {DAYS_OF_PACE} days was found.")
    words += [*_left_out(recent, price), *filter(None, [read.unread]), *[_IT_WILL_DIFFER] * bool(n)]
    return CandidateCost(
        model=price.model,
        n=n,
        left_out=recent.unknown + recent.of_unknown_length,
        actual=actual,
        at_list_prices=listed,
        sentence=" ".join(words),
    )


def _rows(question: DecisionQuestion, loaded: Loaded) -> str:
    """Of a split that we follow, only control's answers would move to the candidate."""
    column, (_, control) = loaded.arms.columns[question.dimension], arms_of(question, loaded)
    where = column.holds(control) if control in column.codes else "true"
    return f"(FROM {loaded.answers.of()} WHERE is_whole AND {where})"


def _recent(price: ListPrice, rows: str, loaded: Loaded, until: datetime) -> _Recent:
    ((first,),) = loaded.engine.rows(f"SELECT min(answered_at) FROM {rows} WHERE {_IS_KNOWN}")
    since = until - DAYS_OF_PACE * DAY
    since = max(since, first.replace(tzinfo=UTC)) if first else since
    tier = " + ".join(["0", *(f"({_LENGTH} > {length})::int" for length in price.dearer_above)])
    found = loaded.engine.rows(f"""
        SELECT {_IS_KNOWN}, {tier} > 0 AND model_calls > 1, {tier}, count(*), fsum(cost_usd),
            count(*) FILTER (several_models), count(*) FILTER (usage_estimated),
            {", ".join(f"avg({one})" for one in Tokens._fields)}
        FROM {rows} WHERE answered_at >= {literal(since)} GROUP BY ALL""")
    tiers, unknown, of_unknown_length = [], 0, 0
    for is_known, is_a_long_sum, _, n, cost_usd, several_models, estimated, *mean in found:
        if not is_known:
            unknown += n
        elif is_a_long_sum:
            of_unknown_length += n
        else:
            tiers.append(_Tier(n, cost_usd, several_models, estimated, Tokens(*mean)))
    return _Recent(tiers, (until - since) / DAY, unknown, of_unknown_length)


def _figures(model: str, actual: Dollars, listed: Dollars) -> Iterator[str]:
    yield (
        f"On {model}, at list prices, its recent tokens would cost "
        f"{for_one_answer(listed.per_answer_usd)} an answer, against the "
        f"{for_one_answer(actual.per_answer_usd)} that those answers did cost."
    )
    if listed.per_month_usd is None or actual.per_month_usd is None:
        yield "Less than a day of answers is too little to give a month's cost."
    else:
        would, did = (_monthly(usd) for usd in (listed.per_month_usd, actual.per_month_usd))
        yield f"They would cost {would} a month at today's traffic, against {did}."


def _monthly(usd: float) -> str:
    return for_one_answer(usd) if usd < 0.01 else dollars(usd)


def _basis(n: int, recent: _Recent, sampled_share: float | None) -> Iterator[str]:
    over = f" over {counted(round(recent.days), 'day')}" * (recent.days >= 1)
    sample = f", in a sample of {percent(sampled_share)}" if sampled_share else ""
    yield f"That is from {counted(n, 'answer')}{over}{sample}."
    if estimated := sum(one.estimated for one in recent.tiers):
        yield f"For {estimated:,} of them, the tokens and the cost were estimated, not measured."
    if any(one.mean.cache_read for one in recent.tiers):
        yield "It takes the same tokens to come from a cache."
    if several := sum(one.several_models for one in recent.tiers):
        yield f"For {counted(several, 'answer')} by several models, it moves every model's tokens."


def _left_out(recent: _Recent, price: ListPrice) -> Iterator[str]:
    if recent.unknown:
        answers = counted(recent.unknown, "answer")
        yield f"It leaves out {answers} whose tokens or cost are not tracked."
    if recent.of_unknown_length:
        answers = counted(recent.of_unknown_length, "answer")
        yield (
            f"It leaves out {answers} whose calls add up to over "
            f"{price.dearer_above[0]:,} tokens, because this price depends on each call's length."
        )
