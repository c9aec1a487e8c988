"""Run the tally queries on Athena, for a snapshot that is too large for one machine."""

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

    def __init__(self, store: S3Store, athena: Any, glue: Any, workgroup: str) -> None:
        self._store = store
        self._athena = athena
        self._glue = glue
        self._workgroup = workgroup
        self._database = ""

    @contextmanager
    def opened(self, _store: Store, _key: Key, _files: Sequence[str]) -> Iterator[Any]:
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
        self._wait_for(which)
        pages = self._athena.get_paginator("get_query_results").paginate(**which)
        for number, results in enumerate(page["ResultSet"] for page in pages):
            parsers = [_parser(column) for column in results["ResultSetMetadata"]["ColumnInfo"]]
            for row in results["Rows"][1 if number == 0 else 0 :]:  # The first is the header.
                yield tuple(
                    parse(cell["VarCharValue"]) if cell else None
                    for parse, cell in zip(parsers, row["Data"], strict=True)
                )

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

    def _wait_for(self, which: dict[str, str]) -> None:
        try:
            while True:
                status = self._athena.get_query_execution(**which)["QueryExecution"]["Status"]
                if status["State"] == "SUCCEEDED":
                    return
                if status["State"] in ("FAILED", "CANCELLED"):
                    reason = status.get("StateChangeReason", status["State"])
                    raise SnapshotUnavailable(f"Athena's query did not finish. {reason}")
                time.sleep(POLL_SECONDS)
        except (KeyboardInterrupt, SystemExit):
            self._athena.stop_query_execution(**which)  # It would run on, and be billed.
            raise


def _parser(column: dict[str, str]) -> Callable[[str], object]:
    # The one array goes by its name, because the emulator calls it text.
    return json.loads if column["Name"] == "raters" else _PARSERS.get(column["Type"], str)
