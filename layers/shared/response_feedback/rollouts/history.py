"""What the last four weeks say of an app's thumbs, answers and scores, for a plan."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from response_feedback.analysis.calendar import DAY
from response_feedback.analysis.decision.decide import arms_of
from response_feedback.analysis.decision.question import DecisionQuestion
from response_feedback.analysis.load.window import Loaded
from response_feedback.analysis.measures import Counted, Measure
from response_feedback.analysis.scores import LEAST_DIFFERING, Agreement, Doubt, is_only_on_rated
from response_feedback.analysis.sums.scores import Agreements, counts_of, differing_in
from response_feedback.answers.scores import ScoreId
from response_feedback.rollouts.pace import Alike, Pace

LOOKS_BACK = 28 * DAY
COLUMNS_FOR_A_PLAN = {"session": "session_id"}
# After so many days and answers, a handful of thumbs is the app's pace, and not a short history.
LONG_ENOUGH, MANY_ANSWERS = 14, 1000


class ScoreHistory(NamedTuple):
    pace: Pace | None
    agreement: Agreement
    rated_a_day: float
    doubt: Doubt | None = None


class History(NamedTuple):
    """A pace is None if there is too little to go by."""

    thumbs: Pace | None = None
    answers: Pace | None = None
    guardrails: Mapping[Measure, Pace] = {}
    scores: Mapping[ScoreId, ScoreHistory] = {}
    deciding: ScoreId | None = None
    is_unread: bool = False  # This is of what decides: the thumbs, or a score's answers.


def history_of(question: DecisionQuestion, loaded: Loaded, now: datetime, least: int) -> History:
    """The question must read `COLUMNS_FOR_A_PLAN`. Each side of a trial needs `least` rows."""
    where, column = "true", loaded.arms.columns[question.dimension]
    arms = arms_of(question, loaded)
    if set(arms) & column.codes.keys():  # Arms that exist show how much of the traffic takes part.
        where = f"({' OR '.join(map(column.holds, arms))})"
    answers, complete = loaded.answers, loaded.completeness
    rows, until = f"(FROM {answers.of()} WHERE is_whole AND {where})", complete.answers.until or now

    def of_answers(harm: str) -> Pace | None:
        found = f"SELECT person, session, answered_at AS given_at, {harm} AS harm FROM {rows}"
        pace = _pace(loaded, found, until, 1 / (answers.sampled_share or 1))
        return pace if pace and pace.n >= 2 * least else None

    every = of_answers("0")
    rated = "SELECT person, session, rated_at AS given_at, hit::int AS harm FROM thumbs"
    thumbs = _pace(loaded, f"{rated} WHERE {where}", now, is_of_thumbs=True)
    is_its_pace = thumbs and thumbs.days >= LONG_ENOUGH and every and every.n >= MANY_ANSWERS
    rates = (one for one in answers.guardrails_by() if not one.measure.unit)
    guardrails = {one.measure: of_answers(one.harm) for one in rates}
    agreements = Agreements(loaded)
    return History(
        thumbs=thumbs if thumbs and (thumbs.n >= 2 * least or is_its_pace) else None,
        answers=every,
        guardrails={measure: pace for measure, pace in guardrails.items() if pace},
        scores={
            score: _of_score(loaded, rows, counted, of_answers(counted.harm), agreements[score])
            for score, counted in answers.scores.counted.items()
        },
        deciding=answers.scores.deciding,
        is_unread=bool((complete.answers if question.decide_by else complete.thumbs).unread),
    )


def _of_score(
    loaded: Loaded, rows: str, score: Counted, pace: Pace | None, agreement: Agreement
) -> ScoreHistory:
    if not pace:
        return ScoreHistory(None, agreement, 0)
    (counts,) = counts_of(loaded, score, rows).values()
    rated_a_day = pace.a_day * (1 - counts.scored_and_unrated / counts.scored.n)
    doubt: Doubt | None = None
    if is_only_on_rated(counts):
        doubt = "onlyRated"
    elif differing_in(loaded.engine, score, rows) < LEAST_DIFFERING:
        doubt = "constant"
    return ScoreHistory(pace, agreement, rated_a_day, doubt)


def _pace(
    loaded: Loaded, rows: str, until: datetime, stands_for: float = 1, *, is_of_thumbs: bool = False
) -> Pace | None:
    """Each row has a `person`, a `session`, `given_at`, and a `harm` unless it does not count."""
    counted = f"(FROM ({rows}) WHERE harm IS NOT NULL)"
    ((rate, first_at),) = loaded.engine.rows(f"SELECT avg(harm), min(given_at) FROM {counted}")
    if rate is None:
        return None
    found = loaded.engine.rows(f"""
        WITH conversations AS (
            SELECT person, count(*) AS size, sum(harm - {rate}::double) AS off,
                sum((harm - {rate}::double) ** 2) AS squares
            FROM {counted} GROUP BY person, session
        ), users AS (
            SELECT sum(size) AS n, sum(off) AS all_off, sum(squares) AS all_squares,
                sum(size * size) AS pairs_within, sum(off * off) AS products_within
            FROM conversations GROUP BY person
        )
        SELECT n, count(*), fsum(all_squares), sum(pairs_within - n),
            fsum(products_within - all_squares), sum(n * n - pairs_within),
            fsum(all_off * all_off - products_within)
        FROM users GROUP BY n ORDER BY n""")
    sums = [Alike(n, *(stands_for * one for one in summed)) for n, *summed in found]
    return Pace(rate, (until - first_at.replace(tzinfo=UTC)) / DAY, sums, is_of_thumbs)
