"""The exact totals of a window's rows, for each combination of facts. Athena can run these."""

from datetime import UTC, datetime

from response_feedback.analysis.as_typed import YEARS
from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.load.arms import fact_columns
from response_feedback.analysis.load.relation import Relation
from response_feedback.analysis.measures import RETRIED, SUCCEEDED
from response_feedback.analysis.question import Asked
from response_feedback.analysis.sql import between
from response_feedback.snapshot.columns import ANSWER, SIDE_CALL

Stretch = tuple[datetime, datetime]

# The values of `part`. The last is for answers from a time of which only some are known.
PRICED, UNPRICED, SIDE_CALLS, UNDATED, PARTIAL = range(5)
OF_ANSWERS = f"part IN ({PRICED}, {UNPRICED}, {PARTIAL})"


def totals_of(
    relation: Relation,
    question: Asked,
    window: Stretch,
    whole: Stretch | None,
    *,
    undated: bool = True,
) -> str:
    """One scan gives every part. Unless the question sums spend, every answer is unpriced.

    The undated part can be found only by reading the rows outside the window too.
    """
    is_whole = between("answered_at", *whole) if whole else "false"
    is_answer = f"kind = '{ANSWER}' AND {between('answered_at', *window)}"
    if question.sums_spend:
        where = "true" if undated else between("answered_at", *window)
        part = _part(is_whole, is_answer, relation.now)
        spend = "sum(coalesce(calls, 1)) AS calls, count(known_cost_usd) AS cost_n, "
        spend += "count(CASE WHEN usage_estimated THEN known_cost_usd END) AS estimated, "
        spend += "sum(known_cost_usd) AS cost_usd"
    else:
        where, part = is_answer, f"CASE WHEN {is_whole} THEN {UNPRICED} ELSE {PARTIAL} END"
        spend = "CAST(NULL AS double) AS cost_usd"
    sums = (
        f"true AS joined, count(*) AS answers, {spend}, "
        f"count(CASE WHEN {SUCCEEDED} THEN true END) AS succeeded"
    )
    grouped = relation.query(lambda rows: _summed(question, rows, f"{part} AS part", sums, where))
    return f"FROM ({grouped}) WHERE part IS NOT NULL"


def _part(is_whole: str, is_answer: str, now: datetime) -> str:
    """No question reaches before YEARS, or a day ahead of the clock."""
    is_dated = between("answered_at", datetime(YEARS.start, 1, 1, tzinfo=UTC), now + DAY)
    return f"""CASE
        WHEN {is_whole} THEN CASE WHEN kind = '{ANSWER}'
            THEN CASE WHEN cost_usd IS NULL THEN {UNPRICED} ELSE {PRICED} END
            WHEN kind = '{SIDE_CALL}' THEN {SIDE_CALLS} END
        WHEN {is_answer} THEN {PARTIAL}
        WHEN kind IN ('{ANSWER}', '{SIDE_CALL}') AND NOT coalesce({is_dated}, false) THEN {UNDATED}
        END"""


def retries_of(relation: Relation, question: Asked, whole: Stretch | None) -> str:
    # A retry of an answer that has no cost row has only its thumb's time.
    is_whole = between("coalesce(answered_at, rated_at)", *whole) if whole else "false"
    key = "answered_at IS NOT NULL AS joined"
    sums = "count(*) AS n, sum(rework_usd) AS cost_usd, bool_or(rework_incomplete) AS incomplete"
    where = f"{RETRIED.value} AND {is_whole}" if question.sums_spend else "false"
    return relation.query(lambda rows: _summed(question, rows, key, sums, where))


def _summed(question: Asked, rows: str, key: str, sums: str, where: str) -> str:
    keys = [*fact_columns(question).values(), key]
    positions = ", ".join(str(place + 1) for place in range(len(keys)))
    return f"SELECT {', '.join(keys)}, {sums} FROM {rows} WHERE {where} GROUP BY {positions}"
