"""Run the commands on large synthetic data, and exit 1 unless every row meets its target."""

import compileall
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import bill
from benchmarks.rig.release import ROOT, YARDSTICK, unpack
from benchmarks.rig.results import NO_SLOWER
from benchmarks.scale.large_fleet import Size
from benchmarks.scale.outcome import HEADER, Outcome, Target, median_cpu
from benchmarks.scale.processes import CommandFailed
from benchmarks.scale.trials import Trials

FEW_RATED = Size(answers=10_000_000, rated=300_000)
ALL_RATED = Size(answers=1_000_000, rated=1_000_000)
NEW_AGENTS = Size(answers=230_000, rated=230_000, days=23, new_agents=True)
FIFTH = Target(most_times=0.2)
HALF = Target(most_times=0.5, most_mb=1000)
TWELVEFOLD = Target(most_times=12)
MOST_FAULTS_SHOWN = 10


class Row(NamedTuple):
    work: str
    target: Target
    measure: Callable[[Trials], Outcome]


ROWS = {
    "few-rated": Row(
        "Report on 10 million answers, 300,000 rated", HALF, lambda run: run.report(FEW_RATED)
    ),
    "all-rated": Row(
        "Report on 1 million answers, all rated", HALF, lambda run: run.report(ALL_RATED)
    ),
    "decision": Row(
        "90-day decision on 1 million, all rated", HALF, lambda run: run.decision(ALL_RATED)
    ),
    "watch": Row("Watch check on 1 million, all rated", HALF, lambda run: run.watch(ALL_RATED)),
    "new-agents": Row(
        "Watch check on 240,000 thumbs from 20,000 users, with 20 new agents",
        FIFTH,
        lambda run: run.watch(NEW_AGENTS),
    ),
    "new-agents-wide": Row(
        "The same from 46,000 users",
        FIFTH,
        lambda run: run.watch(NEW_AGENTS._replace(users=46_000)),
    ),
    "cold": Row(
        "Cold report on 1,000 live thumbs",
        Target(most_seconds_more=0.5),
        lambda run: run.cold_report(1000),
    ),
    "few-rated-x10": Row(
        "Report on 100 million answers, 3 million rated",
        TWELVEFOLD,
        lambda run: run.tenfold_report(FEW_RATED),
    ),
    "all-rated-x10": Row(
        "Report on 10 million answers, all rated",
        TWELVEFOLD,
        lambda run: run.tenfold_report(ALL_RATED),
    ),
    "sweep": Row(
        "Sweep of 1 million rows",
        Target(most_times=NO_SLOWER, most_mb=1000),
        lambda run: run.sweep(1_000_000),
    ),
}


def options() -> Namespace:
    parser = ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)} (default: all)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep and reuse the data here")
    parser.add_argument("--scale", type=float, default=1, help="multiply the sizes (default: 1)")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each version (default: 3)")
    given = parser.parse_args()
    if unknown := [name for name in given.rows if name not in ROWS]:
        parser.error(f"no row is named {unknown[0]}. Choose from {', '.join(ROWS)}")
    if given.scale <= 0 or given.rounds < 1:
        parser.error("--scale and --rounds must be above 0")
    return given


def measure(row: Row, trials: Trials) -> Outcome | None:
    """Print the row. A command that fails does not stop the others."""
    try:
        outcome = row.measure(trials)
    except CommandFailed as failure:
        print(f"| {row.work} | | | | | | {row.target} | FAILED |", flush=True)
        print(f"  {failure}", file=sys.stderr)
        return None
    print(outcome.line(row.work, row.target), flush=True)
    for fault in outcome.faults[:MOST_FAULTS_SHOWN]:
        print(f"  {fault}", file=sys.stderr)
    return outcome


def main() -> int:
    given = options()
    with TemporaryDirectory() as scratch:
        release = unpack(YARDSTICK, Path(scratch, "release"))
        # Or the first run of each version would pay for compiling it.
        for tree in (release.folder, ROOT):
            for code in ("layers", "cli"):
                compileall.compile_dir(tree / code, quiet=1)
        folder = given.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        trials = Trials(release, folder, given.scale, given.rounds)
        print(f"Each row is compared with {YARDSTICK}, or if tenfold with a tenth of its own work.")
        if given.scale != 1:
            print(f"All but the cold report are at {given.scale:g} times the size that they name.")
        print("", HEADER, sep="\n", flush=True)
        outcomes = {name: measure(ROWS[name], trials) for name in given.rows or ROWS}

    if sweep := outcomes.get("sweep"):
        cpu_per_row = median_cpu(sweep.ours) / sweep.ours[0].result["rowsRead"]
        print("", bill.sweep_table(cpu_per_row), sep="\n")
    met = (one and one.verdict(ROWS[name].target) == "met" for name, one in outcomes.items())
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
