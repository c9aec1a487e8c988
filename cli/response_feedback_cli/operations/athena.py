"""Run the tally queries on Athena, for a snapshot that is too large for one machine."""

import csv
import io
import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from response_feedback.errors import SnapshotUnavailable
from response_feedback.snapshot.columns import TABLE
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import RESULTS_FOLDER
from response_feedback.snapshot.sql import Engine
from response_feedback.snapshot.store import S3Store, Store

POLL_SECONDS = 0.25
_PARSERS: dict[str, Callable[[str], object]] = {
    "bigint": int,
    "integer": int,
    "double": float,
    "boolean": lambda text: text.lower() == "true",
    "timestamp": datetime.fromisoformat,
    "array": json.loads,
}


class Athena:
    longest_query = 250_000  # Its limit is 262,144 bytes.

    def __init__(self, store: S3Store, athena: Any, glue: Any, workgroup: str) -> None:
        self._store = store
        self._athena = athena
        self._glue = glue
        self._workgroup = workgroup
        self._database = ""

    @contextmanager
    def opened(self, _store: Store, _key: Key, _files: Sequence[str]) -> Iterator[Engine]:
        try:
            self._database = self._find_database()
            yield self
        except (BotoCoreError, ClientError) as error:
            raise SnapshotUnavailable(f"Athena could not be used. {error}") from None

    def rows(self, query: str) -> Iterator[tuple[Any, ...]]:
        execution = self._athena.start_query_execution(
            QueryString=query,
            QueryExecutionContext={"Database": self._database},
            WorkGroup=self._workgroup,
            ResultConfiguration={"OutputLocation": self._store.url_of(RESULTS_FOLDER)},
        )
        which = {"QueryExecutionId": execution["QueryExecutionId"]}
        output = self._finished(which)["ResultConfiguration"]["OutputLocation"]
        results = self._athena.get_query_results(**which, MaxResults=1)["ResultSet"]
        columns = results["ResultSetMetadata"]["ColumnInfo"]
        # By its name, because the emulator calls an array text.
        types = ["array" if one["Name"] == "raters" else one["Type"] for one in columns]
        parsers = [_PARSERS.get(kind, str) for kind in types]
        # The API gives 1,000 rows a call, so read its file. There, null is an empty cell.
        lines = csv.reader(io.StringIO(self._result_file(output).decode(), newline=""))
        next(lines)
        for cells in lines:
            pairs = zip(parsers, cells, strict=True)
            yield tuple(parse(cell) if cell else None for parse, cell in pairs)

    def _find_database(self) -> str:
        """By its table's location, so that the queries cannot read another snapshot."""
        location = self._store.url_of(TABLE)
        tables = self._glue.get_paginator("get_tables")
        for name in (
            self._glue.get_paginator("get_databases").paginate().search("DatabaseList[].Name")
        ):
            for table in tables.paginate(DatabaseName=name, Expression=TABLE).search("TableList[]"):
                at = table.get("StorageDescriptor", {}).get("Location", "")
                if table["Name"] == TABLE and at.rstrip("/") == location.rstrip("/"):
                    return str(name)
        raise SnapshotUnavailable(f"No Glue table named {TABLE} is at {location}.")

    def _finished(self, which: dict[str, str]) -> Any:
        try:
            while True:
                execution = self._athena.get_query_execution(**which)["QueryExecution"]
                status = execution["Status"]
                if status["State"] == "SUCCEEDED":
                    return execution
                if status["State"] in ("FAILED", "CANCELLED"):
                    reason = status.get("StateChangeReason", status["State"])
                    raise SnapshotUnavailable(f"Athena's query did not finish. {reason}")
                time.sleep(POLL_SECONDS)
        except (KeyboardInterrupt, SystemExit):
            self._athena.stop_query_execution(**which)  # It would run on, and be billed.
            raise

    def _result_file(self, url: str) -> bytes:
        # A workgroup can send results to a bucket of its own.
        bucket, _, name = url.removeprefix("s3://").partition("/")
        if (data := self._store.in_bucket(bucket).read(name)) is None:
            raise SnapshotUnavailable(f"Athena's result is not at {url}.")
        return data
