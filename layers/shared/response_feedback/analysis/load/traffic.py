"""Sum every answer in the snapshot, rated or not. Athena can run these queries too.

They group by stored facts, and `Arms` turns those into arms afterwards.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import NamedTuple

from response_feedback.analysis.as_typed import YEARS
from response_feedback.analysis.calendar import DAY, Span
from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.engine import Engine, TookTooLong
from response_feedback.analysis.load.arms import Arms, fact_columns
from response_feedback.analysis.load.days import day_number, start_of_hour
from response_feedback.analysis.load.names import commonest_spellings, dated_models
from response_feedback.analysis.load.sources import Extract
from response_feedback.analysis.load.tallies import PRICED, PRICED_SUCCESS, Tallies, added_up
from response_feedback.analysis.measures import (
    CONTINUED,
    COPIED,
    KNOWS_TOOL_ERRORS,
    OF_EVERY_ANSWER,
    RATED,
    RETRIED,
    SUCCEEDED,
    WITH_TOOL_ERRORS,
    Measure,
    failures_among,
)
from response_feedback.analysis.question import Scope
from response_feedback.analysis.sql import between, literal
from response_feedback.snapshot.columns import ANSWER, SIDE_CALL, TABLE

UNDATED = "undated"
_NO_TIME_FOR_HOURS = (
    "Time ran out, so guardrails are not tracked, and savings are of rated answers only. "
    "Ask for fewer days, or use the command."
)
# Durations that agree in their first three digits are counted together.
_DURATION_STEP = (
    "CASE WHEN duration_ms < 1000 THEN 1 WHEN duration_ms < 10000 THEN 10 "
    "WHEN duration_ms < 100000 THEN 100 ELSE 1000 END"
)


class AllAnswers(NamedTuple):
    """Its sums are tables, after the filters.

    - `answers`, `apart` and `retries` have a row for each combination of the facts.
    - `by_user` and `durations` have rows for each fact in turn, which `grouped_by` names.
    - Those in `by_hour` have a row for each hour, arm and kind of work.
    """

    as_of: datetime
    arms: Arms
    # The measures of which the window has any hit. An app that sends none has no rate, not 0.
    tracked: frozenset[Measure]
    known: dict[Dimension, set[str]]  # The merged arms that have an answer, whatever the filters.
    guarded: list[Measure]  # The guardrails' measures that the window's answers can give.
    tallies: Tallies
    by_hour: dict[Dimension, str]  # For each listed dimension that has arms to compare.
    note: str | None = None
    complete_after: datetime | None = None  # Set if the window's first answers were not read.


def load_traffic(
    engine: Engine, extract: Extract, question: Scope, span: Span, as_of: datetime, now: datetime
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
        engine.table(f"all_{name}", _extracted(extract, name, query))
    names = {
        **commonest_spellings(engine, question.dimensions, "FROM all_answers", size="answers"),
        **(dated_models(engine, "all_answers") if "model" in question.dimensions else {}),
    }
    every_cube = " UNION ALL BY NAME ".join(f"FROM all_{name}" for name in cubes)
    arms = Arms(engine, question, every_cube, names)
    for name in cubes:
        engine.table(name, arms.added_to(f"FROM all_{name} WHERE {arms.filters()}"))

    guarded = _guarded(engine, question)
    tallies = Tallies([*OF_EVERY_ANSWER, *guarded], SUCCEEDED, PRICED, PRICED_SUCCESS)
    kept = (
        f"(SELECT * FROM (SELECT rater, answered_at, cost_usd, duration_ms, true AS joined, "
        f"{', '.join(fact_columns(question).values())}, {tallies.flags()} "
        f"FROM {TABLE} WHERE {answered}) AS flagged WHERE {arms.filters()}) AS kept"
    )
    of_guards = [column for one in guarded for column in tallies.of(one)]
    of_signs = [column for one in OF_EVERY_ANSWER for column in tallies.of(one)]
    by_user = _by_user(question, kept, [*of_signs, *of_guards, tallies[PRICED_SUCCESS]])
    engine.table("by_user", _extracted(extract, "by_user", by_user))

    compared = [name for name in question.listed if len(arms.merged[name].codes) > 1]
    of_costs = [tallies[test] for test in (SUCCEEDED, PRICED, PRICED_SUCCESS)]
    known, tracked = Arms(engine, question, "FROM all_answers", names).known(), _tracked(engine)
    try:
        by_hour = _load_hours(engine, extract, question, span, kept, compared, of_guards + of_costs)
        if compared:
            durations = _durations(question, kept, compared)
            engine.table("durations", _extracted(extract, "durations", durations))
    except TookTooLong:
        return AllAnswers(as_of, arms, tracked, known, [], tallies, {}, _NO_TIME_FOR_HOURS)
    return AllAnswers(as_of, arms, tracked, known, guarded, tallies, by_hour)


def rows_for(question: Scope, traffic: AllAnswers, table: str, *dimensions: Dimension) -> str:
    """Those of `by_user` or `durations` that are about one fact, with its dimensions' arms."""
    fact = question.dimensions[dimensions[0]].fact
    rows = f"SELECT *, true AS joined FROM {table} WHERE grouped_by = '{fact}'"
    return traffic.arms.added_to(rows, *dimensions)


def _extracted(extract: Extract, name: str, query: str) -> str:
    extract(f"extracted_{name}", query)
    return f"FROM extracted_{name}"


