"""A quick check of the SQL that Athena gets. `make test-athena` runs it on a real Trino."""

import os
import re

import duckdb
import sqlglot
from sqlglot import ErrorLevel, exp
from sqlglot.optimizer.qualify import qualify

from response_feedback.analysis.question import Asked
from response_feedback.recorder import Recorder
from response_feedback.snapshot.columns import COLUMNS, TABLE
from tests.support.athena import standing_in
from tests.support.rows import ago
from tests.support.scores import give_score
from tests.support.snapshots import our_table

SNAPSHOT = "s3://snapshots/feedback"
# Each has run on Trino, with the meaning that it has in DuckDB. Run a new one there first.
TRINO_FUNCTIONS = {
    *(exp.Count, exp.Sum, exp.Min, exp.Max, exp.LogicalOr),
    *(exp.Coalesce, exp.Cast, exp.Case, exp.If, exp.And, exp.Or),
}


def gist(sql):
    """sqlglot spells out a timestamp's precision for one dialect only."""
    return re.sub(r"TIMESTAMP\(6\)", "TIMESTAMP", sql)


def test_every_query_is_athenas_sql_and_names_only_the_glue_tables_columns(
    table, snapshot, command, tmp_path, monkeypatch
):
    os.environ["FEEDBACK_DIMENSIONS"] = "variant=experiment.variant"
    monkeypatch.setattr(Asked, "sample_size", 5)
    monkeypatch.setattr("response_feedback.analysis.load.answers.LEAST_USERS_SAMPLED", 1)
    for variant in "ab":
        facts = {"modelInfo": {"modelId": "m"}, "experiment": {"variant": variant}}
        table.add_rated(variant, up=10, outcome="completed", **facts)
    Recorder(table.resource.name).record_answer(user_id="u", session_id="s", message_id=1, calls=[])
    give_score(our_table(), "helpful", 1, user="rater-a-0", session="a")
    queries = set()

    def on_duckdb(query):
        queries.add(query)
        found = duckdb.read_parquet(str(tmp_path / "*.parquet")).query(TABLE, query)
        return [found.columns, *found.project("COLUMNS(*)::varchar").fetchall()]

    rollout = "--dimension=variant", "--control=a", "--candidate=b", f"--from={ago(days=9):%F}"
    with standing_in(on_duckdb, SNAPSHOT) as aws:
        aws.fix_the_key()
        command("snapshot", "--to", SNAPSHOT)
        aws.download_segments(tmp_path)
        # Only a query can tell which of the swept answers this one belongs to.
        give_score(our_table(), "helpful", 0, user="rater-b-0", session="b")
        for question in (
            ("report", "--model=m", "--variant=b", f"--split-at={ago(days=1):%F}"),
            ("decide", *rollout, "--share=10%", "--slow-after-ms=9000"),
            ("decide", *rollout, "--decide-by=helpful"),
            ("watch", "--time-zone=Asia/Kathmandu"),
        ):
            done = command(*question, "--snapshot", SNAPSHOT, "--engine=athena", "--json")
            assert done.json()["completeness"]["answers"]["unread"] is None
            if question[0] == "report":
                (score,) = done.json()["scores"]
                assert score["agreement"]["n"] == 2

    assert any("NOT rater % 4" in query for query in queries)  # This reads the small arms.
    assert any("session_id IN (" in query for query in queries)  # This is for the late score.
    for query in queries:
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
