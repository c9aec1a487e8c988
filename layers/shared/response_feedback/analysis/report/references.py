"""Choose what each arm is set against, so that a finding is about the change."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise

from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.report.arms import by_size
from response_feedback.analysis.savings import ArmCosts, summed
from response_feedback.errors import InvalidInput

WELL_USED = 0.05  # Of a dimension's thumbs.
USUAL_NAMES_OF_CONTROL = ("control", "baseline", "default", "off", "false")
_VERSION = re.compile(r"v?\d+(\.\d+)+", re.IGNORECASE | re.ASCII)

Sizes = Mapping[str, int]


def baselines(
    baseline: str | None,
    sizes: Mapping[Dimension, Sizes],
    left_out: set[tuple[Dimension, str]],
) -> tuple[dict[Dimension, str], list[tuple[Dimension, str]]]:
    """The raw arms that `baseline` names, and those that it names but the filters removed."""
    chosen: dict[Dimension, str] = {}
    removed: list[tuple[Dimension, str]] = []
    kept = [(name, key) for name, arms in sizes.items() for key in reversed(by_size(arms))]
    for wanted in _split((baseline or "").casefold(), [*kept, *left_out]):
        named = _named(wanted, kept)
        gone = {
            name: key for name, key in _named(wanted, sorted(left_out)).items() if name not in named
        }
        if kept and not (named or gone):
            raise InvalidInput("baseline: names no arm that has thumbs in this window")
        chosen |= named
        removed += gone.items()
    return chosen, removed


def _split(baseline: str, arms: list[tuple[Dimension, str]]) -> Iterator[str]:
    """At each comma that is not part of an arm's name."""
    parts, with_commas = baseline.split(","), [(name, key) for name, key in arms if "," in key]
    lengths = sorted({key.count(",") + 1 for _, key in with_commas}, reverse=True)
    while parts:
        fitting = (n for n in lengths if _named(",".join(parts[:n]).strip(), with_commas))
        taken = next(fitting, 1)
        if wanted := ",".join(parts[:taken]).strip():
            yield wanted
        del parts[:taken]


def _named(wanted: str, arms: list[tuple[Dimension, str]]) -> dict[Dimension, str]:
    """The last match in each dimension. An exact id comes before another id of the same model."""
    exact, same = {}, {}
    for name, key in arms:
        merged, folded_key = declaration(name).merged, key.casefold()
        for spelling in (wanted, wanted.removeprefix(f"{name.casefold()}:")):
            if spelling == folded_key:
                exact[name] = key
            elif merged(spelling) == merged(folded_key):
                same[name] = key
    return same | exact


def pairs_to_compare(
    name: Dimension, sizes: Sizes, costs: ArmCosts, baseline: str | None
) -> list[tuple[str, str]]:
    """Each arm, with its reference."""
    if name == "turnClass" and baseline != "none":
        # An answer with no document answers another kind of question, and is no way to save.
        sizes = {key: n for key, n in sizes.items() if key != "none"}
    if len(sizes) < 2:
        return []
    if baseline is None and name == "appVersion":
        return _each_with_the_release_before(sizes, costs)
    reference = baseline or _usual_reference(name, sizes, costs)
    return [(key, reference) for key in by_size(sizes) if key != reference]


def _usual_reference(name: Dimension, sizes: Sizes, costs: ArmCosts) -> str:
    largest, *others = by_size(sizes)
    if name == "model":
        dearest, least = largest, max(costs.minimum_n, WELL_USED * sum(sizes.values()))
        for key in others:
            if sizes[key] >= least and costs.is_dearer(key, than=dearest):
                dearest = key
        return dearest
    declared = declaration(name).reference
    usual = (declared.casefold(),) if declared else USUAL_NAMES_OF_CONTROL
    return next((key for key in (largest, *others) if key.casefold() in usual), largest)


def _each_with_the_release_before(sizes: Sizes, costs: ArmCosts) -> list[tuple[str, str]]:
    """A release with too few thumbs is passed over, so that it cannot hide a change."""
    pairs, well_rated = [], None
    for previous, release in pairwise(_oldest_first(sizes, costs)):
        if sizes[previous] >= costs.minimum_n:
            well_rated = previous
        pairs.append((release, well_rated or previous))
    return pairs


def _oldest_first(releases: Sizes, costs: ArmCosts) -> list[str]:
    if all(_VERSION.fullmatch(release) for release in releases):
        return sorted(releases, key=lambda key: ([int(n) for n in re.findall(r"\d+", key)], key))
    seen = {release: summed(costs.rated[release].values()) for release in releases}
    # Of two that were both in use on the window's first day, the older is the first to end.
    return sorted(seen, key=lambda key: (seen[key].first_at.date(), seen[key].last_at, key))
