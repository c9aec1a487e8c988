"""When an answer counts as slow, so that the watch can judge durations as a share of answers.

Each agent has its own threshold, so more of an agent that always takes long is no slowdown.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta

from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.measures import DURATION, Counted
from response_feedback.analysis.sql import all_of, between, literal
from response_feedback.analysis.statistics.two_rates import MOST_THUMBS_FROM_ONE_USER
from response_feedback.incidents.horizons import FOUR_WEEKS
from response_feedback.incidents.models import Tracked

# A threshold is well above all but this share of the earlier answers. So if every answer takes a
# little longer, the share that is slow cannot rise by more than this.
SLOWEST_SHARE = 0.1
SLOWER_BY = 1.25
LEAST_ANSWERS = 30
MOST_AGENTS = 50  # Each open incident stores the thresholds, and all of them share one row.
NO_AGENT = ""


def thresholds_ms(
    loaded: Loaded, duration: Counted, now: datetime, known: Sequence[Tracked]
) -> dict[str, float]:
    """By agent. An open incident's stand, so that a lasting slowdown never becomes normal."""
    slowdowns = [one for one in known if one.counts == DURATION.name]
    frozen: dict[str, float] = {}
    for one in slowdowns:
        frozen |= one.baseline.slow_after_ms if one.baseline else {}
    outside_slowdowns = [
        f"NOT {between('answered_at', one.start, one.ended_at)}"
        for one in slowdowns
        if one.ended_at and one.state == "recovered"
    ]
    agents = loaded.arms.columns["agent"]
    names = {code: name for name, code in agents.codes.items()}
    is_earlier = f"answered_at <= {literal(now - timedelta(hours=FOUR_WEEKS.newer))}"
    # An agent that has no earlier weeks is judged by the older half of its answers.
    usual = loaded.engine.rows(f"""
        WITH capped AS (
            SELECT {agents.name} AS agent, answered_at, {duration.harm} AS ms FROM answers
            WHERE ms IS NOT NULL AND answered_at <= {literal(now)} AND {all_of(outside_slowdowns)}
            QUALIFY row_number() OVER (
                PARTITION BY agent, person, answer_day ORDER BY answered_at, ms
            ) <= {MOST_THUMBS_FROM_ONE_USER}
        ), earlier AS (
            FROM capped WINDOW own AS (PARTITION BY agent) QUALIFY CASE
                WHEN count_if({is_earlier}) OVER own >= {LEAST_ANSWERS} THEN {is_earlier}
                ELSE answered_at <= quantile_disc(answered_at, 0.5) OVER own END
        )
        SELECT agent, quantile_disc(ms, {1 - SLOWEST_SHARE}) FROM earlier GROUP BY agent
        HAVING count(*) >= {LEAST_ANSWERS} ORDER BY count(*) DESC, agent LIMIT {MOST_AGENTS}""")
    return {
        names.get(code, NO_AGENT): max(SLOWER_BY * ms, ms + DURATION.least_rise)
        for code, ms in usual
    } | frozen


def is_slow(loaded: Loaded, duration: Counted, thresholds: Mapping[str, float]) -> str:
    """As SQL, which is null for an agent that has no threshold."""
    agents = loaded.arms.columns["agent"]
    cases = (
        f"WHEN {f'{agents.name} IS NULL' if name == NO_AGENT else agents.holds(name)} THEN {ms}"
        for name, ms in thresholds.items()
    )
    threshold = f"CASE {' '.join(cases)} END" if thresholds else "NULL"
    return f"({duration.harm} > {threshold})::int"
