"""The scores that no sweep has yet given to their answers, which can be months old."""

from datetime import datetime

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.relation import FRESH, LATE_SCORES, Relation
from response_feedback.analysis.sql import among, literal
from response_feedback.snapshot.columns import ANSWER, ONE_ANSWER_PER, ONE_THUMB_PER, same_in
from response_feedback.snapshot.scoring import scores_by_attempt

MOST_SESSIONS_NAMED = 2000  # Athena limits the length of a query.
# Most scores come this soon, and so short a stretch of the segments is far quicker to search.
USUALLY_WITHIN = DAY


def with_late_scores(relation: Relation, scores: str) -> Relation:
    """`scores` is a query for rows of that kind. The relation must have its answers."""
    engine = relation.engine
    engine.table("unplaced", scores)
    if not engine.rows("FROM unplaced LIMIT 1"):
        return relation
    engine.table("attempts", _attempts_in(FRESH))
    known_from = relation.fresh_from
    for since in ((known_from or relation.now) - USUALLY_WITHIN, None) if relation.segments else ():
        if not (sessions := _sessions_of_answers_before(known_from, engine)):
            break
        _add_attempts(relation, sessions, since)
        known_from = since
    engine.table(LATE_SCORES, scores_by_attempt("FROM unplaced", "FROM attempts"))
    return relation._replace(has_late_scores=True)


def _attempts_in(rows: str, where: str = "true") -> str:
    return f"SELECT {', '.join(ONE_ANSWER_PER)} FROM {rows} WHERE kind = '{ANSWER}' AND {where}"


def _add_attempts(relation: Relation, sessions: list[str], since: datetime | None) -> None:
    where = among("session_id", sessions) if len(sessions) <= MOST_SESSIONS_NAMED else "true"
    where += f" AND answered_at >= {literal(since)}" if since else ""
    relation.engine.rows(f"""
        INSERT INTO attempts
        FROM ({relation.query(lambda rows: _attempts_in(rows, where))}) AS attempt
        SEMI JOIN unplaced ON {same_in("attempt", "unplaced", ONE_THUMB_PER)}""")


def _sessions_of_answers_before(known_from: datetime | None, engine: Engine) -> list[str]:
    found = engine.rows(f"""
        SELECT session_id FROM unplaced
        WHERE coalesce(answered_at < {literal(known_from)}, answered_at IS NOT NULL)
        UNION SELECT session_id FROM (FROM unplaced WHERE answered_at IS NULL) AS score
        ANTI JOIN attempts ON {same_in("score", "attempts", ONE_THUMB_PER)}
            AND attempts.answered_at <= score.rated_at
        LIMIT {MOST_SESSIONS_NAMED + 1}""")
    return [session_id for (session_id,) in found]
