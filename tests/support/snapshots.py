"""A little data for a snapshot, ways to harm its files, and a way to step into a sweep."""

import json

import duckdb

from response_feedback.settings import Settings
from response_feedback.snapshot.reading import SnapshotFiles
from response_feedback.snapshot.store import FolderStore
from response_feedback.table.table import Table
from tests.support.rows import ago

MANIFEST, SEGMENT = "feedback-snapshot.json", "turns/segment-01.parquet"


def add_rated_answers(table, users=range(6)):
    for number in users:
        who = {"user": f"u{number}", "at": ago(days=4, minutes=number)}
        table.add_cost(1, cost=0.1, modelInfo={"modelId": "m"}, **who)
        table.add_thumb(1, -1, **who)


def our_table():
    return Table.from_settings(Settings.from_environment())


def outcome(snapshot):
    """The report's status, and how many answers it has from the snapshot."""
    report = snapshot.report()
    return report["snapshot"]["status"], report["traffic"] and report["traffic"]["answers"]


def verified_answers(snapshot):
    """How many the segments hold, once a report's reader has accepted them. It makes no report."""
    files = SnapshotFiles(FolderStore(snapshot.folder))
    with files.copied(files.find(our_table())) as paths:
        return len(duckdb.read_parquet(list(map(str, paths))).filter("kind = 'answer'"))


def edit(name, change):
    return lambda folder: (folder / name).write_bytes(change((folder / name).read_bytes()))


def in_manifest(*, without=(), **changes):
    def change(data):
        kept = {name: value for name, value in json.loads(data).items() if name not in without}
        return json.dumps(kept | changes).encode()

    return edit(MANIFEST, change)


def flip_a_bit(data):
    return data[:30] + bytes([data[30] ^ 1]) + data[31:]


def before_writing(monkeypatch, prefix, action, *, skipping=0):
    """Once, do `action` just before a file whose name starts with `prefix` is written."""
    write, seen = FolderStore.write, []

    def interrupted_write(store, name, data):
        if name.startswith(prefix):
            seen.append(name)
            if len(seen) == skipping + 1:
                action()
        write(store, name, data)

    monkeypatch.setattr(FolderStore, "write", interrupted_write)
