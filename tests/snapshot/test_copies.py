"""A reader keeps its verified copies of the files, and fetches only those that change."""

import errno
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from response_feedback.deadline import deadline
from response_feedback.errors import SnapshotUnavailable
from response_feedback.snapshot.reading import SnapshotFiles
from response_feedback.snapshot.store import FolderStore, store_at
from tests.support.client import Client
from tests.support.project import run
from tests.support.snapshots import add_rated_answers, our_table


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return lambda: [path for path in folder.rglob("*") if path.is_file()]


@pytest.fixture
def fetched(monkeypatch):
    read, names = FolderStore.read, []

    def recorded_read(store, name):
        if name.startswith("turns/"):
            names.append(name)
        return read(store, name)

    monkeypatch.setattr(FolderStore, "read", recorded_read)
    return names


@pytest.fixture(autouse=True)
def files(table, snapshot, temporary):
    add_rated_answers(table)
    snapshot.make()
    return SnapshotFiles(store_at(str(snapshot.folder)))


def contents(files):
    with files.copied(files.find(our_table())) as paths:
        return [path.read_bytes() for path in paths]


def stored(snapshot):
    return [path.read_bytes() for path in sorted(snapshot.folder.glob("turns/*"))]


def test_a_warm_function_fetches_only_the_files_that_have_changed(table, snapshot, fetched):
    api = Client()
    api.fleet()
    fetched.clear()
    assert (api.fleet().json["traffic"]["answers"], fetched) == (6, [])

    add_rated_answers(table, range(6, 18))
    snapshot.run_function()
    fetched.clear()  # The sweep reads the file that it replaces, to find who was erased.
    assert api.fleet().json["traffic"]["answers"] == len(snapshot.rows()) > 6
    assert fetched == ["turns/segment-00.parquet"]


def test_copies_stay_still_while_in_use_and_old_ones_then_go(table, snapshot, files, temporary):
    before = stored(snapshot)
    with files.copied(files.find(our_table())) as in_use:
        add_rated_answers(table, range(6, 12))
        snapshot.make()
        assert contents(files) == stored(snapshot) != before
        assert [path.read_bytes() for path in in_use] == before

    assert sorted(path.read_bytes() for path in temporary()) == sorted(stored(snapshot))


def test_requests_at_once_share_one_fetch(snapshot, files, fetched):
    found = files.find(our_table())

    def request(_):
        with files.copied(found) as paths:
            return [path.read_bytes() for path in paths]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(request, range(8))) == [stored(snapshot)] * 8
    assert len(fetched) == len(set(fetched))


def test_what_was_fetched_before_a_timeout_is_kept(snapshot, files, fetched, monkeypatch):
    found, read = files.find(our_table()), FolderStore.read

    def slow_read(store, name):
        time.sleep(0.3)
        return read(store, name)

    with monkeypatch.context() as slow:
        slow.setattr("response_feedback.snapshot.copies.COPIES_AT_ONCE", 1)
        slow.setattr(FolderStore, "read", slow_read)
        with (
            deadline(0.3),
            pytest.raises(SnapshotUnavailable, match="too long"),
            files.copied(found),
        ):
            pass

    assert contents(files) == stored(snapshot)
    assert len(fetched) == len(set(fetched))


def test_a_full_disk_is_named_and_freed(snapshot, files, temporary, monkeypatch):
    write = Path.write_bytes

    def write_unless_last(path, data):
        if data == stored(snapshot)[-1]:
            write(path, data[:10])
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, data)

    with monkeypatch.context() as full:
        full.setattr(Path, "write_bytes", write_unless_last)
        with pytest.raises(SnapshotUnavailable, match="No space left"):
            contents(files)

    assert (temporary(), contents(files)) == ([], stored(snapshot))


def test_copies_that_the_system_has_cleared_out_are_fetched_again(snapshot, files, temporary):
    contents(files)
    (copies := temporary())[0].unlink()
    assert contents(files) == stored(snapshot)
    for path in temporary():
        path.unlink()
    copies[0].parent.rmdir()
    assert contents(files) == stored(snapshot)


def test_a_reader_leaves_no_copy_at_exit(snapshot, temporary):
    script = """
import sys
from response_feedback.settings import Settings
from response_feedback.snapshot.reading import SnapshotFiles
from response_feedback.snapshot.store import store_at
from response_feedback.table.table import Table
files = SnapshotFiles(store_at(sys.argv[1]))
with files.copied(files.find(Table.from_settings(Settings.from_environment()))) as paths:
    print(len(paths))
"""
    done = run(sys.executable, "-c", script, snapshot.folder)
    assert (done.stdout, temporary()) == ("3\n", [])
