"""A quick check of the SQL that Athena gets. `make test-athena` runs it on a real Trino."""

import os
import re

import sqlglot
from response_feedback.analysis.load.sample import load_sample
from response_feedback.analysis.load.traffic import load_traffic
from sqlglot import ErrorLevel, exp
from sqlglot.optimizer.qualify import qualify

from benchmarks.verdicts.every_answer import engine_with
from response_feedback.analysis.question import Question
from response_feedback.incidents.question import WatchQuestion
from response_feedback.snapshot.columns import COLUMNS, TABLE
from tests.support.answers import NOW, asked, given
from tests.support.athena import standing_in
from tests.support.rows import ago

SNAPSHOT = "s3://snapshots/feedback"
# Each has run on Trino, with the meaning that it has in DuckDB. Run a new one there first.
TRINO_FUNCTIONS = {
    *(exp.Count, exp.Sum, exp.Min, exp.Max, exp.LogicalOr, exp.Grouping, exp.TimestampTrunc),
    *(exp.Coalesce, exp.Cast, exp.Case, exp.If, exp.And, exp.Or),
}


def gist(sql):
    """sqlglot spells out a timestamp's precision for one dialect only."""
    return re.sub(r"TIMESTAMP\(6\)", "TIMESTAMP", sql)


def those_that_need_arms():
    question = asked(Question, slowAfterMs="9000", timeZone="Asia/Kathmandu")
    queries = {}
    with engine_with(given("a", 1, outcome="error", tool_errors=1) + given("b", 1)) as engine:

        def extract(name, query):
            queries[name] = query
            engine.view(name, query)

        load_traffic(engine, extract, question, question.span(NOW), NOW, NOW)
        load_sample(engine, extract, asked(WatchQuestion), question.span(NOW))
    assert {"extracted_hours_of_work", "extracted_durations", "extracted_sample"} <= queries.keys()
    return queries.values()


def test_every_query_is_athenas_sql_and_names_only_the_glue_tables_columns(snapshot, command):
    os.environ["FEEDBACK_DIMENSIONS"] = "variant=experiment.variant"
    queries = []

    def no_rows(query):
        queries.append(query)
        return [sqlglot.parse_one(query, dialect="athena").named_selects]

    rollout = "--dimension=variant", "--control=a", "--candidate=b", f"--from={ago(days=9):%F}"
    with standing_in(no_rows, SNAPSHOT):
        command("snapshot", "--to", SNAPSHOT)
        for question in (
            ("report", "--model=m", "--variant=b", f"--split-at={ago(days=1):%F}"),
            ("decide", *rollout, "--share=10%"),
        ):
            done = command(*question, "--snapshot", SNAPSHOT, "--engine=athena", "--json")
            assert done.json()["snapshot"]["status"] == "ok"

    assert queries
    for query in [*queries, *those_that_need_arms()]:
        tree = sqlglot.parse_one(query, dialect="athena")
        assert {type(call) for call in tree.find_all(exp.Func)} <= TRINO_FUNCTIONS
        # sqlglot takes a coalesce of one argument, and Trino does not.
        assert all(call.expressions for call in tree.find_all(exp.Coalesce))
        # Written out for Trino, a construct that only DuckDB has would be refused or reworded.
        (translated,) = sqlglot.transpile(
            query, "duckdb", "trino", unsupported_level=ErrorLevel.RAISE
        )
        assert gist(translated) == gist(tree.sql("trino"))
        qualify(tree, schema={TABLE: dict(COLUMNS)}, dialect="athena", expand_alias_refs=False)
