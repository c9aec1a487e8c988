"""Run a query on Athena and download its result, for a snapshot too large for one machine."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from boto3.exceptions import Boto3Error
from botocore.exceptions import BotoCoreError, ClientError

from response_feedback.errors import SnapshotUnavailable
from response_feedback.snapshot.columns import TABLE
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.manifest import RESULTS_FOLDER
from response_feedback.snapshot.store import S3Store, Store

POLL_SECONDS = 0.25
_PARSERS: dict[str, Callable[[str], object]] = {
    "bigint": int,
    "integer": int,
    "double": float,
    "boolean": lambda text: text.lower() == "true",
    "timestamp": datetime.fromisoformat,
}


class Athena:
    longest_query = 250_000  # Its limit is 262,144 bytes.

    def __init__(self, store: S3Store, athena: Any, glue: Any, s3: Any, workgroup: str) -> None:
        self._store = store
        self._athena = athena
        self._glue = glue
        self._s3 = s3
        self._workgroup = workgroup

    def extract(self, query: str, into: Path) -> None:
        """Save the result as Athena's CSV: a header, every value quoted, and nothing for NULL."""
        try:
            execution = self._finished(self._start(query))
            location = execution.get("ResultConfiguration", {}).get("OutputLocation")
            if location and not _manages_results(execution):
                bucket, _, key = location.removeprefix("s3://").partition("/")
                self._s3.download_file(bucket, key, str(into))
            else:
                self._save_page_by_page(execution["QueryExecutionId"], into)
        except (BotoCoreError, Boto3Error, ClientError, OSError) as error:
            raise SnapshotUnavailable(f"Athena could not be used. {error}") from None

    @contextmanager
    def opened(self, _store: Store, _key: Key, _files: Sequence[str]) -> Iterator[Any]:
        try:
            yield self
        except (BotoCoreError, ClientError) as error:
            raise SnapshotUnavailable(f"Athena could not be used. {error}") from None

    def rows(self, query: str) -> Iterator[tuple[Any, ...]]:
        which = {"QueryExecutionId": self._finished(self._start(query))["QueryExecutionId"]}
        pages = self._athena.get_paginator("get_query_results").paginate(**which)
        for number, results in enumerate(page["ResultSet"] for page in pages):
            parsers = [_parser(column) for column in results["ResultSetMetadata"]["ColumnInfo"]]
            for row in results["Rows"][1 if number == 0 else 0 :]:  # The first is the header.
                yield tuple(
                    parse(cell["VarCharValue"]) if cell else None
                    for parse, cell in zip(parsers, row["Data"], strict=True)
                )

    @cached_property
    def _database(self) -> str:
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

    @cached_property
    def _workgroup_keeps_results(self) -> bool | None:
        """None if we may not ask."""
        try:
            workgroup = self._athena.get_work_group(WorkGroup=self._workgroup)["WorkGroup"]
        except ClientError as error:
            if error.response["Error"].get("Code") == "AccessDeniedException":
                return None
            raise
        settings = workgroup.get("Configuration", {})
        location = settings.get("ResultConfiguration", {}).get("OutputLocation")
        return bool(location) or _manages_results(settings)

    def _start(self, query: str) -> str:
        def start(**results: object) -> str:
            started = self._athena.start_query_execution(
                QueryString=query,
                QueryExecutionContext={"Database": self._database},
                WorkGroup=self._workgroup,
                **results,
            )
            return str(started["QueryExecutionId"])

        if self._workgroup_keeps_results:
            return start()
        if self._workgroup_keeps_results is None:
            # Athena refuses a query whose result has nowhere to go, which tells us as much.
            with suppress(self._athena.exceptions.InvalidRequestException):
                return start()
        return start(ResultConfiguration={"OutputLocation": self._store.url_of(RESULTS_FOLDER)})

    def _finished(self, query_id: str) -> dict[str, Any]:
        try:
            while True:
                reply = self._athena.get_query_execution(QueryExecutionId=query_id)
                execution: dict[str, Any] = reply["QueryExecution"]
                state = execution["Status"]["State"]
                if state in ("SUCCEEDED", "FAILED", "CANCELLED"):
                    break
                time.sleep(POLL_SECONDS)
        except BaseException:
            # Ctrl-C, mostly. The query would run on, and be billed.
            with suppress(BotoCoreError, ClientError):
                self._athena.stop_query_execution(QueryExecutionId=query_id)
            raise
        if state != "SUCCEEDED":
            reason = execution["Status"].get("StateChangeReason", state)
            raise SnapshotUnavailable(f"Athena's query did not finish. {reason}")
        return execution

    def _save_page_by_page(self, query_id: str, into: Path) -> None:
        """Results that Athena manages itself are in no bucket that we can read."""
        pages = self._athena.get_paginator("get_query_results").paginate(QueryExecutionId=query_id)
        with into.open("w", encoding="utf-8", newline="") as file:
            for row in pages.search("ResultSet.Rows[]"):  # The first is the header.
                file.write(
                    ",".join(_field(cell.get("VarCharValue")) for cell in row["Data"]) + "\n"
                )


def _field(value: str | None) -> str:
    # Before Python 3.12, the csv module writes NULL and empty text alike.
    return "" if value is None else '"{}"'.format(value.replace('"', '""'))


def _manages_results(settings: dict[str, Any]) -> bool:
    return bool(settings.get("ManagedQueryResultsConfiguration", {}).get("Enabled"))


def _parser(column: dict[str, str]) -> Callable[[str], object]:
    # The one array goes by its name, because the emulator calls it text.
    return json.loads if column["Name"] == "raters" else _PARSERS.get(column["Type"], str)
