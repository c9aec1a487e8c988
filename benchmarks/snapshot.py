"""The report from a large snapshot, and the sweep. Each also runs at ten times its size."""

import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from math import ceil
from tempfile import TemporaryDirectory

from benchmarks import bill
from benchmarks.rig.large_fleet import live_thumbs, segment_rows, write_snapshot
from benchmarks.rig.replay import Run, pages_of, replaying, run_command
from benchmarks.targets import Line, amount
from response_feedback.snapshot.manifest import SEGMENTS
from response_feedback.snapshot.store import store_at
from response_feedback.table.keys import thumb_partition
from response_feedback.table.projections import Projection

MILLION = 1_000_000


def report(answers: int, rated: int, times: int) -> Run:
    """The snapshot is 23 hours old, so a further day's thumbs come from the index."""
    now, answers, rated = datetime.now(UTC), answers * times, rated * times
    live = {1: rated // 35, -1: rated // 140}
    pages = {
        thumb_partition(value): pages_of(live_thumbs(count, value, now), Projection.STAMPED)
        for value, count in live.items()
    }
    with TemporaryDirectory() as folder, replaying(pages):
        write_snapshot(store_at(folder), answers, rated, as_of=now - timedelta(hours=23))
        run = run_command("report", "--snapshot", folder)
    assert run.result["traffic"]["answers"] == answers, run.result["snapshot"]
    assert run.result["totals"]["thumbs"] == rated + sum(live.values())
    return run


def sweep(rows: int, times: int) -> Run:
    """Every segment is given the same rows."""
    in_a_segment = segment_rows(ceil(rows * times / SEGMENTS), datetime.now(UTC))
    with (
        TemporaryDirectory() as folder,
        replaying({"Scan": pages_of(in_a_segment, Projection.SWEEP)}),
    ):
        run = run_command("snapshot", "--to", folder)
    assert run.result["rowsRead"] >= rows * times
    return run


def measure(name: str, work: Callable[[int], Run], seconds: float) -> tuple[list[Line], Run]:
    once, tenfold = work(1), work(10)
    lines = [
        amount(f"{name}: CPU", once.cpu, seconds, " s"),
        amount("Peak memory", once.peak_mb, 1000, " MB"),
        amount(
            f"Ten times that ({tenfold.cpu:.0f} s, {tenfold.peak_mb:,.0f} MB)",
            tenfold.cpu / once.cpu,
            12,
            "×",
        ),
    ]
    print(*lines, sep="\n", flush=True)
    return lines, tenfold


def main() -> int:
    print("| Work | Result | Target | |\n|---|---|---|---|")
    few_rated, _ = measure(
        "Report on 10 million answers, 300,000 rated", partial(report, 10 * MILLION, 300_000), 12
    )
    all_rated, _ = measure(
        "Report on 1 million answers, all rated", partial(report, MILLION, MILLION), 15
    )
    swept, tenfold = measure("Sweep of 1 million rows", partial(sweep, MILLION), 60)
    print("", bill.sweep_table(cpu_per_row=tenfold.cpu / tenfold.result["rowsRead"]), sep="\n")
    return int(any(line.missed for line in few_rated + all_rated + swept))


if __name__ == "__main__":
    sys.exit(main())
