"""Each kind of work: set it up, run it once, and check its result."""

from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta
from functools import partial
from itertools import chain
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.rig.replay import STATE_TABLE_NAME, ReplayedTable, replaying
from benchmarks.rig.results import Line
from benchmarks.scale import large_fleet, long_rollout, truth
from benchmarks.scale.answers import MODELS, Size
from benchmarks.scale.deployment import Deployment, kept_in
from benchmarks.scale.processes import NOW, RUNS_EVERY, CommandFailed, Run, run_command, run_program
from response_feedback.rollouts.check import Check
from response_feedback.settings import STATE_TABLE_VARIABLE
from response_feedback.snapshot.manifest import SEGMENTS
from response_feedback.table.keys import CHECKS
from response_feedback_cli.demo.host_rows import as_item

FEW_RATED = Size(answers=10_000_000, rated=300_000, days=large_fleet.DAYS)
ALL_RATED = Size(answers=1_000_000, rated=1_000_000, days=large_fleet.DAYS)
LONG_ROLLOUT = Size(answers=3_000_000, rated=90_000, days=long_rollout.DAYS)
MOST_ROWS_IN_A_STEP = 5000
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
        self._fleets: dict[tuple[Size, bool], tuple[Deployment, ReplayedTable]] = {}

    def fleet(self, size: Size, is_scored: bool = False) -> tuple[Deployment, ReplayedTable]:
        if (size, is_scored) not in self._fleets:
            kept = self._kept_data("fleet", size, large_fleet.write, is_scored)
            fleet, table = kept.linked_into(self._scratch), ReplayedTable(kept.items())
            _refresh_recent(fleet, table, NOW - RUNS_EVERY)
            table.unwind()
            self._fleets[size, is_scored] = fleet, table
        return self._fleets[size, is_scored]

    def report(self) -> Checked:
        return self._report(FEW_RATED)

    def scored_report(self) -> Checked:
        run, size = (
            self._on_a_fleet(FEW_RATED, "report", is_scored=True),
            FEW_RATED.times(self._scale),
        )
        return _checked(
            run, chain(truth.of_report(run.result, size), truth.of_scores(run.result, size))
        )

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

    def step(self) -> Checked:
        return self._step(is_scored=False)

    def scored_step(self) -> Checked:
        return self._step(is_scored=True)

    def _step(self, *, is_scored: bool) -> Checked:
        kept = self._kept_data("rollout", LONG_ROLLOUT, long_rollout.write, is_scored)
        rollout = long_rollout.RUN_BY_SCORE if is_scored else long_rollout.RUN
        app = kept.linked_into(self._scratch)
        table = ReplayedTable(app.items(), state=long_rollout.state_items(rollout))
        # The first refresh reads the whole day, and the second is a routine one.
        for runs_ago in (2, 1):
            _refresh_recent(app, table, NOW - runs_ago * RUNS_EVERY)
        by_the_refresh = table.rows_read

        table.rewind_to(NOW, stamping_ran_at=NOW - RUNS_EVERY)
        settings = {STATE_TABLE_VARIABLE: STATE_TABLE_NAME, "SNAPSHOT_URL": app.snapshot}
        with replaying(table):
            run = run_program("scheduled_step", settings=settings)
        check = _check_written_to(table)
        faults = [*truth.of_step(check, long_rollout.counts_by_arm(app))]
        faults += truth.of_compared_scores(check["decision"]) if is_scored else ()
        most_rows = None if is_scored else MOST_ROWS_IN_A_STEP
        counts = [
            Line("Rows read", f"{table.rows_read:,}", table.rows_read, most_rows),
            Line("Rows read by the refresh before it", f"{by_the_refresh:,}"),
        ]
        return _checked(run, faults)._replace(counts=counts)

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

    def _kept_data(
        self, name: str, size: Size, write: Callable[..., None], is_scored: bool
    ) -> Deployment:
        name, size = "scored-" * is_scored + name, size.times(self._scale)
        return kept_in(self._kept, name, size, partial(write, is_scored=is_scored))

    def _report(self, size: Size) -> Checked:
        run = self._on_a_fleet(size, "report")
        return _checked(run, truth.of_report(run.result, size.times(self._scale)))

    def _on_a_fleet(self, size: Size, *command: str, is_scored: bool = False) -> Run:
        fleet, table = self.fleet(size, is_scored)
        with replaying(table):
            return run_command(*command, "--snapshot", fleet.snapshot)


def _refresh_recent(deployment: Deployment, table: ReplayedTable, at: datetime) -> None:
    table.rewind_to(at, stamping_ran_at=at - RUNS_EVERY)
    with replaying(table):
        run_program("refresh_recent", deployment.snapshot, at=at)


def _check_written_to(table: ReplayedTable) -> Any:
    for call in table.state_writes:
        if call["Key"]["PK"]["S"] == CHECKS:
            body = call["ExpressionAttributeValues"][":body"]["S"]
            return Check.model_validate_json(body).model_dump(mode="json", by_alias=True)
    raise CommandFailed("The step stored no check.")


def _checked(run: Run, faults: Iterable[str]) -> Checked:
    return Checked(run, list(dict.fromkeys(faults)))
