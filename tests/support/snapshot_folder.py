"""A snapshot that a test makes and reads."""

import json

import duckdb

from tests.support.client import Client
from tests.support.stamper import run_scheduled

FEW_SEGMENTS = 3


class Snapshot:
    """In a folder, as the functions and an analyst see it."""

    def __init__(self, folder, command):
        self.folder = folder
        self._command = command

    def make(self, *options):
        done = self._command("snapshot", "--to", self.folder, "--json", *options)
        assert done.code == 0, done.err
        return done.json()

    def run_function(self, milliseconds_left=lambda: 780_000):
        return run_scheduled("sweep_table", milliseconds_left)

    def rows(self, where="true"):
        files = [str(self.folder / "turns/*.parquet")]
        found = duckdb.sql(f"FROM read_parquet(?) WHERE {where} ORDER BY ALL", params=files)
        return [dict(zip(found.columns, row, strict=True)) for row in found.fetchall()]

    def manifest(self):
        return json.loads((self.folder / "feedback-snapshot.json").read_text())

    def report(self, **query):
        reply = Client().fleet(**query)
        assert reply.status_code == 200, reply.text
        return reply.json

    def decision(self, **query):
        return Client().decision(**query).json
