"""One row of the printed table: what was measured, and whether it meets its target."""

from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from benchmarks.rig.results import median_ratio
from benchmarks.scale.processes import Run

HEADER = (
    "| Work | CPU | Compared with | Ratio | Floor | Peak memory | Target | |\n"
    "|---|---|---|---|---|---|---|---|"
)


class Target(NamedTuple):
    most_times: float | None = None
    most_seconds_more: float | None = None
    most_mb: float | None = None

    def __str__(self) -> str:
        forms = ("{:g}×", "{:g} s more", "{:,g} MB")
        limits = (form.format(most) for form, most in zip(forms, self, strict=True) if most)
        return f"at most {' and '.join(limits)}"


class Outcome(NamedTuple):
    ours: Sequence[Run]
    theirs: Sequence[Run]
    floor: Sequence[Run] = ()
    faults: Sequence[str] = ()  # Why these runs do not compare like with like.

    @property
    def times(self) -> float:
        return median_ratio([run.cpu for run in self.ours], [run.cpu for run in self.theirs])

    @property
    def peak_mb(self) -> float:
        return max(run.peak_mb for run in self.ours)

    def verdict(self, target: Target) -> str:
        if self.faults:
            return "NOT COMPARABLE"
        measured = (self.times, median_cpu(self.ours) - median_cpu(self.theirs), self.peak_mb)
        missed = any(most and value > most for value, most in zip(measured, target, strict=True))
        return "MISSED" if missed else "met"

    def line(self, work: str, target: Target) -> str:
        cells = (
            work,
            f"{median_cpu(self.ours):.2f} s",
            f"{median_cpu(self.theirs):.2f} s",
            f"{self.times:.2f}×",
            f"{median_cpu(self.floor):.2f} s" if self.floor else "",
            f"{self.peak_mb:,.0f} MB",
            str(target),
            self.verdict(target),
        )
        return f"| {' | '.join(cells)} |"


def median_cpu(runs: Sequence[Run]) -> float:
    return median(run.cpu for run in runs)
