"""All that a window's answers and other calls are known to have cost."""

from typing import NamedTuple

from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.totals import PRICED, SIDE_CALLS, UNDATED, UNPRICED
from response_feedback.analysis.models import SpendApart
from response_feedback.analysis.savings import exact_usd


class Bill(NamedTuple):
    answers: int
    priced_usd: float | None  # Of the answers whose whole cost is known.
    apart: SpendApart

    @property
    def total_usd(self) -> float | None:
        parts = self.priced_usd, self.apart.side_calls_usd, self.apart.unpriced_answers_usd
        total = round(sum(part or 0 for part in parts), 6)
        return None if None in parts and not total else total


def bill_of(engine: Engine) -> Bill:
    query = "SELECT part, sum(answers), sum(calls), sum(cost_n), sum(cost_usd) FROM totals"
    found = {part: sums for part, *sums in engine.rows(f"{query} GROUP BY part")}
    nothing = [0, 0, 0, None]
    priced, _, _, priced_usd = found.get(PRICED, nothing)
    side_calls, _, priced_side_calls, side_calls_usd = found.get(SIDE_CALLS, nothing)
    unpriced, _, _, unpriced_usd = found.get(UNPRICED, nothing)
    _, undated, _, undated_usd = found.get(UNDATED, nothing)
    apart = SpendApart(
        side_calls=side_calls,
        side_calls_usd=known_sum(side_calls_usd, parts=side_calls),
        unpriced_side_calls=side_calls - priced_side_calls,
        unpriced_answers=unpriced,
        unpriced_answers_usd=known_sum(unpriced_usd, parts=unpriced),
        undated_calls=undated,
        undated_calls_usd=known_sum(undated_usd, parts=undated),
    )
    return Bill(priced + unpriced, known_sum(priced_usd, parts=priced + unpriced), apart)


def known_sum(usd: float | None, *, parts: int) -> float | None:
    """Nothing costs 0, but something of which no part is known does not."""
    return None if parts and usd is None else round(exact_usd(usd or 0.0), 6)
