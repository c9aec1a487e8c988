"""Choose what each arm is set against, so that a finding is about the change."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import pairwise

from response_feedback.analysis.calendar import Calendar
from response_feedback.analysis.dimensions import Dimension, declaration
from response_feedback.analysis.report.arms import by_size
from response_feedback.analysis.savings import ArmCosts
from response_feedback.answers.facts import Reference
from response_feedback.errors import InvalidInput, Unavailable

WELL_USED = 0.05  # Of a dimension's thumbs.
USUAL_NAMES_OF_CONTROL = ("control", "baseline", "default", "off", "false")
_VERSION = re.compile(r"v?\d+(\.\d+)+", re.IGNORECASE | re.ASCII)

Sizes = Mapping[str, int]


def baselines(
    baseline: str | None,
    sizes: Mapping[Dimension, Sizes],
    known: Mapping[Dimension, Collection[str]],
    unread: str | None,
) -> tuple[dict[Dimension, str], list[tuple[Dimension, str]]]:
    """The arms that `baseline` names, and those that it names but the filters removed."""
    chosen: dict[Dimension, str] = {}
    removed: list[tuple[Dimension, str]] = []
    kept = [(name, key) for name, arms in sizes.items() for key in reversed(by_size(arms))]
    unfiltered = sorted((name, key) for name, arms in known.items() for key in arms)
    for wanted in _split((baseline or "").casefold(), [*kept, *unfiltered]):
        named = _named(wanted, kept)
        gone = {name: key for name, key in _named(wanted, unfiltered).items() if name not in named}
        if kept and not (named or gone) and unread:
            raise Unavailable(f"The baseline is not among the thumbs that were read. {unread}")
        if kept and not (named or gone):
            raise InvalidInput("baseline: names nothing that has thumbs in this window")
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
    name: Dimension, sizes: Sizes, costs: ArmCosts, baseline: str | None, calendar: Calendar
) -> list[tuple[str, str]]:
    """Each arm, with its reference."""
    declared = declaration(name)
    sizes = {
        key: n for key, n in sizes.items() if key == baseline or key not in declared.not_compared
    }
    if len(sizes) < 2:
        return []
    match baseline or declared.reference:
        case Reference.PREDECESSOR:
            return _each_with_the_one_before(_oldest_first(sizes, costs, calendar), sizes, costs)
        case Reference.DEAREST:
            reference = _dearest(sizes, costs)
        case Reference.CONTROL:
            reference = _named_or_largest(USUAL_NAMES_OF_CONTROL, sizes)
        case named:
            reference = baseline or _named_or_largest([named], sizes)
    return [(key, reference) for key in by_size(sizes) if key != reference]


def pairs_for_the_unrated(
    name: Dimension, answers: Sizes, rated: Sizes, pairs: Sequence[tuple[str, str]]
) -> list[tuple[str, str]]:
    """Each arm that has answers and no thumb, with a reference for its guardrails."""
    declared = declaration(name)
    usual = [declared.reference] if isinstance(declared.reference, str) else USUAL_NAMES_OF_CONTROL
    sizes = {key: n for key, n in answers.items() if key not in declared.not_compared}
    if len(sizes) < 2:
        return []
    # An arm that always fails gets no thumbs, and may have the most answers.
    reference = pairs[-1][1] if pairs else _named_or_largest(usual, rated or sizes)
    if reference in declared.not_compared:
        return []
    return [(key, reference) for key in by_size(sizes) if key not in (*rated, reference)]


def _dearest(sizes: Sizes, costs: ArmCosts) -> str:
    dearest, *others = by_size(sizes)
    least = max(costs.minimum_n, WELL_USED * sum(sizes.values()))
    for key in others:
        if sizes[key] >= least and costs.is_dearer(key, than=dearest):
            dearest = key
    return dearest


def _named_or_largest(names: Collection[str], sizes: Sizes) -> str:
    largest_first = by_size(sizes)
    return next((key for key in largest_first if key.casefold() in names), largest_first[0])


def _each_with_the_one_before(
    oldest_first: list[str], sizes: Sizes, costs: ArmCosts
) -> list[tuple[str, str]]:
    """A release with too few thumbs is passed over, so that it cannot hide a change."""
    pairs, well_rated = [], None
    for previous, release in pairwise(oldest_first):
        if sizes[previous] >= costs.minimum_n:
            well_rated = previous
        pairs.append((release, well_rated or previous))
    return pairs


def _oldest_first(releases: Sizes, costs: ArmCosts, calendar: Calendar) -> list[str]:
    if all(_VERSION.fullmatch(release) for release in releases):
        return sorted(releases, key=lambda key: ([int(n) for n in re.findall(r"\d+", key)], key))
    seen = {release: costs.rated()[release] for release in releases}
    # Of two that were both in use on the window's first day, the older is the first to end.
    return sorted(
        seen, key=lambda key: (calendar.day_of(seen[key].first_at), seen[key].last_at, key)
    )
