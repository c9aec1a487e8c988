"""A window's thumbs, which every figure about thumbs is counted from.

`all_thumbs` has each thumb in the window, and `thumbs` those that the filters keep. `raters`
has the `person` that stands for each rater in those.
"""

from response_feedback.analysis.calendar import Span
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import Arms, fact_columns
from response_feedback.analysis.load.days import day_number, local_day
from response_feedback.analysis.load.relation import RATED
from response_feedback.analysis.measures import DOWN
from response_feedback.analysis.question import Asked
from response_feedback.analysis.sql import between


def thumbs_in(question: Asked, span: Span) -> str:
    return (
        "SELECT rater, session_id, rated_at, answered_at, reason, scores, cost_usd, list_priced, "
        f"usage_estimated, several_models, succeeded, {DOWN.value} AS hit, "
        f"answered_at IS NOT NULL AS joined, {', '.join(fact_columns(question).values())} "
        f"FROM {RATED} WHERE {between('rated_at', span.start, span.end)}"
    )


def load_thumbs(engine: Engine, question: Asked, span: Span, arms: Arms) -> None:
    rated = thumbs_in(question, span)
    # Small numbers are much quicker to group by than pseudonyms.
    raters = f"SELECT rater, row_number() OVER ()::int AS person FROM ({rated}) GROUP BY rater"
    engine.table("raters", raters)
    engine.table(
        "all_thumbs",
        "SELECT person, hash(session_id) AS session, rated_at, answered_at, reason, scores, "
        "cost_usd, list_priced, usage_estimated, several_models, succeeded, hit, joined, kept, "
        f"{local_day('rated_at', question.calendar, span)} AS day, "
        f"{day_number('answered_at', question.calendar, span)} AS answer_day, "
        f"{', '.join(arms.column_names())} "
        f"FROM ({arms.added_to(rated)}) JOIN raters USING (rater)",
    )
    engine.view("thumbs", "FROM all_thumbs WHERE kept")
