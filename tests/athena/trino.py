"""Trino on loopback. Athena's engine is Trino, so this is the nearest thing that runs here."""

import json
import time
from contextlib import contextmanager
from subprocess import STDOUT

import urllib3

from tests.support.athena import DATABASE, QueryFailed
from tests.support.project import ROOT, free_port, running, wait_for_port

INSTALLED = ROOT / ".tools/trino"
SERVER = INSTALLED / "opt/trino-server"
SECONDS_TO_START = 300
# Trino answers this before it has a node, when a query on a table would still fail.
ACTIVE_NODES = "SELECT node_id FROM system.runtime.nodes WHERE state = 'active'"


class Trino:
    def __init__(self, url):
        self._url = url

    def answer(self, query):
        """The header and the rows, as the text that Athena would give."""
        session = {"User": "tests", "Catalog": "hive", "Schema": DATABASE, "Time-Zone": "UTC"}
        headers = {f"X-Trino-{name}": value for name, value in session.items()}
        call = {"method": "POST", "url": f"{self._url}/v1/statement", "body": query.encode()}
        columns, rows = [], []
        while call["url"]:
            reply = urllib3.request(**call, headers=headers, timeout=120)
            if reply.status != 200:
                raise QueryFailed(f"Trino answered {reply.status}.")
            # A double keeps Java's spelling, such as 1.0E-6.
            page = json.loads(reply.data, parse_float=str)
            if "error" in page:
                raise QueryFailed(f"{page['error']['message']}\n{query}")
            columns = page.get("columns", columns)
            rows += page.get("data", ())
            call = {"method": "GET", "url": page.get("nextUri")}
        header = [column["name"] for column in columns]
        return [header, *([_as_text(value) for value in row] for row in rows)]

    def declare(self, table, columns, folder):
        """`columns` have Glue's types."""
        listed = ", ".join(f'"{name}" {_in_trino(kind)}' for name, kind in columns)
        self.answer(f"CREATE SCHEMA {DATABASE}")
        self.answer(
            f"CREATE TABLE {table} ({listed}) "
            f"WITH (format = 'PARQUET', external_location = '{folder.as_uri()}')"
        )

    def wait_until_ready(self):
        give_up_at = time.monotonic() + SECONDS_TO_START
        while True:
            try:
                if self.answer(ACTIVE_NODES)[1:]:
                    return
                raise QueryFailed("Trino has no active node.")
            except QueryFailed:
                if time.monotonic() > give_up_at:
                    raise
                time.sleep(1)


def _in_trino(glue_type):
    return glue_type.replace("string", "varchar").replace("<", "(").replace(">", ")")


def _as_text(value):
    match value:
        case None:
            return None
        case bool():
            return str(value).lower()
        case list():
            return f"[{', '.join(map(_as_part, value))}]"
        case dict():
            return f"{{{', '.join(f'{key}={_as_part(part)}' for key, part in value.items())}}}"
    return str(value)


def _as_part(value):
    return "null" if value is None else _as_text(value)


@contextmanager
def started_in(folder):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    # Loading the other fifty plugins would take most of the start.
    (folder / "plugin").mkdir()
    (folder / "plugin/hive").symlink_to(SERVER / "plugin/hive")
    (folder / "etc/catalog").mkdir(parents=True)
    settings = {
        "etc/config.properties": {
            "node.environment": "test",
            "node.bind-ip": "127.0.0.1",
            "node.internal-address": "127.0.0.1",
            "http-server.http.port": port,
            "discovery.uri": url,
            "task.concurrency": 1,
            "plugin.dir": folder / "plugin",
        },
        "etc/catalog/hive.properties": {
            "connector.name": "hive",
            "hive.metastore": "file",
            "hive.metastore.catalog.dir": (folder / "metastore").as_uri(),
            "hive.timestamp-precision": "MILLISECONDS",  # As Athena reads a Glue timestamp.
        },
    }
    for name, values in settings.items():
        (folder / name).write_text("".join(f"{key}={value}\n" for key, value in values.items()))
    command = [
        *(
            INSTALLED / "bin/java",
            "-Xmx2G",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-Duser.timezone=UTC",
        ),
        *("-Djdk.attach.allowAttachSelf=true", "-Dconfig=etc/config.properties"),
        *("-cp", SERVER / "lib/*", "io.trino.server.TrinoServer"),
    ]
    with (
        (folder / "log").open("w") as log,
        running(*command, cwd=folder, stdout=log, stderr=STDOUT) as process,
    ):
        wait_for_port(process, port)
        trino = Trino(url)
        trino.wait_until_ready()
        yield trino
