"""Sum every answer in the snapshot, rated or not. Athena can run these queries too.

They group by stored facts, and `Arms` turns those into arms afterwards.
"""

from datetime import UTC, datetime
from typing import NamedTuple

from response_feedback.analysis.as_typed import YEARS
from response_feedback.analysis.calendar import DAY, Span
from response_feedback.analysis.dimensions import Dimension
from response_feedback.analysis.engine import Engine
from response_feedback.analysis.load.arms import Arms, fact_columns
from response_feedback.analysis.load.sources import Extract
from response_feedback.analysis.measures import (
    CONTINUED,
    COPIED,
    OF_EVERY_ANSWER,
    RATED,
    RETRIED,
    Measure,
)
from response_feedback.analysis.question import Asked
from response_feedback.analysis.sql import between
from response_feedback.snapshot.columns import ANSWER, SIDE_CALL, TABLE

UNDATED = "undated"


def _tallied() -> dict[str, str]:
    tests = (
        test for one in OF_EVERY_ANSWER for test in (one.counts, f"{one.counts} AND {one.hit}")
    )
    return {test: f"tally_{number}" for number, test in enumerate(dict.fromkeys(tests))}


TALLIES = _tallied()  # The column of `by_user` that counts the answers for which each test holds.


def tallies_of(measure: Measure) -> tuple[str, str]:
    return TALLIES[measure.counts], TALLIES[f"{measure.counts} AND {measure.hit}"]


class AllAnswers(NamedTuple):
    """Its sums are the tables `answers`, `apart`, `retries` and `by_user`, after the filters."""

    as_of: datetime
    arms: Arms
    # The measures of which the window has any hit. An app that sends none has no rate, not 0.
    tracked: frozenset[Measure]
    known: dict[Dimension, set[str]]  # The merged arms that have an answer, whatever the filters.


def load_traffic(
    engine: Engine, extract: Extract, question: Asked, span: Span, as_of: datetime, now: datetime
) -> AllAnswers:
    """Only up to `as_of`: after it, the snapshot has some users' answers and not others'."""
    window = span.start, min(span.end, as_of)
    answered = f"kind = '{ANSWER}' AND {between('answered_at', *window)}"
    cubes = {
        "answers": _answers(question, answered),
        "apart": _apart(question, *window, now),
        "retries": _retries(question, *window),
    }
    for name, query in cubes.items():
        extract(f"extracted_{name}", query)
        engine.table(f"all_{name}", f"FROM extracted_{name}")
    arms = Arms(engine, question, " UNION ALL BY NAME ".join(f"FROM all_{name}" for name in cubes))
    for name in cubes:
        engine.table(name, arms.added_to(f"FROM all_{name} WHERE {arms.filters()}"))
    extract("extracted_by_user", _by_user(question, answered, arms.filters()))
    engine.table("by_user", "FROM extracted_by_user")
    return AllAnswers(
        as_of, arms, _tracked(engine), Arms(engine, question, "FROM all_answers").known()
    )


def _summed(question: Asked, where: str, keys: dict[str, str], sums: str) -> str:
    """A row for each combination of the facts and the other keys."""
    columns = [*fact_columns(question).values(), *(f"{keys[name]} AS {name}" for name in keys)]
    positions = ", ".join(str(place + 1) for place in range(len(columns)))
    return f"SELECT {', '.join(columns)}, {sums} FROM {TABLE} WHERE {where} GROUP BY {positions}"


def _answers(question: Asked, answered: str) -> str:
    return _summed(
        question,
        answered,
        {},
        "true AS joined, count(*) AS answers, count(cost_usd) AS cost_n, "
        "sum(cost_usd) AS cost_usd, min(answered_at) AS first_at, max(answered_at) AS last_at, "
        "bool_or(list_priced) AS list_priced, "
        f"bool_or({COPIED.hit}) AS any_copied, bool_or({CONTINUED.hit}) AS any_continued",
    )


def _apart(question: Asked, start: datetime, end: datetime, now: datetime) -> str:
    """No question reaches back before YEARS, and a clock that is a day ahead is wrong."""
    is_dated = between("answered_at", datetime(YEARS.start, 1, 1, tzinfo=UTC), now + DAY)
    is_undated = f"NOT coalesce({is_dated}, false)"
    return _summed(
        question,
        f"kind IN ('{ANSWER}', '{SIDE_CALL}') AND ({is_undated} OR "
        f"{between('answered_at', start, end)} AND (kind = '{SIDE_CALL}' OR cost_usd IS NULL))",
        {"part": f"CASE WHEN {is_undated} THEN '{UNDATED}' ELSE kind END"},
        "true AS joined, count(*) AS n, sum(coalesce(calls, 1)) AS calls, "
        "count(known_cost_usd) AS cost_n, sum(known_cost_usd) AS cost_usd",
    )


def _retries(question: Asked, start: datetime, end: datetime) -> str:
    # A retry of an answer that has no cost row has only its thumb's time.
    return _summed(
        question,
        f"{RETRIED.hit} AND {between('coalesce(answered_at, rated_at)', start, end)}",
        {"joined": "answered_at IS NOT NULL"},
        "count(*) AS n, sum(rework_usd) AS cost_usd, bool_or(rework_incomplete) AS incomplete",
    )


def _by_user(question: Asked, answered: str, filters: str) -> str:
    """For each fact in turn, a row for each user and value. `grouped_by` names that fact."""
    facts = fact_columns(question)
    listed = list(dict.fromkeys(question.dimensions[name].fact for name in question.listed))
    # As columns that are null or not, which is much quicker than a test within each count.
    flags = ", ".join(f"CASE WHEN {test} THEN true END AS {name}" for test, name in TALLIES.items())
    which = " ".join(f"WHEN grouping({fact}) = 0 THEN '{fact}'" for fact in listed)
    return (
        f"SELECT CASE {which} END AS grouped_by, rater, {', '.join(listed)}, count(*) AS answers, "
        f"{', '.join(f'count({name}) AS {name}' for name in TALLIES.values())} "
        f"FROM (SELECT rater, true AS joined, {', '.join(facts.values())}, {flags} "
        f"FROM {TABLE} WHERE {answered}) AS flagged WHERE {filters} "
        f"GROUP BY GROUPING SETS ({', '.join(f'(rater, {fact})' for fact in listed)})"
    )


def _tracked(engine: Engine) -> frozenset[Measure]:
    ((copied, continued, retried),) = engine.rows(
        "SELECT bool_or(any_copied), bool_or(any_continued), EXISTS (FROM all_retries) "
        "FROM all_answers"
    )
    found = {RATED: True, COPIED: copied, CONTINUED: continued, RETRIED: retried}
    return frozenset(measure for measure, is_tracked in found.items() if is_tracked)
