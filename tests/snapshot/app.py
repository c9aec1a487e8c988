"""An app with the recorder, beside a snapshot whose clock the test moves."""

from datetime import timedelta

import duckdb

from response_feedback.recorder import Recorder
from response_feedback.snapshot.key import Key
from response_feedback.snapshot.recent import RECENT_FILE
from response_feedback.snapshot.store import FolderStore
from response_feedback.snapshot.sweep import Sweep
from response_feedback.table.pacing import TableBudget
from tests.support.client import Client
from tests.support.responses import anthropic
from tests.support.rows import ago
from tests.support.snapshots import our_table


class App:
    def __init__(self, table, snapshot, clock):
        self.recorder = Recorder(table.resource.name, strict=True)
        self.file = snapshot.folder / RECENT_FILE
        self._snapshot = snapshot
        self._clock = clock

    def wait(self, **length):
        self._clock.shift(timedelta(**length))

    def block(self, user="user-1", session="s1", message=3, **facts):
        return self.recorder.answer(user_id=user, session_id=session, message_id=message, **facts)

    def answer(self, *ids, usd=0.25, model="m", **facts):
        with self.block(*ids, **facts) as block:
            block.add(anthropic(), model_id=model, cost_usd=usd)

    def refresh(self):
        table, store = our_table(), FolderStore(self._snapshot.folder)
        Sweep(table, store, TableBudget(table, 250), counters_on=True).refresh_recent()

    def settle(self):
        """All that has been written so far goes into the file's rows."""
        self.wait(minutes=70)
        self.refresh()

    def figures(self, **environment):
        report = Client(**environment).fleet(**{"from": f"{ago(days=9):%F}"}).json
        assert report["traffic"].pop("asOf") > ago(minutes=1).isoformat()
        return {name: report[name] for name in ("totals", "traffic", "arms", "findings", "reasons")}

    def spend(self):
        traffic = self.figures()["traffic"]
        return traffic["answers"], traffic["totalUsd"]

    def thumbs(self):
        totals = self._snapshot.report()["totals"]
        return totals["up"], totals["down"]

    def decrypted(self):
        key = Key.kept_in(FolderStore(self._snapshot.folder))
        return key.cipher("recent").decrypt(self.file.read_bytes())

    def kinds_in_file(self):
        parquet = self._snapshot.folder.with_name("recent.parquet")
        parquet.write_bytes(self.decrypted().partition(b"\n")[2])
        found = duckdb.sql("SELECT kind FROM read_parquet(?) ORDER BY 1", params=[str(parquet)])
        return [kind for (kind,) in found.fetchall()]
