"""The scores that no sweep has yet given to their answers, which can be months old."""

from response_feedback.analysis.load.relation import FRESH, LATE_SCORES, Relation
from response_feedback.analysis.sql import among, literal
from response_feedback.snapshot.columns import ANSWER, ONE_ANSWER_PER, ONE_THUMB_PER, same_in
from response_feedback.snapshot.scoring import scores_by_attempt

MOST_SESSIONS_NAMED = 2000  # Athena limits the length of a query.


def with_late_scores(relation: Relation, scores: str) -> Relation:
    """`scores` is a query for rows of that kind. The relation must have its answers."""
    engine = relation.engine
    engine.table("unplaced", scores)
    if not engine.rows("FROM unplaced LIMIT 1"):
        return relation

    def attempts_in(rows: str, where: str = "true") -> str:
        return f"SELECT {', '.join(ONE_ANSWER_PER)} FROM {rows} WHERE kind = '{ANSWER}' AND {where}"

    attempts = attempts_in(FRESH)
    if relation.segments and (sessions := _sessions_of_older_answers(relation)):
        named = among("session_id", sessions) if len(sessions) <= MOST_SESSIONS_NAMED else "true"
        attempts += f" UNION ALL {relation.query(lambda rows: attempts_in(rows, named))}"
    engine.table(LATE_SCORES, scores_by_attempt("FROM unplaced", attempts))
    return relation._replace(has_late_scores=True)


def _sessions_of_older_answers(relation: Relation) -> list[str]:
    found = relation.engine.rows(f"""
        SELECT session_id FROM unplaced
        WHERE coalesce(answered_at < {literal(relation.fresh_from)}, answered_at IS NOT NULL)
        UNION SELECT session_id FROM (FROM unplaced WHERE answered_at IS NULL) AS score
        ANTI JOIN {FRESH} ON {same_in("score", "fresh", ONE_THUMB_PER)}
            AND fresh.kind = '{ANSWER}' AND fresh.answered_at <= score.rated_at
        LIMIT {MOST_SESSIONS_NAMED + 1}""")
    return [session_id for (session_id,) in found]
