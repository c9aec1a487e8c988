"""The thumbs of each arm: their rate, reasons, cost and scores."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import ArmColumn
from response_feedback.analysis.statistics.intervals import Share
from response_feedback.analysis.sums.shares import shared_influences, shares, thumbs_by_user
from response_feedback.answers.stored_maps import scores_in
from response_feedback.thumbs.thumb import Reason

# Costs are added as whole units, so that a mean does not depend on the order of the sum.
UNITS_PER_USD = 1e10


@dataclass
class Group:
    rate: Share
    reasons: Counter[Reason | None] = field(default_factory=Counter)  # Of the downs.
    cost_n: int = 0
    cost_units: float = 0
    scores: list[Mapping[str, float]] = field(default_factory=list)  # Of each judged thumb.

    @property
    def mean_cost_usd(self) -> float | None:
        return self.cost_units / self.cost_n / UNITS_PER_USD if self.cost_n else None


class Groups:
    """Of every arm that has a thumb."""

    def __init__(self, engine: Engine, columns: Collection[str], made: Mapping[str, str]) -> None:
        """`made` has the names of further columns of arms, and their SQL."""
        self._engine = engine
        rows = (
            f"(SELECT *, {', '.join(f'{sql} AS {name}' for name, sql in made.items())} FROM thumbs)"
        )
        columns = [*columns, *made]
        by_user = (thumbs_by_user(column, rows=rows) for column in columns)
        engine.table("by_arm", " UNION ALL ".join(by_user))
        self._rates = shares(engine, "FROM by_arm")
        self._groups = {code: Group(rate) for code, rate in self._rates.items()}
        for code, reason, scores, n, down, cost_n, units in engine.rows(_details(rows, columns)):
            group = self._groups[code]
            group.reasons[reason] += down
            group.cost_n += cost_n
            group.cost_units += units or 0
            if scores is not None:
                group.scores += [scores_in(scores)] * n

    def of(self, column: ArmColumn) -> dict[str, Group]:
        found = self._groups
        return {arm: found[code] for arm, code in column.codes.items() if code in found}

    def shared_influences(self, codes: Iterable[tuple[int, int]]) -> dict[tuple[int, int], float]:
        return shared_influences(self._engine, "by_arm", self._rates, codes)


def _details(rows: str, columns: Collection[str]) -> str:
    """The thumbs are read once, for all the columns."""
    listed = ", ".join(columns)
    return f"""
        SELECT code, reason, scores, sum(n), sum(down), sum(cost_n), sum(units)
        FROM (
            SELECT {listed}, reason, scores, count(*) AS n, count_if(hit) AS down,
                count(cost_usd) AS cost_n, sum(round(cost_usd * {UNITS_PER_USD:e})) AS units
            FROM {rows} GROUP BY ALL
        ) UNPIVOT (code FOR dimension IN ({listed}))
        GROUP BY ALL"""
