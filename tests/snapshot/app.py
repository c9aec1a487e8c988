"""An app with the recorder, beside a snapshot whose clock the test moves."""

from contextlib import contextmanager
from datetime import timedelta
from functools import cached_property

import duckdb

from response_feedback.analysis.load.loader import Loader
from response_feedback.analysis.load.sources import source_at
from response_feedback.analysis.question import Question
from response_feedback.analysis.sums.traffic import TrafficSums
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

    @cached_property
    def api(self):
        return Client()

    def figures(self, **environment):
        api = Client(**environment) if environment else self.api
        report = api.fleet(**{"from": f"{ago(days=9):%F}"}).json
        assert report["traffic"].pop("asOf") > ago(minutes=1).isoformat()
        return {name: report[name] for name in ("totals", "traffic", "arms", "findings", "reasons")}

    @contextmanager
    def loaded(self, *, with_snapshot=True):
        """What a report is made from. A whole report would also sum it by every dimension."""
        table, question = our_table(), Question.model_validate({"days": "9"})
        source = source_at(str(self._snapshot.folder)) if with_snapshot else None
        now = table.now()
        with Loader(table, source).load(question, question.span(now), now) as loaded:
            yield loaded.engine, TrafficSums(question, loaded)

    def spend_and_thumbs(self, **how):
        with self.loaded(**how) as (engine, sums):
            traffic = sums.of_fleet()
            (thumbs,) = engine.rows(
                "SELECT count(*) FILTER (NOT hit), count(*) FILTER (hit) FROM thumbs"
            )
        assert traffic.as_of > ago(minutes=1).isoformat()
        return (traffic.answers, traffic.total_usd), thumbs

    def spend(self, **how):
        return self.spend_and_thumbs(**how)[0]

    def thumbs(self):
        return self.spend_and_thumbs()[1]

    def decrypted(self):
        key = Key.kept_in(FolderStore(self._snapshot.folder))
        return key.cipher("recent").decrypt(self.file.read_bytes())

    def kinds_in_file(self):
        parquet = self._snapshot.folder.with_name("recent.parquet")
        parquet.write_bytes(self.decrypted().partition(b"\n")[2])
        found = duckdb.sql("SELECT kind FROM read_parquet(?) ORDER BY 1", params=[str(parquet)])
        return [kind for (kind,) in found.fetchall()]
