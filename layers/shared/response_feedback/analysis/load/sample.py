"""Some users' answers, rated or not, for the guardrails' measures. Athena can take this sample."""

from datetime import timedelta
from typing import Literal, NamedTuple

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import Arms, fact_columns
from response_feedback.analysis.load.days import local_day
from response_feedback.analysis.load.names import commonest_spellings, dated_models
from response_feedback.analysis.load.sources import Extract
from response_feedback.analysis.measures import (
    FAILED,
    KNOWS_TOOL_ERRORS,
    SUCCEEDED,
    WITH_TOOL_ERRORS,
    failures_among,
)
from response_feedback.analysis.question import Asked
from response_feedback.analysis.sql import between
from response_feedback.snapshot.columns import ANSWER, TABLE

GOES_BACK = timedelta(days=31)
MOST_ANSWERS = 100_000  # Roughly. It takes whole users.


class Sample(NamedTuple):
    arms: Arms
    # For each measure that is tracked, a query whose columns are named as those of thumbs.
    rows: dict[Literal["failed", "toolErrors"], str]


def load_sample(engine: Engine, extract: Extract, question: Asked, span: Span) -> Sample | None:
    """The last day is only part swept, but by random sets of users, so its rates are fair."""
    answered = f"FROM {TABLE} WHERE kind = '{ANSWER}' AND "
    answered += between("answered_at", span.end - GOES_BACK, span.end)
    extract(
        "sample_sizes",
        f"SELECT count(*) AS answers, count(outcome) AS outcomes, count(tool_errors) AS tools, "
        f"count(CASE WHEN {FAILED.hit} THEN true END) AS failures {answered}",
    )
    ((answers, outcomes, tools, failures),) = engine.rows("FROM sample_sizes")
    if not (outcomes or tools):
        return None
    facts = ", ".join({**fact_columns(question), "tool_errors": "tool_errors"}.values())
    extract(
        "extracted_sample",
        f"SELECT rater, answered_at, outcome, {SUCCEEDED} AS succeeded, true AS joined, {facts} "
        f"{answered} AND rater % {answers // MOST_ANSWERS + 1} = 0",
    )
    engine.table("sampled", "FROM extracted_sample")
    names = {
        **commonest_spellings(engine, question.dimensions, "FROM sampled", size="1"),
        **dated_models(engine, "sampled"),
    }
    arms = Arms(engine, question, "FROM sampled", names)
    engine.table(
        "sample",
        "SELECT *, dense_rank() OVER (ORDER BY rater)::int AS person, answered_at AS rated_at, "
        f"NULL AS reason, {local_day('answered_at', question.calendar, span)} AS day "
        f"FROM ({arms.added_to('FROM sampled')})",
    )

    def rows(counts: str, hit: str, is_known: str) -> str:
        # Before an app sent the fact, its rate was unknown, and not 0.
        first = f"SELECT min(answered_at) FROM sample WHERE {is_known}"
        return (
            f"(SELECT *, coalesce({hit}, false) AS hit FROM sample "
            f"WHERE {counts} AND answered_at >= ({first}))"
        )

    sample = Sample(arms, {})
    if outcomes:
        sample.rows["failed"] = rows(*failures_among(outcomes, failures), FAILED.counts)
    if tools:
        sample.rows["toolErrors"] = rows(*WITH_TOOL_ERRORS, KNOWS_TOOL_ERRORS)
    return sample
