"""The snapshot that 0.2.0 swept, whose manifest has no signature."""

from datetime import timedelta

import pytest

from tests.support.client import Client
from tests.support.frozen import NOW
from tests.support.snapshot_folder import FEW_SEGMENTS, Snapshot
from tests.support.snapshots import edit, flip_a_bit, in_manifest, outcome

pytestmark = pytest.mark.parametrize("archive", ["0.2.0"])

ANSWERS = 19
LAST_TO_BE_SWEPT = "turns/segment-95.parquet"


@pytest.fixture
def table(frozen):
    return frozen.table


@pytest.fixture
def snapshot(host, command, tmp_path, monkeypatch):
    # Only a sweep that starts afresh uses this number.
    monkeypatch.setattr("response_feedback.snapshot.sweep.SEGMENTS", FEW_SEGMENTS)
    return Snapshot(tmp_path / "snapshot", command)


def test_it_is_whole_before_during_and_after_todays_sweep(snapshot):
    warm, raters = Client(), sorted(row["rater"] for row in snapshot.rows())
    assert not snapshot.manifest().keys() & {"signature", "checksums"}
    before = warm.fleet().json
    assert (before["snapshot"]["status"], before["traffic"]["answers"]) == ("ok", ANSWERS)

    snapshot.run_function()

    assert len(snapshot.manifest()["checksums"]) == 1
    assert outcome(snapshot) == ("ok", ANSWERS)
    assert warm.fleet().json["traffic"]["answers"] == ANSWERS

    snapshot.make()

    assert (outcome(snapshot), len(snapshot.manifest()["checksums"])) == (("ok", ANSWERS), 96)
    assert sorted(row["rater"] for row in snapshot.rows()) == raters


def test_a_file_that_the_sweep_has_not_reached_is_still_checked(snapshot):
    snapshot.run_function()
    edit(LAST_TO_BE_SWEPT, flip_a_bit)(snapshot.folder)
    assert outcome(snapshot)[0] == "damaged"


def swept(segments, at):
    return dict.fromkeys(map(str, range(segments)), at.isoformat())


HARMS = {
    "a flipped bit": edit(LAST_TO_BE_SWEPT, flip_a_bit),
    "fewer segments": in_manifest(segments=2, sweptAt=swept(2, NOW)),
    "a sweep in the future": in_manifest(sweptAt=swept(96, NOW + timedelta(days=1))),
    "checksums": in_manifest(checksums={"0": {"size": 1, "crc32": 1}}),
}


@pytest.mark.parametrize("harm", HARMS)
def test_what_the_release_cannot_have_written_is_damaged_until_the_next_sweep(snapshot, harm):
    HARMS[harm](snapshot.folder)
    assert outcome(snapshot)[0] == "damaged"

    snapshot.make()
    assert outcome(snapshot) == ("ok", ANSWERS)
