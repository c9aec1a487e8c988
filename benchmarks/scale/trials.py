"""Each kind of work, run beside what it is compared with, and checked."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from math import ceil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from benchmarks.rig.release import Release
from benchmarks.rig.replay import ReplayedTable, replaying
from benchmarks.rig.results import interleaved
from benchmarks.scale import large_fleet
from benchmarks.scale.figures import differences
from benchmarks.scale.large_fleet import MODELS, SEGMENTS, Fleet, Size
from benchmarks.scale.outcome import Outcome
from benchmarks.scale.processes import NOW, Run, run_bare_query, run_released, run_todays
from response_feedback.background import in_background
from response_feedback_cli.demo.host_rows import as_item

DECISION_DAYS = 90
COLD_ROUNDS = 7  # At least. A cold report is short, so one slow run would decide it.


class Trials(NamedTuple):
    release: Release
    folder: Path
    scale: float
    rounds: int

    def report(self, size: Size) -> Outcome:
        fleet = self._fleet(size)
        outcome = self._on_a_snapshot(fleet, "report")
        return _with_faults(outcome, _report_faults(outcome.ours[0].result, fleet.size))

    def decision(self, size: Size) -> Outcome:
        # Today is half gone, and yesterday's thumbs are live.
        fleet = self._fleet(size._replace(days=DECISION_DAYS - 2))
        first_day = NOW.date() - timedelta(days=DECISION_DAYS - 1)
        arms = "--dimension", "model", "--control", MODELS[0], "--candidate", MODELS[1]
        outcome = self._on_a_snapshot(fleet, "decide", *arms, "--from", str(first_day))
        return _with_faults(outcome, _decision_faults(outcome.ours[0].result))

    def watch(self, size: Size) -> Outcome:
        outcome = self._on_a_snapshot(self._fleet(size), "watch")
        return _with_faults(outcome, _watch_faults(outcome.ours[0].result))

    def cold_report(self, thumbs: int) -> Outcome:
        with replaying(ReplayedTable(map(as_item, large_fleet.live_thumbs(thumbs)))):
            outcome = _in_turns(
                partial(run_todays, "report"),
                partial(run_released, self.release, "report"),
                max(self.rounds, COLD_ROUNDS),
            )
        counted = outcome.ours[0].result["totals"]["thumbs"]
        return _with_faults(outcome, _unless_equal("thumbs", counted, thumbs))

    def tenfold_report(self, size: Size) -> Outcome:
        def report(fleet: Fleet) -> Run:
            with replaying(ReplayedTable(fleet.indexed_thumbs())):
                return run_todays("report", "--snapshot", fleet.snapshot)

        large, usual = self._fleet(size.times(10)), self._fleet(size)
        trials = {
            "large": partial(report, large),
            "usual": partial(report, usual),
            "floor": partial(run_bare_query, large.parquet_files),
        }
        runs = interleaved(trials, self.rounds, warm_ups=0)
        faults = [
            *_report_faults(runs["large"][0].result, large.size),
            *_report_faults(runs["usual"][0].result, usual.size),
        ]
        return Outcome(runs["large"], runs["usual"], runs["floor"], faults)

    def sweep(self, rows: int) -> Outcome:
        def sweep(run: Callable[..., Run]) -> Run:
            with TemporaryDirectory() as empty:
                return run("snapshot", "--to", empty)

        in_a_segment = large_fleet.segment_rows(ceil(rows * self.scale / SEGMENTS))
        table = ReplayedTable(segment=map(as_item, in_a_segment))
        with replaying(table):
            outcome = _at_once(
                partial(sweep, run_todays),
                partial(sweep, partial(run_released, self.release)),
                self.rounds,
            )
        read = outcome.ours[0].result["rowsRead"]
        return _with_faults(outcome, _unless_equal("rows read", read, len(in_a_segment) * SEGMENTS))

    def _fleet(self, size: Size) -> Fleet:
        return large_fleet.kept_in(self.folder, size.times(self.scale), self.release)

    def _on_a_snapshot(self, fleet: Fleet, *command: str) -> Outcome:
        arguments = *command, "--snapshot", fleet.snapshot
        with replaying(ReplayedTable(fleet.indexed_thumbs())):
            outcome = _in_turns(
                partial(run_todays, *arguments),
                partial(run_released, self.release, *arguments),
                self.rounds,
            )
        floor = [run_bare_query(fleet.parquet_files) for _ in range(self.rounds)]
        return outcome._replace(floor=floor)


def _in_turns(todays: Callable[[], Run], released: Callable[[], Run], rounds: int) -> Outcome:
    runs = interleaved({"todays": todays, "released": released}, rounds, warm_ups=0)
    return _compared(runs["todays"], runs["released"])


def _at_once(todays: Callable[[], Run], released: Callable[[], Run], rounds: int) -> Outcome:
    """For long work, during which the machine's speed drifts. On one core, both get the same."""
    ours, theirs = [], []
    for _ in range(rounds):
        other = in_background(released)
        ours.append(todays())
        theirs.append(other.result())
    return _compared(ours, theirs)


def _compared(todays: list[Run], released: list[Run]) -> Outcome:
    return Outcome(todays, released, faults=list(differences(released[0].result, todays[0].result)))


def _with_faults(outcome: Outcome, faults: Iterator[str]) -> Outcome:
    return outcome._replace(faults=[*faults, *outcome.faults])


def _report_faults(report: Any, size: Size) -> Iterator[str]:
    yield from _unless_equal("the snapshot's status", report["snapshot"]["status"], "ok")
    yield from _unless_equal("answers", (report["traffic"] or {}).get("answers"), size.answers)
    yield from _unless_equal("thumbs", report["totals"]["thumbs"], size.rated + size.live)


def _decision_faults(decision: Any) -> Iterator[str]:
    yield from _unless_equal("the snapshot's status", decision["snapshot"]["status"], "ok")
    days = {look["date"] for look in decision["history"]}
    yield from _unless_equal("days in the history", len(days), DECISION_DAYS)


def _watch_faults(check: Any) -> Iterator[str]:
    # A check gives no status for its snapshot. But the table has no thumb old enough to be here.
    if not check["earlierThumbs"]:
        yield "the watch did not read the snapshot"


def _unless_equal(what: str, found: object, expected: object) -> Iterator[str]:
    if found != expected:
        yield f"{what}: {found}, and should be {expected}"
