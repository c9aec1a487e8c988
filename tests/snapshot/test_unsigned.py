"""A snapshot swept by the release that did not sign its manifest."""

import os
import shutil
import sys

import pytest

from tests.support.client import Client
from tests.support.project import run
from tests.support.rows import ago
from tests.support.snapshots import (
    SEGMENT,
    add_rated_answers,
    edit,
    flip_a_bit,
    in_manifest,
    outcome,
)

RELEASE = "c978e38"
SWEEP = """
import sys
from response_feedback.settings import Settings
from response_feedback.services import sweep
from response_feedback.snapshot.store import store_at
from response_feedback.services.pacing import ReadBudget
from response_feedback.table.table import Table
sweep.SEGMENTS = 3
table = Table.from_settings(Settings.from_environment())
sweep.Sweep(table, store_at(sys.argv[1]), ReadBudget(1e6), counters_on=False).refresh_all()
"""


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    run("git", "archive", f"{RELEASE}:layers/shared", "--output", folder / "code.tar")
    run("tar", "-xf", "code.tar", cwd=folder)
    return folder


@pytest.fixture(autouse=True)
def _swept_by_the_release(release, table, snapshot, monkeypatch):
    """Every test has the same rows, so the release sweeps them only once."""
    add_rated_answers(table)
    if not (swept := release / "snapshot").exists():
        run(sys.executable, "-c", SWEEP, swept, env=os.environ | {"PYTHONPATH": str(release)})
    shutil.copytree(swept, snapshot.folder)
    in_manifest(table=table.resource.name)(snapshot.folder)
    monkeypatch.setattr("response_feedback.snapshot.unsigned.SEGMENTS", 3)
    assert "signature" not in snapshot.manifest()


def test_it_is_whole_before_during_and_after_todays_sweep(snapshot):
    warm, raters = Client(), [row["rater"] for row in snapshot.rows()]
    for checksums in range(3):
        assert len(snapshot.manifest().get("checksums", ())) == checksums
        assert (outcome(snapshot), warm.fleet().json["traffic"]["answers"]) == (("ok", 6), 6)
        snapshot.run_function()

    assert outcome(snapshot) == ("ok", 6)
    assert [row["rater"] for row in snapshot.rows()] == raters


def test_a_file_that_the_sweep_has_not_reached_is_still_checked(snapshot):
    snapshot.run_function()
    edit(SEGMENT, flip_a_bit)(snapshot.folder)
    assert outcome(snapshot) == ("damaged", None)


HARMS = {
    "a flipped bit": edit(SEGMENT, flip_a_bit),
    "fewer segments": in_manifest(segments=2, sweptAt=dict.fromkeys("01", ago().isoformat())),
    "a sweep in the future": in_manifest(sweptAt=dict.fromkeys("012", ago(days=-1).isoformat())),
    "checksums": in_manifest(checksums={"0": {"size": 1, "crc32": 1}}),
}


@pytest.mark.parametrize("harm", HARMS)
def test_what_the_release_cannot_have_written_is_damaged_until_the_next_sweep(snapshot, harm):
    HARMS[harm](snapshot.folder)
    assert outcome(snapshot) == ("damaged", None)

    snapshot.make()
    assert outcome(snapshot) == ("ok", 6)
