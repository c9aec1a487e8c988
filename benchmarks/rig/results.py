"""Take measurements in turns, and set each against its target."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from statistics import median
from typing import NamedTuple, TypeVar

T = TypeVar("T")


class Line(NamedTuple):
    measure: str
    result: str
    value: float | None = None
    target: float | None = None

    @property
    def missed(self) -> bool:
        return self.value is not None and self.target is not None and self.value > self.target

    def __str__(self) -> str:
        verdict = "" if self.target is None else "MISSED" if self.missed else "met"
        target = "" if self.target is None else f"at most {self.target:g}"
        return f"| {self.measure} | {self.result} | {target} | {verdict} |"


def median_ratio(ours: Sequence[float], theirs: Sequence[float]) -> float:
    """Of each round's own ratio, since the machine's speed changes between rounds."""
    return median(one / other for one, other in zip(ours, theirs, strict=True))


def ratio(measure: str, pair: Iterable[Sequence[float]], target: float | None) -> Line:
    ours, theirs = pair
    times = median_ratio(ours, theirs)
    medians = f"{median(ours) * 1000:,.1f} against {median(theirs) * 1000:,.1f} ms"
    return Line(measure, f"{times:.2f}× ({medians})", times, target)


def amount(measure: str, value: float, target: float | None, unit: str = "") -> Line:
    return Line(measure, f"{round(value, 1):g}{unit}", value, target)


def interleaved(
    trials: Mapping[str, Callable[[], T]], rounds: int, warm_ups: int = 1
) -> dict[str, list[T]]:
    """Taking turns spreads the machine's slow spells over all contenders alike."""
    samples = [{name: trial() for name, trial in trials.items()} for _ in range(warm_ups + rounds)]
    return {name: [sample[name] for sample in samples[warm_ups:]] for name in trials}
