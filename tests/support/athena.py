"""A stand-in for Athena and Glue, inside every boto client, and an emulated S3 on loopback.

It has Athena's rules on where a result goes, and its CSV. Something else must answer the SQL.
"""

import csv
import io
import os
from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

import boto3
from botocore import xform_name
from botocore.handlers import BUILTIN_HANDLERS
from moto.moto_server.werkzeug_app import create_backend_app

from response_feedback.snapshot.key import KEY_FILE
from response_feedback_cli.local.server import serving

DATABASE = "response_feedback"
ROWS_IN_A_PAGE = 100
WORKGROUPS = {
    "primary": {},
    "own": {"ResultConfiguration": {"OutputLocation": "s3://analysts/results/"}},
    "managed": {"ManagedQueryResultsConfiguration": {"Enabled": True}},
}


class QueryFailed(Exception):
    pass


class _Refusal(Exception):
    pass


class StandIn:
    """`answer` takes a query, and gives a header and then rows of text, with None for NULL."""

    def __init__(self, answer, snapshot_url, s3):
        self.answer = answer
        self.denied = set()  # Names of operations.
        self.stopped = []
        self.s3 = s3
        self._table_location = f"{snapshot_url}/turns/"
        self._bucket, _, self._prefix = snapshot_url.removeprefix("s3://").partition("/")
        self._executions = {}
        self._results = {}

    def __call__(self, model, context, **_):
        try:
            if model.name in self.denied:
                raise _Refusal("AccessDeniedException", f"Not allowed to {model.name}.")
            status, reply = 200, getattr(self, xform_name(model.name))(context["asked"])
        except _Refusal as refusal:
            code, message = refusal.args
            status, reply = 400, {"Error": {"Code": code, "Message": message}}
        return SimpleNamespace(status_code=status), reply

    def fix_the_key(self):
        """Every run then has the same pseudonyms, and so draws the same sample of users."""
        self.s3.put_object(Bucket=self._bucket, Key=f"{self._prefix}/{KEY_FILE}", Body=b"k" * 32)

    def download_segments(self, folder):
        listed = self.s3.list_objects_v2(Bucket=self._bucket, Prefix=f"{self._prefix}/turns/")
        for key in (one["Key"] for one in listed["Contents"]):
            self.s3.download_file(self._bucket, key, str(folder / key.rpartition("/")[2]))

    def get_databases(self, asked):
        return {"DatabaseList": [{"Name": "another"}, {"Name": DATABASE}]}

    def get_tables(self, asked):
        at = self._table_location if asked["DatabaseName"] == DATABASE else "s3://another/turns/"
        return {"TableList": [{"Name": "turns", "StorageDescriptor": {"Location": at}}]}

    def get_work_group(self, asked):
        return {"WorkGroup": {"Configuration": _workgroup(asked)}}

    def start_query_execution(self, asked):
        assert asked["QueryExecutionContext"]["Database"] == DATABASE
        if len(asked["QueryString"].encode()) > 262_144:
            raise _Refusal("InvalidRequestException", "The query is too long.")
        settings = _workgroup(asked)
        folder = (settings | asked).get("ResultConfiguration", {}).get("OutputLocation")
        if bool(folder) == ("ManagedQueryResultsConfiguration" in settings):
            raise _Refusal("InvalidRequestException", "A result needs exactly one place to go.")
        name = f"query-{len(self._executions)}"
        self._executions[name] = execution = {"QueryExecutionId": name, **settings}
        try:
            self._results[name] = self.answer(asked["QueryString"])
        except QueryFailed as failure:
            execution["Status"] = {"State": "FAILED", "StateChangeReason": str(failure)}
            return {"QueryExecutionId": name}
        execution["Status"] = {"State": "SUCCEEDED"}
        if folder:
            execution["ResultConfiguration"] = {"OutputLocation": f"{folder}{name}.csv"}
            bucket, _, prefix = folder.removeprefix("s3://").partition("/")
            body = _as_csv(self._results[name])
            self.s3.put_object(Bucket=bucket, Key=f"{prefix}{name}.csv", Body=body)
        return {"QueryExecutionId": name}

    def get_query_execution(self, asked):
        return {"QueryExecution": self._executions[asked["QueryExecutionId"]]}

    def stop_query_execution(self, asked):
        self.stopped.append(asked["QueryExecutionId"])
        return {}

    def get_query_results(self, asked):
        rows, start = self._results[asked["QueryExecutionId"]], int(asked.get("NextToken", 0))
        end = start + ROWS_IN_A_PAGE
        page = [
            {"Data": [{} if value is None else {"VarCharValue": value} for value in row]}
            for row in rows[start:end]
        ]
        return {"ResultSet": {"Rows": page}} | ({"NextToken": str(end)} if end < len(rows) else {})


def _workgroup(asked):
    if asked["WorkGroup"] not in WORKGROUPS:
        raise _Refusal("InvalidRequestException", "WorkGroup is not found.")
    return WORKGROUPS[asked["WorkGroup"]]


def _as_csv(rows):
    text = io.StringIO()
    # The csv module refuses a row that is one NULL, which Athena writes as an empty line.
    lines = csv.writer(text, quoting=csv.QUOTE_NOTNULL, lineterminator="\n")
    for row in rows:
        if list(row) == [None]:
            text.write("\n")
        else:
            lines.writerow(row)
    return text.getvalue().encode()


@contextmanager
def standing_in(answer, snapshot_url):
    """The snapshot's bucket and the "own" workgroup's exist, and are empty."""

    def keep_the_question(params, context, **_):
        context["asked"] = dict(params)

    with (
        serving(create_backend_app("s3")) as url,
        mock.patch.dict(os.environ, AWS_ENDPOINT_URL_S3=url),
    ):
        s3 = boto3.Session().client("s3")
        buckets = snapshot_url.split("/")[2], "analysts"
        for bucket in buckets:
            s3.create_bucket(Bucket=bucket)
        stand_in = StandIn(answer, snapshot_url, s3)
        hooks = [
            (f"{event}.{service}", hook)
            for service in ("athena", "glue")
            for event, hook in (
                ("before-parameter-build", keep_the_question),
                ("before-call", stand_in),
            )
        ]
        BUILTIN_HANDLERS.extend(hooks)
        try:
            yield stand_in
        finally:
            for hook in hooks:
                BUILTIN_HANDLERS.remove(hook)
            for bucket in map(boto3.Session().resource("s3").Bucket, buckets):
                bucket.objects.delete()
                bucket.delete()
