"""Give each score to its attempt. The sweep and the readers of what came since share this rule.

Until then, a score is a row of its own kind. It has its one entry in `answer_scores`, the time at
which it was given in `rated_at`, and in `answered_at` the attempt's, if its writer knew that.
"""

from response_feedback.snapshot.columns import ANSWER, ONE_ANSWER_PER, ONE_THUMB_PER, same_in

_MESSAGE = ", ".join(ONE_THUMB_PER)
# Athena rounds times to the millisecond.
_ATTEMPT = """CASE WHEN score.answered_at IS NULL
    THEN coalesce(
        max(answer.answered_at) FILTER (answer.answered_at <= score.rated_at),
        min(answer.answered_at)
    )
    ELSE min(answer.answered_at)
        FILTER (answer.answered_at > score.answered_at - INTERVAL 1 MILLISECOND)
    END"""


def scores_by_attempt(scores: str, answers: str) -> str:
    """A query with each scored attempt's `answer_scores`, which hold the latest of each name."""
    of_score = ", ".join(f"score.{name}" for name in ONE_THUMB_PER)
    return f"""
        SELECT {_MESSAGE}, answered_at,
            array_to_string(list_sort(list(entry)), ' ') AS answer_scores
        FROM (
            SELECT {_MESSAGE}, attempt_at AS answered_at, max((given_at, entry))[2] AS entry
            FROM (
                SELECT {of_score}, score.answer_scores AS entry, score.rated_at AS given_at,
                    {_ATTEMPT} AS attempt_at
                FROM ({scores}) AS score
                JOIN ({answers}) AS answer ON {same_in("score", "answer", ONE_THUMB_PER)}
                GROUP BY {of_score}, score.answer_scores, score.rated_at, score.answered_at
            ) WHERE attempt_at IS NOT NULL
            GROUP BY {_MESSAGE}, attempt_at, regexp_extract(entry, '^[^@=]+')
        ) GROUP BY ALL"""


def with_scores(rows: str, by_attempt: str) -> str:
    """A score's row always has all of its message's, so these replace what an answer had."""
    return f"""
        SELECT given.*
            REPLACE (coalesce(scored.answer_scores, given.answer_scores) AS answer_scores)
        FROM ({rows}) AS given
        LEFT JOIN ({by_attempt}) AS scored ON {same_in("given", "scored", ONE_ANSWER_PER)}"""


def scored(rows: str, scores: str) -> str:
    """Those rows, each answer with its scores. A score whose answer is not there is left out."""
    return with_scores(rows, scores_by_attempt(scores, f"FROM ({rows}) WHERE kind = '{ANSWER}'"))
