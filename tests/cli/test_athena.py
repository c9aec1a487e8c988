"""Getting one query's result out of Athena, whatever the workgroup's settings."""

from unittest import mock

import boto3
import duckdb
import pytest

from response_feedback.errors import SnapshotUnavailable
from response_feedback.snapshot.store import store_at
from response_feedback_cli.operations.athena import Athena
from tests.support.athena import QueryFailed, standing_in

SNAPSHOT = "s3://snapshots/feedback"
ROWS = [("1", 'it\'s "new",\nStraße'), ("2", ""), ("3", None)] * 50


@pytest.fixture
def aws():
    with standing_in(lambda query: [("n", "model"), *ROWS], SNAPSHOT) as stand_in:
        yield stand_in


@pytest.fixture
def extract(aws, tmp_path):
    def run(workgroup="primary", snapshot=SNAPSHOT, into=tmp_path / "result.csv"):
        session = boto3.Session()
        store = store_at(snapshot, lambda: aws.s3)
        athena = Athena(store, session.client("athena"), session.client("glue"), aws.s3, workgroup)
        athena.extract("SELECT n, model FROM turns", into)
        return duckdb.read_csv(str(into), all_varchar=True, allow_quoted_nulls=False).fetchall()

    return run


@pytest.mark.parametrize("denied", [set(), {"GetWorkGroup"}], ids=["may ask", "may not ask"])
@pytest.mark.parametrize(
    ("workgroup", "kept_in"),
    [
        ("primary", ["snapshots/feedback/athena-results"]),
        ("own", ["analysts/results"]),
        ("managed", []),
    ],
)
def test_our_bucket_takes_a_result_only_if_the_workgroup_has_no_place_for_it(
    aws, extract, workgroup, kept_in, denied
):
    aws.denied = denied
    assert extract(workgroup) == ROWS
    assert kept_in == [
        f"{bucket}/{one['Key'].rpartition('/')[0]}"
        for bucket in ("snapshots", "analysts")
        for one in aws.s3.list_objects_v2(Bucket=bucket).get("Contents", ())
    ]


def test_a_result_that_is_not_at_its_location_is_asked_for(aws, extract):
    aws.s3 = mock.Mock(wraps=aws.s3, put_object=mock.Mock())
    assert extract() == ROWS


@pytest.mark.parametrize("operation", ["GetDatabases", "StartQueryExecution", "GetQueryExecution"])
def test_a_missing_permission_is_named(aws, extract, operation):
    aws.denied = {operation}
    with pytest.raises(SnapshotUnavailable, match=operation):
        extract()


def test_every_other_failure_gives_its_cause(aws, extract, tmp_path):
    def refuse(query):
        raise QueryFailed("No such column.")

    with pytest.raises(SnapshotUnavailable, match="No Glue table"):
        extract(snapshot="s3://snapshots/elsewhere")
    with pytest.raises(SnapshotUnavailable, match="WorkGroup is not found"):
        extract("misspelt")
    with pytest.raises(SnapshotUnavailable, match="No such file"):
        extract(into=tmp_path / "missing/result.csv")
    aws.answer = refuse
    with pytest.raises(SnapshotUnavailable, match="No such column"):
        extract()


@pytest.mark.parametrize("denied", [set(), {"StopQueryExecution"}])
def test_ctrl_c_stops_the_query_if_it_may_and_is_never_swallowed(aws, extract, denied):
    def interrupt(asked):
        raise KeyboardInterrupt

    aws.get_query_execution, aws.denied = interrupt, denied
    with pytest.raises(KeyboardInterrupt):
        extract()
    assert bool(aws.stopped) != bool(denied)
