"""What each arm's answers cost, in each of its strata."""

from collections import defaultdict
from datetime import UTC

from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import Arms
from response_feedback.analysis.load.loader import Loaded
from response_feedback.analysis.savings import ArmCosts, Spend, Spending

_OF_THUMBS = (
    "count(*), count(cost_usd), sum(cost_usd), min(answered_at), max(answered_at) FROM thumbs"
)
_OF_ANSWERS = "sum(answers), sum(cost_n), sum(cost_usd), min(first_at), max(last_at) FROM answers"


def strata_of(dimension: Dimension, arms: Arms) -> list[str]:
    return [arms.merged[name].name for name in declaration(dimension).within]


def arm_costs(loaded: Loaded, dimension: Dimension, minimum_n: int) -> ArmCosts:
    engine, traffic = loaded.engine, loaded.snapshot.traffic
    return ArmCosts(
        rated=_spending(engine, loaded.arms, dimension, _OF_THUMBS),
        every_answer=_spending(engine, traffic.arms, dimension, _OF_ANSWERS) if traffic else {},
        minimum_n=minimum_n,
    )


def _spending(engine: Engine, arms: Arms, dimension: Dimension, sums: str) -> Spending:
    column = arms.merged[dimension]
    names = {code: arm for arm, code in column.codes.items()}
    keys = ", ".join([column.name, *strata_of(dimension, arms)])
    spending: Spending = defaultdict(dict)
    for code, *stratum, answers, cost_n, cost_usd, first_at, last_at in engine.rows(
        f"SELECT {keys}, {sums} WHERE {column.name} IS NOT NULL GROUP BY ALL"
    ):
        times = first_at.replace(tzinfo=UTC), last_at.replace(tzinfo=UTC)
        spending[names[code]][tuple(stratum)] = Spend(answers, cost_n, cost_usd or 0, *times)
    return dict(spending)
