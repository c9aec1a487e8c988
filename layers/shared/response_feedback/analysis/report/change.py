"""How a report's answers, spend and down rate compare with those of the window before."""

from math import inf

from response_feedback.analysis.load.earlier import EarlierTotals
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.models import Window
from response_feedback.analysis.report.models import CappedRate, FigureChange, FleetChange
from response_feedback.analysis.report.trend import overall
from response_feedback.analysis.statistics.intervals import Interval, mover
from response_feedback.analysis.sums.bill import Bill, bill_of

# What has no price is taken to have cost at most this many times the mean priced answer.
UNPRICED_AT_MOST = 10


def change_since(
    before: EarlierTotals, window: Window, loaded: Loaded, minimum_n: int
) -> FleetChange | None:
    answers = spend = down_rate = None
    if before.has_all_answers and (old := bill_of(before.engine)).answers:
        new = bill_of(loaded.engine)
        answers = _relative(old.answers, new.answers, old.answers, is_clear=True)
        spend = _of_spend(old, new)
    if before.has_all_thumbs and not loaded.completeness.thumbs.unread:
        down_rate = _of_rate(overall(before.engine, minimum_n), overall(loaded.engine, minimum_n))
    if not (answers or down_rate):
        return None
    return FleetChange(window=window, answers=answers, spend=spend, down_rate=down_rate)


def _relative(old: float, new: float, n: int, *, is_clear: bool) -> FigureChange:
    return FigureChange(before=old, n=n, value=round(new / old - 1, 4), is_clear=is_clear)


def _of_spend(old: Bill, new: Bill) -> FigureChange | None:
    if not old.total_usd or new.total_usd is None:
        return None
    lower = old if old.total_usd < new.total_usd else new
    is_clear = _most_unknown_usd(lower) <= abs(new.total_usd - old.total_usd)
    # Unknown costs could also make a small change a large one.
    is_clear &= all(_most_unknown_usd(one) <= (one.total_usd or 0) for one in (old, new))
    return _relative(old.total_usd, new.total_usd, old.answers, is_clear=is_clear)


def _most_unknown_usd(bill: Bill) -> float:
    if not (unpriced := bill.apart.unpriced_answers + bill.apart.unpriced_side_calls):
        return 0
    if not bill.priced_usd:
        return inf
    mean_usd = bill.priced_usd / (bill.answers - bill.apart.unpriced_answers)
    return unpriced * UNPRICED_AT_MOST * mean_usd


def _of_rate(old: CappedRate, new: CappedRate) -> FigureChange | None:
    if not ((first := _interval(old)) and (second := _interval(new))):
        return None
    # Users who rate in both windows make the two rates move together, so this is a little wide.
    gap = mover(second, first)
    is_clear = gap.low > 0 or gap.high < 0
    return FigureChange(before=first.value, n=old.n, value=round(gap.value, 4), is_clear=is_clear)


def _interval(rate: CappedRate) -> Interval | None:
    if rate.down_rate is None or rate.low is None or rate.high is None:
        return None
    return Interval(rate.down_rate, rate.low, rate.high)
