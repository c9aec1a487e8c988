"""Each kind of work: set it up, run it once, and check its result."""

from collections.abc import Iterable, Sequence
from datetime import timedelta
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.rig.replay import ReplayedTable, replaying
from benchmarks.rig.results import Line
from benchmarks.scale import large_fleet, truth
from benchmarks.scale.answers import MODELS, Size
from benchmarks.scale.deployment import Deployment, kept_in
from benchmarks.scale.processes import NOW, Run, run_command, run_program
from response_feedback.snapshot.manifest import SEGMENTS
from response_feedback_cli.demo.host_rows import as_item

FEW_RATED = Size(answers=10_000_000, rated=300_000, days=large_fleet.DAYS)
ALL_RATED = Size(answers=1_000_000, rated=1_000_000, days=large_fleet.DAYS)
COLD_THUMBS = 1000
SWEPT_ROWS = 1_000_000
CONTROL, CANDIDATE = MODELS[:2]
DECISION_DAYS = large_fleet.DAYS + 2  # These dates cover every answer and every thumb.
DECISION = (
    *("decide", "--dimension", "model", "--control", CONTROL, "--candidate", CANDIDATE),
    *("--from", str(NOW.date() - timedelta(days=DECISION_DAYS - 1))),
)


class Checked(NamedTuple):
    run: Run
    faults: Sequence[str]
    counts: Sequence[Line] = ()  # What was measured besides CPU and memory.


class Trials:
    def __init__(self, kept: Path, scratch: Path, scale: float) -> None:
        self._kept = kept
        self._scratch = scratch
        self._scale = scale
        self._fleets: dict[Size, tuple[Deployment, ReplayedTable]] = {}

    def fleet(self, size: Size) -> tuple[Deployment, ReplayedTable]:
        if size not in self._fleets:
            kept = kept_in(self._kept, "fleet", size.times(self._scale), large_fleet.write)
            self._fleets[size] = kept.linked_into(self._scratch), ReplayedTable(kept.items())
        return self._fleets[size]

    def report(self) -> Checked:
        return self._report(FEW_RATED)

    def tenfold_report(self) -> Checked:
        return self._report(FEW_RATED.times(10))

    def all_rated_report(self) -> Checked:
        return self._report(ALL_RATED)

    def decision(self) -> Checked:
        run = self._on_a_fleet(FEW_RATED, *DECISION)
        return _checked(run, truth.of_decision(run.result, DECISION_DAYS))

    def watch(self) -> Checked:
        run = self._on_a_fleet(FEW_RATED, "watch")
        return _checked(run, truth.of_watch(run.result))

    def bare_query(self) -> Checked:
        fleet, _ = self.fleet(FEW_RATED)
        run = run_program("bare_query", fleet.parquet_files)
        return _checked(run, truth.equal("answers", run.result["answers"], fleet.size.answers))

    def peer(self) -> Checked:
        fleet, _ = self.fleet(FEW_RATED)
        run = run_program("peer", fleet.parquet_files, CONTROL, CANDIDATE)
        return _checked(run, truth.of_peer(run.result, fleet.size, arms=len(MODELS)))

    def cold_report(self) -> Checked:
        with replaying(ReplayedTable(large_fleet.live_thumbs(COLD_THUMBS))):
            run = run_command("report")
        return _checked(run, truth.equal("thumbs", run.result["totals"]["thumbs"], COLD_THUMBS))

    def sweep(self) -> Checked:
        in_a_segment = large_fleet.segment_rows(ceil(SWEPT_ROWS * self._scale / SEGMENTS))
        table = ReplayedTable(segment=map(as_item, in_a_segment))
        with replaying(table), TemporaryDirectory() as empty:
            run = run_command("snapshot", "--to", empty)
        rows = len(in_a_segment) * SEGMENTS
        return _checked(run, truth.equal("rows read", run.result["rowsRead"], rows))

    def _report(self, size: Size) -> Checked:
        run = self._on_a_fleet(size, "report")
        return _checked(run, truth.of_report(run.result, size.times(self._scale)))

    def _on_a_fleet(self, size: Size, *command: str) -> Run:
        fleet, table = self.fleet(size)
        with replaying(table):
            return run_command(*command, "--snapshot", fleet.snapshot)


def _checked(run: Run, faults: Iterable[str]) -> Checked:
    return Checked(run, list(dict.fromkeys(faults)))
