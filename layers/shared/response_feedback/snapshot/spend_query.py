"""Add up what the snapshot's answers cost, in each combination of arms."""

from datetime import UTC

from response_feedback.analysis.question import Scope
from response_feedback.analysis.savings import Spend, Spending
from response_feedback.snapshot.columns import TABLE
from response_feedback.snapshot.scope import first_columns, merged_arms
from response_feedback.snapshot.sql import Engine


def spending_where(engine: Engine, question: Scope, where: str) -> Spending:
    keys = [merged_arms(question)[name] for name in question.cell_dimensions()]
    spending = Spending()
    for *key, answers, cost_n, cost_usd, first_at, last_at in engine.rows(
        f"SELECT {', '.join(keys)}, count(*), count(cost_usd), sum(cost_usd), "
        f"min(answered_at), max(answered_at) FROM {TABLE} WHERE {where} "
        f"GROUP BY {first_columns(len(keys))}"
    ):
        times = first_at.replace(tzinfo=UTC), last_at.replace(tzinfo=UTC)
        spending.cells[tuple(key)].append(Spend(answers, cost_n, cost_usd or 0, *times))
    return spending
