"""Run the commands on large synthetic data, and exit 1 unless every row meets its target."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks import bill
from benchmarks.rig.results import Line, interleaved, median_ratio
from benchmarks.scale.processes import CommandFailed, compile_imports
from benchmarks.scale.trials import Checked, Trials

Trial = Callable[[Trials], Checked]
Results = Mapping[Trial, Sequence[Checked]]


class Against(NamedTuple):
    trial: Trial
    name: str
    most_times: float


class Row(NamedTuple):
    work: str
    trial: Trial
    against: Sequence[Against] = ()
    most_mb: float | None = None

    @property
    def trials(self) -> list[Trial]:
        return [self.trial, *(other.trial for other in self.against)]


ROWS = {
    "report": Row(
        "Report on 10 million answers, 300,000 rated",
        Trials.report,
        [Against(Trials.bare_query, "the bare query", 7)],
        most_mb=1000,
    ),
    "scored": Row(
        "Report on those 10 million, each with a score",
        Trials.scored_report,
        [Against(Trials.report, "the same with no scores", 1.5)],
        most_mb=1000,
    ),
    "decision": Row(
        "Decision on those 10 million",
        Trials.decision,
        [Against(Trials.bare_query, "the bare query", 4), Against(Trials.peer, "tea-tasting", 1)],
    ),
    "tenfold": Row(
        "Report on 100 million answers, 3 million rated",
        Trials.tenfold_report,
        [Against(Trials.report, "our own on a tenth", 12)],
    ),
    "step": Row("Scheduled step on day 30, at 100,000 answers a day", Trials.step),
    "scored-step": Row("That step, deciding by a score on every answer", Trials.scored_step),
    "watch": Row("Watch check on 10 million answers", Trials.watch),
    "all-rated": Row("Report on 1 million answers, all rated", Trials.all_rated_report),
    "cold": Row("Report on 1,000 thumbs, with no snapshot", Trials.cold_report),
    "sweep": Row("Sweep of 1 million rows", Trials.sweep),
}


def options() -> Namespace:
    parser = ArgumentParser(prog="python -m benchmarks.scale", description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"{', '.join(ROWS)} (default: all)")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep and reuse the data here")
    parser.add_argument("--scale", type=float, default=1, help="multiply the sizes (default: 1)")
    parser.add_argument("--rounds", type=int, default=3, help="of compared work (default: 3)")
    given = parser.parse_args()
    if unknown := [name for name in given.rows if name not in ROWS]:
        parser.error(f"no row is named {unknown[0]}. Choose from {', '.join(ROWS)}")
    if given.scale <= 0 or given.rounds < 1:
        parser.error("--scale and --rounds must be above 0")
    return given


def measure(rows: Sequence[Row], trials: Trials, rounds: int) -> Results:
    """Rows share their runs. A trial that fails has no results, and does not stop the others."""
    failed: set[Trial] = set()

    def attempt(trial: Trial) -> Checked | None:
        if trial in failed:
            return None
        try:
            checked = trial(trials)
        except CommandFailed as failure:
            print(failure, file=sys.stderr)
            failed.add(trial)
            return None
        print(f"{trial.__name__}: {checked.run.cpu:.2f} s", file=sys.stderr)
        for fault in checked.faults:
            print(f"  {fault}", file=sys.stderr)
        return checked

    results = {}
    compared = [trial for row in rows if row.against for trial in row.trials]
    alone = [row.trial for row in rows if not row.against]
    for group, times in ((compared, rounds), (alone, 1)):
        attempts = {trial.__name__: partial(attempt, trial) for trial in group}
        runs = interleaved(attempts, times, warm_ups=0)
        for trial in set(group) - failed:
            results[trial] = [checked for checked in runs[trial.__name__] if checked]
    return results


def problem_with(row: Row, results: Results) -> str | None:
    if any(trial not in results for trial in row.trials):
        return "FAILED"
    is_wrong = any(checked.faults for trial in row.trials for checked in results[trial])
    return "WRONG FIGURES" if is_wrong else None


def lines_of(row: Row, results: Results) -> Iterator[Line]:
    ours = [checked.run.cpu for checked in results[row.trial]]
    if not row.against:
        yield Line("CPU", f"{median(ours):.2f} s")
    for trial, name, most_times in row.against:
        theirs = [checked.run.cpu for checked in results[trial]]
        times = median_ratio(ours, theirs)
        result = f"{times:.2f}× ({median(ours):.2f} s against {median(theirs):.2f} s)"
        yield Line(f"CPU, against {name}", result, times, most_times)
    peak_mb = max(checked.run.peak_mb for checked in results[row.trial])
    yield Line("Peak memory, in MB", f"{peak_mb:,.0f}", peak_mb, row.most_mb)
    yield from results[row.trial][0].counts


def print_table(rows: Sequence[Row], results: Results) -> bool:
    """Returns whether every row met its targets."""
    print("| Work | Measure | Result | Target | |\n|---|---|---|---|---|")
    all_met = True
    for row in rows:
        if problem := problem_with(row, results):
            print(f"| {row.work} | | | | {problem} |")
            all_met = False
            continue
        for position, line in enumerate(lines_of(row, results)):
            print(f"| {'' if position else row.work} {line}")
            all_met = all_met and not line.missed
    return all_met


def main() -> int:
    given = options()
    rows = [ROWS[name] for name in given.rows or ROWS]
    if given.keep:
        given.keep.mkdir(parents=True, exist_ok=True)
    compile_imports()
    # A run's copy of the data is made of hard links, so both must be on one disk.
    with TemporaryDirectory(dir=given.keep) as scratch:
        trials = Trials(given.keep or Path(scratch), Path(scratch, "run"), given.scale)
        results = measure(rows, trials, given.rounds)

    if given.scale != 1:
        print(f"Every row but `cold` is at {given.scale:g} times the size that it names.\n")
    all_met = print_table(rows, results)
    for sweep in results.get(Trials.sweep, ()):
        print("", bill.sweep_table(sweep.run.cpu / sweep.run.result["rowsRead"]), sep="\n")
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