def _summed(question: Scope, where: str, keys: dict[str, str], sums: str) -> str:
    """A row for each combination of the facts and the other keys."""
    columns = [*fact_columns(question).values(), *(f"{keys[name]} AS {name}" for name in keys)]
    positions = ", ".join(str(place + 1) for place in range(len(columns)))
    return f"SELECT {', '.join(columns)}, {sums} FROM {TABLE} WHERE {where} GROUP BY {positions}"


def _answers(question: Scope, answered: str) -> str:
    return _summed(
        question,
        answered,
        {},
        "true AS joined, count(*) AS answers, count(cost_usd) AS cost_n, "
        "sum(cost_usd) AS cost_usd, sum(known_cost_usd) AS known_usd, "
        "min(answered_at) AS first_at, max(answered_at) AS last_at, "
        f"count(CASE WHEN {SUCCEEDED} THEN true END) AS succeeded, count(outcome) AS outcomes, "
        f"bool_or({KNOWS_TOOL_ERRORS}) AS knows_tool_errors, "
        "count(CASE WHEN several_models THEN true END) AS several_models, "
        "bool_or(list_priced) AS list_priced, "
        f"bool_or({COPIED.hit}) AS any_copied, bool_or({CONTINUED.hit}) AS any_continued",
    )


def _apart(question: Scope, start: datetime, end: datetime, now: datetime) -> str:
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


def _retries(question: Scope, start: datetime, end: datetime) -> str:
    # A retry of an answer that has no cost row has only its thumb's time.
    return _summed(
        question,
        f"{RETRIED.hit} AND {between('coalesce(answered_at, rated_at)', start, end)}",
        {"joined": "answered_at IS NOT NULL"},
        "count(*) AS n, sum(rework_usd) AS cost_usd, bool_or(rework_incomplete) AS incomplete",
    )


def _facts_of(question: Scope, dimensions: Iterable[Dimension]) -> list[str]:
    return list(dict.fromkeys(question.dimensions[name].fact for name in dimensions))


def _for_each_fact(facts: list[str], key: str, sums: str, rows: str) -> str:
    which = " ".join(f"WHEN grouping({fact}) = 0 THEN '{fact}'" for fact in facts)
    return (
        f"SELECT CASE {which} END AS grouped_by, {key}, {', '.join(facts)}, count(*) AS answers, "
        f"{sums} FROM {rows} "
        f"GROUP BY GROUPING SETS ({', '.join(f'({key}, {fact})' for fact in facts)})"
    )


def _by_user(question: Scope, kept: str, tallies: list[str]) -> str:
    sums = f"sum(cost_usd) AS cost_usd, {added_up('count', tallies)}"
    return _for_each_fact(_facts_of(question, question.listed), "rater", sums, kept)


def _durations(question: Scope, kept: str, dimensions: list[Dimension]) -> str:
    timed = (
        f"(SELECT *, duration_ms - duration_ms % {_DURATION_STEP} AS step FROM {kept} "
        "WHERE duration_ms IS NOT NULL) AS timed"
    )
    facts = _facts_of(question, dimensions)
    return _for_each_fact(facts, "step", "max(duration_ms) AS duration_ms", timed)


def _load_hours(
    engine: Engine,
    extract: Extract,
    question: Scope,
    span: Span,
    kept: str,
    dimensions: list[Dimension],
    tallies: list[str],
) -> dict[Dimension, str]:
    """Two tables are quickest: each takes a scan, and each of its facts multiplies its rows."""
    hour = start_of_hour("answered_at", question.calendar, span)
    day = day_number("began_at", question.calendar, span)
    kinds = [kind for name in dimensions for kind in declaration(name).within]
    of_work = [name for name in dimensions if name in kinds or declaration(name).within]
    tables = {name: "hours_of_work" if name in of_work else "other_hours" for name in dimensions}
    for table in dict.fromkeys(tables.values()):
        names = [name for name in dimensions if tables[name] == table]
        facts = ", ".join(_facts_of(question, [*names, *kinds] if names == of_work else names))
        query = (
            f"SELECT {hour} AS began_at, {facts}, count(*) AS answers, "
            f"sum(cost_usd) AS cost_usd, {added_up('count', tallies)} "
            f"FROM {kept} GROUP BY {hour}, {facts}"
        )
        engine.table(
            table,
            f"SELECT *, true AS joined, {day} AS answer_day, "
            f"date_diff('hour', {literal(span.start)}, began_at)::int AS answer_hour "
            + _extracted(extract, table, query),
        )
    return tables


def _guarded(engine: Engine, question: Scope) -> list[Measure]:
    ((outcomes, failures, knows_tool_errors),) = engine.rows(
        "SELECT sum(outcomes), sum(answers - succeeded), bool_or(knows_tool_errors) FROM answers"
    )
    failed = failures_among(outcomes, failures)
    found = failed if outcomes else None, WITH_TOOL_ERRORS if knows_tool_errors else None
    return [measure for measure in (*found, question.slow) if measure]


def _tracked(engine: Engine) -> frozenset[Measure]:
    ((copied, continued, retried),) = engine.rows(
        "SELECT bool_or(any_copied), bool_or(any_continued), EXISTS (FROM all_retries) "
        "FROM all_answers"
    )
    found = {RATED: True, COPIED: copied, CONTINUED: continued, RETRIED: retried}
    return frozenset(measure for measure, is_tracked in found.items() if is_tracked)
