"""Count the costs that an app only estimated, so that no dollars pass them off as measured."""

from collections.abc import Sequence

from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.totals import PRICED, SIDE_CALLS, UNPRICED
from response_feedback.analysis.models import EstimatedCosts
from response_feedback.analysis.savings import ArmSpend
from response_feedback.analysis.wording import counted


def estimates_in_report(engine: Engine) -> EstimatedCosts | None:
    """A rated answer's cost is shown even where the window's other answers were not read."""
    sums = "SELECT coalesce(sum(estimated), 0), coalesce(sum(cost_n), 0) FROM totals"
    ((answers, n),) = engine.rows(f"{sums} WHERE part IN ({PRICED}, {UNPRICED})")
    ((side_calls, side_calls_n),) = engine.rows(f"{sums} WHERE part = {SIDE_CALLS}")
    noun = "answer"
    if not answers:
        ((rated, rated_n),) = engine.rows(
            "SELECT count(cost_usd) FILTER (usage_estimated), count(cost_usd) FROM thumbs"
        )
        if rated:
            answers, n, noun = rated, rated_n, "rated answer"
    parts = [_share(answers, n, noun)] if answers else []
    if side_calls:
        parts.append(f"{_share(side_calls, side_calls_n, 'call')} outside any answer")
    if not parts:
        return None
    return EstimatedCosts(answers=answers, n=n, side_calls=side_calls, sentence=_sentence(*parts))


def estimates_among(spends: Sequence[ArmSpend]) -> EstimatedCosts | None:
    """For the arms that a saving rests on."""
    answers, n = sum(one.estimated for one in spends), sum(one.cost_n for one in spends)
    if not answers:
        return None
    return EstimatedCosts(answers=answers, n=n, sentence=_sentence(_share(answers, n, "answer")))


def _share(estimated: int, n: int, noun: str) -> str:
    return f"{estimated:,} of {counted(n, noun)}"


def _sentence(*shares: str) -> str:
    return f"The cost was estimated, not measured, for {' and for '.join(shares)}."
