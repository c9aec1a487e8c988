"""Count two arms by day or by hour, and add the periods that follow to their strata."""

from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.statistics.periods import (
    Slot,
    period_starts,
    ran_together,
)
from response_feedback.analysis.sums.pairs import Pair

DAY, HOUR = "answer_day", "answer_hour"


def slots_of(engine: Engine, pair: Pair, slot: str = DAY, table: str = "thumbs") -> list[Slot]:
    kinds = f"count(DISTINCT hash({', '.join(pair.within)}))" if pair.within else "1"
    rows = engine.rows(f"""
        SELECT {slot}, sum(if({pair.arm}, 1, 0)), sum(if({pair.reference}, 1, 0)), {kinds}
        FROM {table} WHERE {pair.where} AND ({pair.arm} OR {pair.reference})
        GROUP BY 1 ORDER BY 1""")
    return [Slot(*row) for row in rows]


def in_periods(pair: Pair, slots: list[Slot], slot: str = DAY) -> Pair:
    starts = period_starts(slots)
    if all(at == start for at, start in starts.items()):
        return pair._replace(within=[*pair.within, slot])
    listed = [starts.get(at, at) for at in range(min(starts), max(starts) + 1)]
    return pair._replace(within=[*pair.within, f"{listed}[{slot} + {1 - min(starts)}]"])


def is_before_after(dimension: Dimension, slots: list[Slot]) -> bool:
    """Whether two arms that both have thumbs must be compared across time."""
    has_both = any(slot.arm for slot in slots) and any(slot.reference for slot in slots)
    return has_both and (dimension == "period" or not ran_together(slots))
